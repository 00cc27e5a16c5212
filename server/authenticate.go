package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"deephavengo/server/wire"
)

var errNoLogin = status.Error(codes.Unauthenticated, "the key is wrong or missing, or the login has expired")

// same compares in a time that tells nothing of either text, not even its length.
func same(a, b string) bool {
	x, y := sha256.Sum256([]byte(a)), sha256.Sum256([]byte(b))
	return subtle.ConstantTimeCompare(x[:], y[:]) == 1
}

func (s *Server) isKey(key string) bool { return same(key, s.config.Key) }

// logInByHeaders leaves the call without a login if it has no credentials and needs some.
func (c *Call) logInByHeaders() error {
	if values := metadata.ValueFromIncomingContext(c.Context(), "authorization"); len(values) > 0 {
		kind, payload, _ := strings.Cut(values[0], " ")
		return c.logIn(kind, payload)
	}
	if values := metadata.ValueFromIncomingContext(c.Context(), "auth-token-bin"); len(values) > 0 && values[0] != "" {
		return c.logIn("Bearer", values[0])
	}
	if c.server.config.Anonymous {
		return c.logIn("Anonymous", "")
	}
	return nil
}

func (c *Call) logIn(kind, payload string) (err error) {
	s := c.server
	s.logins.leave(c.login)
	c.login = nil
	defer func() {
		if c.login != nil {
			c.uncount()
			c.gate.open()
		}
	}()
	if kind == "Bearer" {
		if c.login = s.logins.resume(payload); c.login != nil {
			return nil
		}
	}
	if kind == "Basic" { // any user, with the key as the password
		decoded, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(payload, "="))
		_, payload, _ = strings.Cut(string(decoded), ":")
	}
	if !s.isKey(payload) && (!s.config.Anonymous || kind != "Anonymous") {
		return errNoLogin
	}
	c.login, err = s.logins.begin()
	return err
}

// handshake answers until the client stops asking: Deephaven's Go client renews its login on the same stream.
func (c *Call) handshake() error {
	for {
		var request flight.HandshakeRequest
		if err := c.RecvMsg(&request); errors.Is(err, io.EOF) && c.login != nil {
			return c.SendHeader(nil)
		} else if errors.Is(err, io.EOF) {
			return errNoLogin
		} else if err != nil {
			return err
		}
		var credentials wire.Credentials
		if proto.Unmarshal(request.Payload, &credentials) != nil || credentials.Type == "" {
			credentials.Type, credentials.Payload = wire.KeyLogin, request.Payload // a bare key
		}
		if c.login == nil || len(request.Payload) > 0 {
			if err := c.logIn(credentials.Type, string(credentials.Payload)); err != nil {
				return err
			}
		}
		if err := c.SendMsg(&flight.HandshakeResponse{Payload: []byte(c.login.token)}); err != nil {
			return err
		}
	}
}

func settingsOf(name, value string) *wire.Settings {
	return &wire.Settings{Values: map[string]*wire.Setting{name: {Text: &value}}}
}

func (c *Call) loginTypes(*wire.Nothing) (*wire.Settings, error) {
	if c.server.config.Anonymous {
		return settingsOf("AuthHandlers", "io.deephaven.auth.AnonymousAuthenticationHandler"), nil
	}
	return settingsOf("AuthHandlers", wire.KeyLogin), nil
}

func (c *Call) settings(*wire.Nothing) (*wire.Settings, error) {
	return settingsOf(wire.LifetimeSetting, strconv.Itoa(c.server.config.Limits.LoginMillis)), nil
}

func (c *Call) describeLogin(*wire.Nothing) (*wire.Login, error) {
	lifetime := int64(c.server.config.Limits.LoginMillis)
	return &wire.Login{
		Header: []byte("authorization"), Token: []byte("Bearer " + c.login.token),
		DeadlineMillis: time.Now().UnixMilli() + lifetime, LifetimeMillis: lifetime,
	}, nil
}

func (c *Call) logOut(*wire.Nothing) (*wire.Nothing, error) {
	c.server.logins.end(c.login)
	return &wire.Nothing{}, nil
}
