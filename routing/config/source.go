package config

import (
	"context"
	"log/slog"
	"maps"
	"sync"

	"deephavengo/engine/waits"
)

// Store keeps the documents, and the endpoints that services register.
type Store interface {
	// Read returns the documents as they are stored, valid or not.
	Read(ctx context.Context) (Documents, error)
	// Edit calls change on the stored documents and stores the result if it is valid, all as one step. It calls change
	// again if somebody else has edited meanwhile.
	Edit(ctx context.Context, change func(*Documents) error) error
	// Register tells everybody where a service listens, until ctx ends or the process dies.
	Register(ctx context.Context, name string, e Endpoint) error
	// Registered returns the endpoints of the services that are up.
	Registered(ctx context.Context) (map[string]Endpoint, error)
	Close() error
}

// Source is a Store that is watched. It keeps its last good configuration while the store is down or holds a bad one.
type Source interface {
	Store
	Values
	// Current is never nil.
	Current() *Config
	// Watch yields the current configuration, then the newest after each change of the documents or the registrations.
	// The channel closes when ctx ends.
	Watch(ctx context.Context) <-chan *Config
	// Problem says why Current may be out of date, or is nil.
	Problem() error
}

// Latest is the watching half of a Source. Its owner calls Offer with all that it reads.
type Latest struct {
	Log *slog.Logger
	// Folder is what storage roots are relative to.
	Folder string

	lock                 sync.Mutex
	current              *Config
	offered              *Documents
	refusal, unreachable error
	changed              waits.Signal
}

// Offer adopts the registrations, and the documents if they are valid. It returns why they are not.
func (l *Latest) Offer(documents Documents, registered map[string]Endpoint) error {
	l.Reached(nil)
	l.lock.Lock()
	defer l.lock.Unlock()
	next := l.current
	if l.offered == nil || !documents.Equal(*l.offered) {
		var parsed *Config
		l.offered = &documents
		if parsed, l.refusal = Parse(documents, l.Folder); l.refusal == nil {
			if next, parsed.Revision = parsed, 1; l.current != nil {
				parsed.Revision = l.current.Revision + 1
				l.Log.Info("the routing changed", "revision", parsed.Revision)
			}
		} else if l.current != nil {
			l.Log.Error("refused a bad routing configuration, and kept the last good one", "error", l.refusal)
		}
	}
	if next != nil && (next != l.current || !maps.Equal(next.registered, registered)) {
		l.current = next.WithRegistered(registered)
		l.changed.Fire()
	}
	return l.refusal
}

// WithRegistered returns the configuration with those services up.
func (c *Config) WithRegistered(registered map[string]Endpoint) *Config {
	copied := *c
	copied.registered = registered
	return &copied
}

// Reached records how the last attempt to read the store ended.
func (l *Latest) Reached(err error) {
	l.lock.Lock()
	defer l.lock.Unlock()
	if err != nil && l.unreachable == nil {
		l.Log.Warn("cannot read the routing configuration, and kept the last good one", "error", err)
	} else if err == nil && l.unreachable != nil {
		l.Log.Info("the routing configuration can be read again")
	}
	l.unreachable = err
}

// Problem implements Source.
func (l *Latest) Problem() error {
	l.lock.Lock()
	defer l.lock.Unlock()
	if l.unreachable != nil {
		return l.unreachable
	}
	return l.refusal
}

func (l *Latest) look() (*Config, <-chan struct{}) {
	l.lock.Lock()
	defer l.lock.Unlock()
	return l.current, l.changed.Next()
}

// Current implements Source.
func (l *Latest) Current() *Config {
	current, _ := l.look()
	return current
}

// Watch implements Source.
func (l *Latest) Watch(ctx context.Context) <-chan *Config {
	configs := make(chan *Config)
	go func() {
		defer close(configs)
		for ctx.Err() == nil {
			current, changed := l.look()
			select {
			case configs <- current:
				select {
				case <-changed:
				case <-ctx.Done():
				}
			case <-changed:
			case <-ctx.Done():
			}
		}
	}()
	return configs
}
