package service

import (
	"context"
	"errors"
	"os"
	"time"

	"deephavengo/connect/wal"
	"deephavengo/engine/fault"
	"deephavengo/engine/waits"
	"deephavengo/routing/aggregator"
	"deephavengo/routing/dis"
	"deephavengo/routing/link"
	"deephavengo/routing/proxy"
	"deephavengo/routing/store"
	"deephavengo/routing/tailer"
)

// role is what a kind of service does, once it has started.
type role struct {
	holder   store.Holder
	surveyor link.Surveyor
	acceptor store.Acceptor
	// work is for a service without ports.
	work    func(context.Context) error
	problem func() error
	metrics func() []metric
	stop    func() error
}

var roles = map[string]func(*process) (role, error){
	"dis": startImportServer, "tailer": startTailer, "log-aggregator": startAggregator, "proxy": startProxy, "merge": startMerge,
}

// handoverTime is how long an import server waits for its storage, which a worker or its own last run may still hold.
const handoverTime = 10 * time.Second

func none() error { return nil }

func startImportServer(p *process) (role, error) {
	s, err := dis.Start(p.Name, p.network)
	for start := time.Now(); errors.Is(err, wal.ErrLocked) && time.Since(start) < handoverTime && waits.Sleep(p.life, retryEvery); {
		s, err = dis.Start(p.Name, p.network)
	}
	if err != nil {
		return role{}, err
	}
	return role{holder: s, surveyor: s, acceptor: s, problem: s.Healthy, stop: s.Close, metrics: func() []metric {
		stats := s.Stats()
		return []metric{
			{"rows_ingested_total", "Rows stored from writers.", stats.RowsIngested},
			{"rows_caught_up_total", "Rows stored from other import servers.", stats.RowsCaughtUp},
			{"bytes_ingested_total", "Bytes of the rows stored.", stats.BytesIngested},
			{"append_errors_total", "Appends that failed.", stats.AppendErrors},
			{"locations", "Locations in the storage.", stats.Locations},
		}
	}}, nil
}

func startTailer(p *process) (role, error) {
	for _, folder := range p.Folders {
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			return role{}, fault.Input("there is no folder %s", folder)
		}
	}
	t := &tailer.Tailer{Folders: p.Folders, Trim: p.Trim, Source: p.source, Network: p.network, Log: p.log}
	work := func(ctx context.Context) error { t.Run(ctx); return nil }
	return role{work: work, problem: t.Problem, stop: none, metrics: func() []metric {
		return []metric{
			{"rows_sent_total", "Rows read from logs, again if they had to be.", t.Rows.Load()},
			{"bytes_sent_total", "Bytes of the rows read.", t.Bytes.Load()},
			{"lines_rejected_total", "CSV lines that were set aside.", t.Rejected.Load()},
			{"logs", "Logs that are being followed.", t.Active.Load()},
		}
	}}, nil
}

func startAggregator(p *process) (role, error) {
	if len(p.Folders) != 1 {
		return role{}, fault.Input("a log aggregator needs one folder for its logs")
	}
	a, err := aggregator.Open(p.Folders[0], p.network)
	if err != nil {
		return role{}, err
	}
	return role{acceptor: a, problem: a.Problem, stop: a.Close, metrics: func() []metric {
		return []metric{
			{"rows_ingested_total", "Rows stored from writers.", a.Taken.Load()},
			{"rows_sent_total", "Rows read from logs, again if they had to be.", a.Forwarded.Load()},
			{"logs", "Logs that are being followed.", a.Logs.Load()},
		}
	}}, nil
}

func startProxy(p *process) (role, error) {
	if p.CacheMB < 0 || p.CacheMB > 1<<30 {
		return role{}, fault.Input("a cache cannot have %d MB", p.CacheMB)
	}
	upstreams := p.network.Upstreams(p.Name)
	cache := proxy.New(upstreams, p.CacheMB<<20)
	return role{holder: cache, surveyor: upstreams, problem: none, stop: none, metrics: func() []metric {
		return []metric{
			{"rows_fetched_total", "Rows read from upstream.", cache.Fetched.Load()},
			{"rows_served_total", "Rows sent to workers.", cache.Served.Load()},
			{"cache_bytes", "The size of the cache.", cache.Bytes.Load()},
		}
	}}, nil
}
