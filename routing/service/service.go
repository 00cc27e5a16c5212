// Package service runs one process of a cluster: an import server, a tailer, a log aggregator, a proxy or a merge. It gives each
// its ports, registration, log, health and metrics, and keeps them as the routing configuration says.
package service

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"sync/atomic"
	"time"

	"deephavengo/connect/disk"
	"deephavengo/engine/fault"
	"deephavengo/routing/config"
	"deephavengo/routing/config/sources"
	"deephavengo/routing/link"
)

// Options has the names of the command line's arguments.
type Options struct {
	// Kind is "dis", "tailer", "log-aggregator", "proxy" or "merge".
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Config string `json:"config"`
	// Bind replaces the endpoint's host for listening.
	Bind     string `json:"bind"`
	CertFile string `json:"tls_cert"`
	KeyFile  string `json:"tls_key"`
	Insecure bool   `json:"insecure"`
	// Metrics is where health and metrics are served without a key, if anywhere.
	Metrics   string `json:"metrics"`
	LogFormat string `json:"log_format"`

	// Folders has a tailer's logs, or an aggregator's.
	Folders []string `json:"logs"`
	Trim    bool     `json:"trim"`
	CacheMB int64    `json:"cache_mb"`
	MergeOptions
}

type process struct {
	Options
	life    context.Context
	log     *slog.Logger
	source  config.Source
	network *link.Network
	role    role
	started time.Time
	// deaf says why a port is not open.
	deaf atomic.Pointer[error]
}

// Logger writes a JSON object a line, or with the format "text" key=value pairs.
func Logger(to io.Writer, format string) *slog.Logger {
	if format == "text" {
		return slog.New(slog.NewTextHandler(to, nil))
	}
	return slog.New(slog.NewJSONHandler(to, nil))
}

// Run serves until ctx ends, and returns when all is closed.
func Run(ctx context.Context, o Options, log *slog.Logger) (err error) {
	defer fault.Recover(&err)
	start := roles[o.Kind]
	if start == nil {
		return fault.Input("there is no service %q", o.Kind)
	}
	p := &process{Options: o, life: ctx, log: log.With("service", o.Kind, "name", o.Name), started: time.Now()}
	defer func() {
		if err == nil {
			p.log.Info("stopped")
		}
	}()
	if p.source, err = sources.OpenExisting(ctx, o.Config, sources.Options{Log: p.log}); err != nil {
		return err
	}
	defer disk.CloseInto(&err, p.source)
	p.network = link.NewNetwork(p.source, p.log)
	defer p.network.Close()
	if o.Kind != "tailer" && o.Kind != "merge" {
		if _, err := p.declaration(p.source.Current()); err != nil {
			return err
		}
	}
	if p.role, err = start(p); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.role.stop()) }()
	stopMonitoring, err := p.monitor()
	if err != nil {
		return err
	}
	defer stopMonitoring()
	if p.role.work != nil {
		p.log.Info("started")
		return p.role.work(ctx)
	}
	stopped, err := p.listen(ctx)
	if err != nil {
		return err
	}
	p.log.Info("started")
	<-stopped
	return nil
}

// declaration returns the service's endpoint, as it is written.
func (p *process) declaration(c *config.Config) (*config.Endpoint, error) {
	endpoints := map[string]*config.Endpoint{}
	var names []string
	add := func(kind, name string, e *config.Endpoint) {
		if kind == p.Kind {
			endpoints[name], names = e, append(names, name)
		}
	}
	for _, s := range c.ImportServers {
		add("dis", s.Name, s.Endpoint)
	}
	for _, a := range c.Aggregators {
		add("log-aggregator", a.Name, a.Endpoint)
	}
	for _, s := range c.Services {
		add("proxy", s.Name, s.Endpoint)
	}
	e, found := endpoints[p.Name]
	if !found {
		return nil, fault.Input("the routing has no %s named %q.%s", p.Kind, p.Name, fault.DidYouMean(p.Name, names))
	} else if e == nil {
		return nil, fault.Input("%s has no endpoint in the routing. Give it one, such as {serviceRegistry: registry}", p.Name)
	}
	return e, nil
}
