package link

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/routing/config"
	"deephavengo/routing/store"
	"deephavengo/server/remote"
)

const (
	dialTime = 5 * time.Second
	// retryPause is the wait before a server that failed is tried again.
	retryPause = 200 * time.Millisecond
	// stragglerTime is how long the other servers get, once enough have answered.
	stragglerTime = time.Second
)

// ErrUnreachable marks the errors of a server that did not answer, as opposed to one that refused.
var ErrUnreachable = fault.Input("cannot reach")

// Server is an import server, an aggregator or a proxy, here or in another process.
type Server interface {
	store.Holder
	store.Acceptor
	Surveyor
}

// Network reaches the servers of a configuration by name.
type Network struct {
	Source config.Source
	Log    *slog.Logger

	life context.Context
	end  context.CancelFunc

	mutex       sync.Mutex
	attached    map[string]Server
	connections map[route]*connection
}

// route is where a connection leads.
type route struct {
	address string
	tls     bool
}

type connection struct {
	dialed chan struct{}
	client *remote.Client
	err    error
	idle   chan lane
}

// NewNetwork connects to nothing until it is used. Close it when done; the source stays the caller's.
func NewNetwork(source config.Source, log *slog.Logger) *Network {
	n := &Network{Source: source, Log: cmp.Or(log, slog.Default()), attached: map[string]Server{}, connections: map[route]*connection{}}
	n.life, n.end = context.WithCancel(context.Background())
	return n
}

// Attach makes a name stand for a server in this process. A nil server undoes that.
func (n *Network) Attach(name string, s Server) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.attached[name] = s
}

// Server returns the server of a name, whether it is up or not.
func (n *Network) Server(name string) Server {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if s := n.attached[name]; s != nil {
		return s
	}
	return peer{n, name}
}

// Locate returns an intraday location as the configuration sees it.
func Locate(c *config.Config, l store.Location) config.Location {
	return config.Location{TableKey: c.Key(l.Namespace, l.Table), Internal: l.Internal, Partition: l.Partition, Online: true}
}

func (n *Network) connect(ctx context.Context, to route) (*connection, error) {
	n.mutex.Lock()
	c := n.connections[to]
	if c == nil {
		c = &connection{dialed: make(chan struct{}), idle: make(chan lane, mostIdleLanes)}
		n.connections[to] = c
		go n.dial(to, c)
	}
	n.mutex.Unlock()
	select {
	case <-c.dialed:
		return c, c.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (n *Network) dial(to route, c *connection) {
	defer close(c.dialed)
	ctx, cancel := context.WithTimeout(n.life, dialTime)
	defer cancel()
	key, keyErr := config.ClusterKey()
	roots, rootsErr := config.RootCerts()
	if c.err = cmp.Or(ctx.Err(), keyErr, rootsErr); c.err == nil {
		c.client, c.err = remote.Dial(exec.From(ctx), nil, remote.Config{Address: to.address, AuthType: "psk", AuthToken: key, TLS: to.tls, RootCerts: roots})
	}
	if c.err != nil {
		n.forget(to, c)
	}
}

// forget makes the next call dial afresh.
func (n *Network) forget(to route, c *connection) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if n.connections[to] == c {
		delete(n.connections, to)
		if c.client != nil {
			go c.client.Close()
		}
	}
}

// Close ends all writers, readers and connections.
func (n *Network) Close() {
	n.end()
	n.mutex.Lock()
	connections := n.connections
	n.connections = map[route]*connection{}
	n.mutex.Unlock()
	for _, c := range connections {
		if <-c.dialed; c.client != nil {
			c.client.Close()
		}
	}
}
