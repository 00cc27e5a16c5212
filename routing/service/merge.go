package service

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"deephavengo/connect/disk"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/waits"
	"deephavengo/routing/config"
	"deephavengo/routing/db"
	"deephavengo/routing/dis"
	"deephavengo/routing/link"
	"deephavengo/routing/schema"
	"deephavengo/routing/store"
)

// MergeOptions has the names of the arguments of the command merge.
type MergeOptions struct {
	// Table is Namespace.Table.
	Table string `json:"table"`
	// Partitions is empty for all but the last.
	Partitions []string `json:"partition"`
	SortBy     []string `json:"sort_by"`
	Keep       bool     `json:"keep"`
	// EverySeconds is 0 to merge once.
	EverySeconds float64 `json:"every"`
}

type merger struct {
	*process
	namespace, name  string
	partitions, rows atomic.Int64
	failure          atomic.Value
}

// outcome lets an atomic.Value hold nil.
type outcome struct{ error }

func startMerge(p *process) (role, error) {
	m := &merger{process: p}
	var dotted bool
	if m.namespace, m.name, dotted = strings.Cut(p.Table, "."); !dotted {
		return role{}, fault.Input("name the table as Namespace.Table, not %q", p.Table)
	} else if !(p.EverySeconds >= 0 && p.EverySeconds < 1e9) {
		return role{}, fault.Input("cannot merge every %v seconds", p.EverySeconds)
	}
	m.failure.Store(outcome{})
	return role{
		work: m.run, problem: func() error { return m.failure.Load().(outcome).error }, stop: none,
		metrics: func() []metric {
			return []metric{
				{"partitions_merged_total", "Merges that wrote rows.", m.partitions.Load()},
				{"rows_merged_total", "Rows written to history.", m.rows.Load()},
			}
		},
	}, nil
}

func (m *merger) run(ctx context.Context) error {
	for {
		err := m.once(ctx)
		if m.EverySeconds == 0 {
			return err
		}
		if m.failure.Store(outcome{err}); err != nil && ctx.Err() == nil {
			m.log.Error("cannot merge; will try again", "error", err)
		}
		if !waits.Sleep(ctx, time.Duration(m.EverySeconds*float64(time.Second))) {
			return nil
		}
	}
}

func (m *merger) once(ctx context.Context) (err error) {
	if _, err := schema.Get(ctx, m.source, m.namespace, m.name); err != nil {
		return err
	}
	servers := m.source.Current().ImportServers
	for _, s := range servers {
		if s.Endpoint == nil {
			embedded, failure := dis.Start(s.Name, m.network)
			if failure != nil {
				return failure
			}
			defer disk.CloseInto(&err, embedded)
		}
	}
	partitions := m.Partitions
	if len(partitions) == 0 {
		if partitions, err = m.finished(ctx, servers); err != nil {
			return err
		}
	}
	for _, partition := range partitions {
		spec := db.MergeSpec{Namespace: m.namespace, Table: m.name, Partition: partition, SortBy: m.SortBy, Keep: m.Keep}
		rows, failure := db.Merge(exec.From(ctx), m.network, spec)
		if err = errors.Join(err, failure); failure == nil {
			m.partitions.Add(min(rows, 1))
			m.rows.Add(rows)
			m.log.Info("merged", "table", m.Table, "partition", partition, "rows", rows)
		}
	}
	return err
}

// finished lists the partitions that still have intraday rows, but for the last that the table ever had.
func (m *merger) finished(ctx context.Context, servers []*config.ImportServer) ([]string, error) {
	held, last := map[string]bool{}, ""
	var failures []error
	for _, s := range servers {
		statuses, err := link.List(ctx, m.network.Server(s.Name), m.namespace, m.name)
		if err != nil {
			failures = append(failures, err)
		}
		for _, status := range statuses {
			if last = max(last, status.Partition); status.State != store.Dropped {
				held[status.Partition] = true
			}
		}
	}
	if len(failures) == len(servers) {
		return nil, errors.Join(failures...)
	} else if len(failures) > 0 {
		m.log.Warn("partitions that only these servers have are not merged", "error", errors.Join(failures...))
	}
	delete(held, last)
	return slices.Sorted(maps.Keys(held)), nil
}
