// Package server serves tables on one port: Arrow Flight, Barrage and the services that Deephaven's clients call over
// gRPC, and web pages over HTTP/1.1. Every call needs a login, and a failing call harms only itself.
package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"golang.org/x/net/netutil"
	"google.golang.org/grpc"
	"google.golang.org/grpc/keepalive"

	"deephavengo/engine/fault"
	"deephavengo/engine/formula/typing"
	"deephavengo/engine/graph"
	"deephavengo/server/feed"
	"deephavengo/server/wire"
)

// Config says where to listen and whom to let in. Its zero value is safe: loopback, any free port, a generated key.
type Config struct {
	Host string `json:"host"`
	Port int    `json:"port"`
	Key  string `json:"psk"`
	// Anonymous lets clients in without a key.
	Anonymous bool `json:"anonymous"`
	// CertFile and KeyFile, in PEM, turn TLS on.
	CertFile string `json:"tls_cert"`
	KeyFile  string `json:"tls_key"`
	// Insecure allows a host other than loopback without TLS, or without a key.
	Insecure bool   `json:"insecure"`
	Limits   Limits `json:"limits"`

	// Scope, if set, gives what the formulas of one operation may name besides columns and built-ins.
	Scope func() (scope typing.Scope, done func()) `json:"-"`
	// Console, if set, runs clients' scripts.
	Console Console `json:"-"`
	// Prepare, if set, adds exchanges and pages before the first client is let in.
	Prepare func(*Server) `json:"-"`
}

// Limits bound what clients can make the server hold. Zero stands for the default.
type Limits struct {
	MessageBytes int `json:"message_bytes"`
	Connections  int `json:"connections"`
	Logins       int `json:"logins"`
	// Exports is per login. It also bounds the names that all clients together bind.
	Exports       int `json:"exports"`
	Subscriptions int `json:"subscriptions"`
	// BacklogBytes is how far a subscriber of a blink table may fall behind.
	BacklogBytes int `json:"backlog_bytes"`
	// LoginMillis is how long an unused login lasts.
	LoginMillis int `json:"login_millis"`
}

func (l Limits) orDefaults() (Limits, error) {
	if min(l.MessageBytes, l.Connections, l.Logins, l.Exports, l.Subscriptions, l.BacklogBytes, l.LoginMillis) < 0 {
		return l, fault.Input("a limit cannot be negative")
	}
	return Limits{
		cmp.Or(l.MessageBytes, 256<<20), cmp.Or(l.Connections, 4096), cmp.Or(l.Logins, 1024), cmp.Or(l.Exports, 10_000),
		cmp.Or(l.Subscriptions, 4096), cmp.Or(l.BacklogBytes, 256<<20), cmp.Or(l.LoginMillis, 300_000),
	}, nil
}

// Server is safe for concurrent use.
type Server struct {
	config  Config
	graph   *graph.Graph
	port    *port
	grpc    *grpc.Server
	web     *http.Server
	pages   http.ServeMux
	cookie  string
	methods map[string]Handler
	feeds   *feed.Hub
	logins  logins
	scope   scope
	// exchanges has the Handler of each name.
	exchanges sync.Map
	closed    sync.Once
	// life ends with Close.
	life context.Context
	end  func()
}

// Start listens, and serves until Close. New live tables tick in g.
func Start(g *graph.Graph, config Config) (_ *Server, err error) {
	if config.Limits, err = config.Limits.orDefaults(); err != nil {
		return nil, err
	}
	config.Host, config.Key = cmp.Or(config.Host, "127.0.0.1"), cmp.Or(config.Key, rand.Text())
	listener, err := listen(config)
	if err != nil {
		return nil, err
	}
	s := &Server{config: config, graph: g, cookie: rand.Text(), feeds: feed.NewHub(config.Limits.Subscriptions, config.Limits.BacklogBytes)}
	s.life, s.end = context.WithCancel(context.Background())
	s.logins.limits, s.scope.limit, s.methods = config.Limits, config.Limits.Exports, methods()
	s.grpc = grpc.NewServer(
		grpc.ForceServerCodecV2(wire.Codec{}), grpc.UnknownServiceHandler(s.handle), grpc.MaxRecvMsgSize(config.Limits.MessageBytes),
		grpc.StaticStreamWindowSize(wire.WindowBytes), grpc.StaticConnWindowSize(4*wire.WindowBytes),
		grpc.WriteBufferSize(wire.SocketBytes), grpc.ReadBufferSize(wire.SocketBytes),
		grpc.MaxConcurrentStreams(uint32(config.Limits.Subscriptions)+64), grpc.MaxHeaderListSize(64<<10), grpc.NumStreamWorkers(4),
		grpc.ConnectionTimeout(greetingTime), grpc.KeepaliveParams(keepalive.ServerParameters{Time: time.Minute}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: time.Second, PermitWithoutStream: true}),
	)
	s.web = &http.Server{Handler: http.HandlerFunc(s.serveHTTP), ReadHeaderTimeout: greetingTime, IdleTimeout: time.Minute}
	if s.port = share(listener); config.Prepare != nil {
		config.Prepare(s)
	}
	go func() { _ = s.grpc.Serve(s.port.rpc) }() // both end with Close
	go func() { _ = s.web.Serve(s.port.web) }()
	return s, nil
}

func listen(config Config) (net.Listener, error) {
	address, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(config.Host, strconv.Itoa(config.Port)))
	if err != nil {
		return nil, fault.Input("cannot listen: %w", err)
	}
	secured := config.CertFile != "" || config.KeyFile != ""
	if !address.IP.IsLoopback() && !config.Insecure && (!secured || config.Anonymous) {
		return nil, fault.Input("listening on %s needs TLS (tls_cert and tls_key) and a key; or opt out with insecure", config.Host)
	}
	var certificate tls.Certificate
	if secured {
		if certificate, err = tls.LoadX509KeyPair(config.CertFile, config.KeyFile); err != nil {
			return nil, fault.Input("cannot load the TLS certificate: %w", err)
		}
	}
	plain, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, fault.Input("cannot listen: %w", err)
	}
	listener := netutil.LimitListener(plain, config.Limits.Connections)
	if !secured {
		return listener, nil
	}
	// Browsers offer both protocols and get the first; gRPC offers only the second.
	protocols := []string{"http/1.1", "h2"}
	return tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: protocols}), nil
}

// Port is the port that the server listens on.
func (s *Server) Port() int { return s.port.Addr().(*net.TCPAddr).Port }

// Key is the key that clients log in with.
func (s *Server) Key() string { return s.config.Key }

// Graph is where the server's new live tables tick.
func (s *Server) Graph() *graph.Graph { return s.graph }

// OnClose runs task on a goroutine of its own once the server closes, unless stop is called first.
func (s *Server) OnClose(task func()) (stop func() bool) { return context.AfterFunc(s.life, task) }

// Close drops all connections, and lets go of all tables.
func (s *Server) Close() {
	s.closed.Do(func() {
		s.end()
		_ = s.port.Close()
		s.grpc.Stop()
		_ = s.web.Close()
		s.logins.close()
		s.scope.close()
	})
}
