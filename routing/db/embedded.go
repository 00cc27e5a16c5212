package db

import (
	"context"
	"errors"
	"fmt"
	"time"

	"deephavengo/connect/wal"
	"deephavengo/routing/dis"
	"deephavengo/routing/link"
)

// embedded runs the import servers that have no endpoint, as they come and go.
type embedded struct {
	network *link.Network
	servers map[string]*dis.Server
	stop    context.CancelFunc
	stopped chan struct{}
}

func embed(network *link.Network) (*embedded, error) {
	life, stop := context.WithCancel(context.Background())
	e := &embedded{network, map[string]*dis.Server{}, stop, make(chan struct{})}
	err := e.apply()
	go e.follow(life)
	if errors.Is(err, wal.ErrLocked) {
		err = fmt.Errorf("%w. To share tables between processes, give the import server an endpoint and run it as a service", err)
	}
	if err != nil {
		return nil, errors.Join(err, e.close())
	}
	return e, nil
}

func (e *embedded) apply() (err error) {
	c := e.network.Source.Current()
	for name, running := range e.servers {
		if s := c.ImportServer(name); s == nil || s.Endpoint != nil {
			e.network.Attach(name, nil)
			delete(e.servers, name)
			err = errors.Join(err, running.Close())
		}
	}
	for _, s := range c.ImportServers {
		if s.Endpoint == nil && e.servers[s.Name] == nil {
			started, failure := dis.Start(s.Name, e.network)
			if err = errors.Join(err, failure); failure == nil {
				e.servers[s.Name] = started
			}
		}
	}
	return err
}

func (e *embedded) follow(ctx context.Context) {
	defer close(e.stopped)
	configs := e.network.Source.Watch(ctx)
	for retry, warn := (<-chan time.Time)(nil), true; ; {
		select {
		case <-configs:
			warn = true
		case <-retry:
		}
		if ctx.Err() != nil {
			return
		}
		if err := e.apply(); err != nil {
			if retry = time.After(time.Second / 2); warn {
				e.network.Log.Error("cannot run an import server; trying again", "error", err)
			}
			warn = false
		}
	}
}

func (e *embedded) close() (err error) {
	e.stop()
	<-e.stopped
	for _, running := range e.servers {
		err = errors.Join(err, running.Close())
	}
	return err
}
