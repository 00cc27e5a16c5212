package service

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"runtime"
	"strings"
	"time"

	"deephavengo/engine/fault"
)

// metric is a Prometheus counter if its name ends in _total, and else a gauge.
type metric struct {
	name, help string
	value      int64
}

func (p *process) problem() error {
	var deaf error
	if stored := p.deaf.Load(); stored != nil {
		deaf = *stored
	}
	return errors.Join(deaf, p.role.problem())
}

func (p *process) pages() http.Handler {
	pages := http.NewServeMux()
	pages.HandleFunc("GET /health", p.serveHealth)
	pages.HandleFunc("GET /metrics", p.serveMetrics)
	return pages
}

// serveHealth does not fail for etcd's sake: restarting the service would not help, and it still does its work.
func (p *process) serveHealth(w http.ResponseWriter, _ *http.Request) {
	report := map[string]any{"status": "ok", "service": p.Kind, "name": p.Name, "revision": p.source.Current().Revision}
	w.Header().Set("Content-Type", "application/json")
	if err := p.source.Problem(); err != nil {
		report["status"], report["configuration"] = "degraded", err.Error()
	}
	if err := p.problem(); err != nil {
		report["status"], report["problem"] = "failing", err.Error()
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	_ = json.NewEncoder(w).Encode(report) // the client may have gone
}

func oneIfNil(err error) int64 {
	if err == nil {
		return 1
	}
	return 0
}

func (p *process) serveMetrics(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4")
	for _, m := range append([]metric{
		{"healthy", "1 if the service does its work.", oneIfNil(p.problem())},
		{"config_current", "0 while the service runs on its last good configuration.", oneIfNil(p.source.Problem())},
		{"config_revision", "How many configurations the process has run on.", p.source.Current().Revision},
		{"start_time_seconds", "When the process started, in Unix time.", p.started.Unix()},
		{"goroutines", "Running goroutines.", int64(runtime.NumGoroutine())},
	}, p.role.metrics()...) {
		kind := "gauge"
		if strings.HasSuffix(m.name, "_total") {
			kind = "counter"
		}
		fmt.Fprintf(w, "# HELP deephaven_%[1]s %[2]s\n# TYPE deephaven_%[1]s %[3]s\ndeephaven_%[1]s{service=%[4]q,name=%[5]q} %[6]d\n",
			m.name, m.help, kind, p.Kind, p.Name, m.value)
	}
}

// monitor serves the pages without a key, at PORT or HOST:PORT.
func (p *process) monitor() (stop func(), err error) {
	if p.Metrics == "" {
		return func() {}, nil
	}
	host, port, err := net.SplitHostPort(p.Metrics)
	if err != nil {
		port = p.Metrics
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	if err != nil {
		return nil, fault.Input("cannot serve metrics: %w", err)
	}
	web := &http.Server{Handler: p.pages(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	go func() { _ = web.Serve(listener) }() // it ends with stop
	p.log.Info("serving health and metrics", "address", listener.Addr().String())
	return func() { _ = web.Close() }, nil
}
