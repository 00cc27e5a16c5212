// Package remote makes tables of another process, ours or Deephaven's, into local ones.
package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"strconv"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/graph"
	"deephavengo/engine/mem"
	"deephavengo/engine/waits"
	"deephavengo/server/wire"
)

const (
	mostMessageBytes = 1 << 30
	// A server is asked for a sign of life at least every pingEvery, and has answerTime to give it.
	pingEvery  = 5 * time.Second
	answerTime = 15 * time.Second
)

// ErrClosed ends the calls and subscriptions of a client that its owner has closed.
var ErrClosed = fault.Ended("the session was closed")

// Config says which server to log in to, and how.
type Config struct {
	// Address is host:port.
	Address string `json:"address"`
	// AuthType is "Anonymous" if empty, "Basic", "psk" or the name of a Deephaven authentication handler.
	AuthType  string `json:"auth_type"`
	AuthToken string `json:"auth_token"`
	TLS       bool   `json:"use_tls"`
	// RootCerts, in PEM, replace the system's.
	RootCerts string            `json:"tls_root_certs"`
	Headers   map[string]string `json:"extra_headers"`
	// NoReconnect makes a lost connection fail the subscribed tables. They then keep the promise of being append-only.
	NoReconnect bool `json:"no_reconnect"`
}

// Client is a login to a server, which it renews. It lasts until Close, or until its maker and all of its
// subscriptions have released it.
type Client struct {
	mem.Ref
	config     Config
	graph      *graph.Graph
	connection *grpc.ClientConn
	life       context.Context
	end        context.CancelFunc
	closing    sync.Once

	lock  sync.Mutex
	token string
	// contact ends when the server fails to answer, and with it all streams.
	contact     context.Context
	loseContact context.CancelFunc
}

// Dial logs in. Subscribed tables tick in g.
func Dial(ctx *exec.Context, g *graph.Graph, config Config) (*Client, error) {
	security := insecure.NewCredentials()
	if config.TLS {
		settings := &tls.Config{}
		if config.RootCerts != "" {
			if settings.RootCAs = x509.NewCertPool(); !settings.RootCAs.AppendCertsFromPEM([]byte(config.RootCerts)) {
				return nil, fault.Input("tls_root_certs holds no certificate in PEM")
			}
		}
		security = credentials.NewTLS(settings)
	}
	retries := backoff.Config{BaseDelay: firstRetry, Multiplier: 1.6, Jitter: 0.2, MaxDelay: lastRetry}
	connection, err := grpc.NewClient("passthrough:///"+config.Address, grpc.WithTransportCredentials(security),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: retries, MinConnectTimeout: answerTime}),
		grpc.WithDefaultCallOptions(grpc.ForceCodecV2(wire.Codec{}), grpc.MaxCallRecvMsgSize(mostMessageBytes)),
		grpc.WithStaticStreamWindowSize(wire.WindowBytes), grpc.WithStaticConnWindowSize(4*wire.WindowBytes),
		grpc.WithReadBufferSize(wire.SocketBytes))
	if err != nil {
		return nil, fault.Input("cannot connect to %s: %w", config.Address, err)
	}
	c := &Client{config: config, graph: g, connection: connection}
	c.life, c.end = context.WithCancel(context.Background())
	c.contact, c.loseContact = context.WithCancel(c.life)
	c.OnFree(func() { go c.Close() })
	var interval time.Duration
	if err := c.call(ctx, func(call context.Context) (err error) { interval, err = c.ping(call); return err }); err != nil {
		c.Close()
		return nil, err
	}
	go c.keepAlive(interval)
	return c, nil
}

// call runs work on another goroutine, so that ctx can stop it, and words its error for the user.
func (c *Client) call(ctx *exec.Context, work func(call context.Context) error) error {
	call, cancel := context.WithCancel(c.streams())
	defer cancel()
	return waits.Join(ctx, func(wanted context.Context) error {
		defer context.AfterFunc(wanted, cancel)()
		return c.explain(work(call))
	})
}

func (c *Client) explain(err error) error {
	if err != nil && c.life.Err() != nil {
		return ErrClosed
	}
	if failure, isStatus := status.FromError(err); isStatus && err != nil {
		return fault.Input("%s answered %s: %s", c.config.Address, failure.Code(), failure.Message())
	}
	return err
}

func (c *Client) streams() context.Context {
	c.lock.Lock()
	defer c.lock.Unlock()
	return c.contact
}

func (c *Client) credentials() string {
	switch kind, token := cmp.Or(c.config.AuthType, "Anonymous"), c.config.AuthToken; kind {
	case "Anonymous":
		return kind
	case "Basic":
		return "Basic " + base64.StdEncoding.EncodeToString([]byte(token))
	case "psk":
		return wire.KeyLogin + " " + token
	default:
		return kind + " " + token
	}
}

func (c *Client) authorized(call context.Context) context.Context {
	c.lock.Lock()
	defer c.lock.Unlock()
	headers := metadata.New(c.config.Headers)
	headers.Set("authorization", cmp.Or(c.token, c.credentials()))
	return metadata.NewOutgoingContext(call, headers)
}

// swapToken reports whether there was a token.
func (c *Client) swapToken(token string) bool {
	c.lock.Lock()
	defer c.lock.Unlock()
	token, c.token = c.token, token
	return token != ""
}

// invoke adopts the token that the server answers with, and logs in afresh if the server has forgotten ours.
func (c *Client) invoke(call context.Context, method string, request, response any) error {
	var headers metadata.MD
	err := c.connection.Invoke(c.authorized(call), method, request, response, grpc.Header(&headers))
	if status.Code(err) == codes.Unauthenticated {
		c.swapToken("")
		err = c.connection.Invoke(c.authorized(call), method, request, response, grpc.Header(&headers))
	}
	if tokens := headers.Get("authorization"); len(tokens) > 0 && strings.HasPrefix(tokens[0], "Bearer ") {
		c.swapToken(tokens[0])
	}
	return err
}

// ping makes sure of the login, and returns when to ping next.
func (c *Client) ping(call context.Context) (time.Duration, error) {
	call, cancel := context.WithTimeout(call, answerTime)
	defer cancel()
	var settings wire.Settings
	err := c.invoke(call, wire.Config+"GetConfigurationConstants", &wire.Nothing{}, &settings)
	if millis, _ := strconv.Atoi(settings.Values[wire.LifetimeSetting].GetText()); millis > 0 {
		return max(min(time.Duration(millis)*time.Millisecond/3, pingEvery), firstRetry), err
	}
	return pingEvery, err
}

func (c *Client) keepAlive(interval time.Duration) {
	for waits.Sleep(c.life, interval) {
		var err error
		if interval, err = c.ping(c.life); status.Code(err) == codes.DeadlineExceeded {
			c.lock.Lock()
			c.loseContact()
			c.contact, c.loseContact = context.WithCancel(c.life)
			c.lock.Unlock()
		}
	}
}

// Close logs out. The subscribed tables fail.
func (c *Client) Close() {
	c.closing.Do(func() {
		c.end()
		call, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		if call = c.authorized(call); c.swapToken("") {
			_ = c.connection.Invoke(call, wire.Sessions+"CloseSession", &wire.Nothing{}, &wire.Nothing{}) // else it expires
		}
		_ = c.connection.Close()
	})
}
