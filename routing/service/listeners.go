package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/graph"
	"deephavengo/routing/config"
	"deephavengo/routing/link"
	"deephavengo/server"
)

// retryEvery is how soon a port that was taken is tried again.
const retryEvery = 250 * time.Millisecond

// socket is one listener as the configuration wants it.
type socket struct {
	host               string
	port               int
	tls, writes, reads bool
}

// listeners keeps a service's ports and its registration as the configuration says.
type listeners struct {
	*process
	graph      *graph.Graph
	open       map[socket]*server.Server
	registered config.Endpoint
	withdraw   context.CancelFunc
}

// listen fails if the first ports cannot be opened. Later failures show in the health, and are tried again.
func (p *process) listen(ctx context.Context) (stopped <-chan struct{}, err error) {
	l := &listeners{process: p, graph: graph.New(), open: map[socket]*server.Server{}, withdraw: func() {}}
	if err := l.apply(ctx, p.source.Current()); err != nil {
		l.close()
		return nil, err
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer l.close()
		configs := p.source.Watch(ctx)
		for ctx.Err() == nil {
			var retry <-chan time.Time
			if p.deaf.Load() != nil {
				retry = time.After(retryEvery)
			}
			select {
			case <-configs:
			case <-retry:
			}
			if err := l.apply(ctx, p.source.Current()); err == nil {
				p.deaf.Store(nil)
			} else if p.deaf.Swap(&err) == nil && ctx.Err() == nil {
				p.log.Error("not listening", "error", err)
			}
		}
	}()
	return done, nil
}

func (l *listeners) sockets(e *config.Endpoint) []socket {
	if e == nil {
		return nil
	}
	host := cmp.Or(l.Bind, e.Host)
	writing, reading := e.Number(config.TailerPort), e.Number(config.TableDataPort)
	if writing == reading {
		return []socket{{host, writing, e.TLS, true, true}}
	}
	return []socket{{host, writing, e.TLS, true, false}, {host, reading, e.TLS, false, true}}
}

func (l *listeners) apply(ctx context.Context, c *config.Config) (err error) {
	declared, err := l.declaration(c)
	wanted := l.sockets(declared)
	for s, listener := range l.open {
		if !slices.Contains(wanted, s) {
			listener.Close()
			delete(l.open, s)
		}
	}
	var actual config.Endpoint
	for _, s := range wanted {
		if l.open[s] == nil {
			if failure := l.start(s); failure != nil {
				err = errors.Join(err, failure)
				continue
			}
		}
		if s.writes {
			actual.TailerPort = l.open[s].Port()
		}
		if s.reads {
			actual.TableDataPort = l.open[s].Port()
		}
	}
	if err != nil || !declared.Registered {
		l.withdraw()
		l.registered = config.Endpoint{}
		return err
	}
	if actual.Host, actual.TLS = declared.Host, declared.TLS; actual == l.registered {
		return nil
	}
	l.withdraw()
	ctx, l.withdraw = context.WithCancel(ctx)
	if err = l.source.Register(ctx, l.Name, actual); err == nil {
		l.registered = actual
	}
	return err
}

func (l *listeners) start(s socket) error {
	key, err := config.ClusterKey()
	if err != nil {
		return err
	}
	settings := server.Config{Host: s.host, Port: s.port, Key: key, Insecure: l.Insecure}
	if s.tls {
		if settings.CertFile, settings.KeyFile = l.CertFile, l.KeyFile; l.CertFile == "" || l.KeyFile == "" {
			return fault.Input("the endpoint of %s has `tls: true`, so the service needs --tls-cert and --tls-key", l.Name)
		}
	}
	settings.Prepare = func(listener *server.Server) {
		if s.writes && l.role.acceptor != nil {
			link.ServeWrites(listener, l.role.acceptor)
		}
		if s.reads && l.role.holder != nil {
			link.ServeReads(listener, l.role.holder, l.role.surveyor)
		}
		listener.Mount("/", l.pages())
	}
	listener, err := server.Start(l.graph, settings)
	if err != nil {
		return fmt.Errorf("%s: %w", l.Name, err)
	}
	l.open[s] = listener
	l.log.Info("listening", "host", s.host, "port", listener.Port(), "tls", s.tls)
	return nil
}

func (l *listeners) close() {
	l.withdraw()
	for _, listener := range l.open {
		listener.Close()
	}
	_ = l.graph.Stop(exec.New(nil)) // it has no tables
}
