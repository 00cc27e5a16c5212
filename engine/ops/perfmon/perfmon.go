// Package perfmon reports the work of an update graph as append-only tables. Nothing is recorded while none exists.
package perfmon

import (
	"time"

	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/graph"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/source"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// field is a column of a log whose rows are of the type R.
type field[R any] struct {
	name  string
	typ   *dtype.Type
	value func(row R) any
}

// newLog returns a table that appends, every interval, the rows that sample gives. It calls stop when it ends.
func newLog[R any](g *graph.Graph, name string, interval time.Duration, fields []field[R], sample func() []R, stop func()) (*table.Table, error) {
	if interval < time.Millisecond {
		stop()
		return nil, fault.Input("the interval must be at least a millisecond, not %v", interval)
	}
	names, types := make([]string, len(fields)), make([]*dtype.Type, len(fields))
	for i, f := range fields {
		names[i], types[i] = f.name, f.typ
	}
	var log *table.Table
	stored := table.NewStored(types)
	update := func(ctx *exec.Context) (table.Delta, error) {
		log.Node().WakeIn(interval)
		rows, vectors, first := sample(), make([]vec.Vector, len(fields)), stored.Next
		for i, f := range fields {
			vectors[i] = vec.Make(f.typ, len(rows))
			for j, row := range rows {
				vectors[i].Set(j, f.value(row))
			}
		}
		batch, err := source.New(ctx, names, vectors...)
		if err != nil {
			return table.Delta{}, err
		}
		defer batch.Release()
		err = stored.Append(ctx, batch.Columns, batch.Rows)
		return table.Delta{Added: stored.Since(first)}, err
	}
	op := table.Operator{Update: update, Stores: stored.Stores, Close: stop, Alone: true}
	log = table.Source(g, stored.Shape(names, table.Appending), table.Describe(name), op)
	log.Node().WakeIn(interval)
	return log, nil
}

// Cycles has a row for each cycle.
type Cycles struct {
	Interval time.Duration `json:"interval"`
}

type cycleRow struct {
	graph.CycleStats
	bytes int64
}

var cycleFields = []field[cycleRow]{
	{"Cycle", dtype.Long, func(r cycleRow) any { return int64(r.Number) }},
	{"StartTime", dtype.Instant, func(r cycleRow) any { return r.Start.UnixNano() }},
	{"UsageNanos", dtype.Long, func(r cycleRow) any { return int64(r.Time) }},
	{"Entries", dtype.Long, func(r cycleRow) any { return int64(r.Nodes) }},
	{"RowsChanged", dtype.Long, func(r cycleRow) any { return int64(r.Rows) }},
	{"EngineBytes", dtype.Long, func(r cycleRow) any { return r.bytes }},
}

// Apply implements ops.Spec.
func (spec Cycles) Apply(_ *exec.Context, env ops.Env, _ ...*table.Table) (*table.Table, error) {
	var rows []cycleRow
	stop := env.Graph.WatchCycles(func(stats graph.CycleStats) { rows = append(rows, cycleRow{stats, mem.InUse()}) })
	return newLog(env.Graph, "cycle_log", spec.Interval, cycleFields, func() (taken []cycleRow) {
		taken, rows = rows, nil
		return taken
	}, stop)
}

// State has a row for each interval.
type State struct {
	Interval time.Duration `json:"interval"`
}

type stateRow struct {
	start  time.Time
	cycles int64
	busy   time.Duration
}

var stateFields = []field[stateRow]{
	{"IntervalStartTime", dtype.Instant, func(r stateRow) any { return r.start.UnixNano() }},
	{"IntervalDurationMicros", dtype.Long, func(r stateRow) any { return time.Since(r.start).Microseconds() }},
	{"TotalMemoryMiB", dtype.Long, func(stateRow) any { return mem.Limit() >> 20 }},
	{"FreeMemoryMiB", dtype.Long, func(stateRow) any { return max(mem.Limit()-mem.InUse(), 0) >> 20 }},
	{"Cycles", dtype.Long, func(r stateRow) any { return r.cycles }},
	{"UsageNanos", dtype.Long, func(r stateRow) any { return int64(r.busy) }},
}

// Apply implements ops.Spec.
func (spec State) Apply(_ *exec.Context, env ops.Env, _ ...*table.Table) (*table.Table, error) {
	row := stateRow{start: time.Now()}
	stop := env.Graph.WatchCycles(func(stats graph.CycleStats) { row.cycles, row.busy = row.cycles+1, row.busy+stats.Time })
	return newLog(env.Graph, "server_state_log", spec.Interval, stateFields, func() (taken []stateRow) {
		taken, row = []stateRow{row}, stateRow{start: time.Now()}
		return taken
	}, stop)
}

// Updates has, for each interval, a row for each table or listener that ran in it or that the log has not shown yet.
type Updates struct {
	Interval time.Duration `json:"interval"`
}

type totals struct {
	graph.Stats
	table.Usage
}

type updateRow struct {
	id          int64
	label       string
	start, end  time.Time
	before, now totals
}

var updateFields = []field[updateRow]{
	{"EntryId", dtype.Long, func(r updateRow) any { return r.id }},
	{"EntryDescription", dtype.String, func(r updateRow) any { return r.label }},
	{"IntervalStartTime", dtype.Instant, func(r updateRow) any { return r.start.UnixNano() }},
	{"IntervalEndTime", dtype.Instant, func(r updateRow) any { return r.end.UnixNano() }},
	{"UsageNanos", dtype.Long, func(r updateRow) any { return int64(r.now.Time - r.before.Time) }},
	{"RowsAdded", dtype.Long, func(r updateRow) any { return r.now.Added - r.before.Added }},
	{"RowsRemoved", dtype.Long, func(r updateRow) any { return r.now.Removed - r.before.Removed }},
	{"RowsModified", dtype.Long, func(r updateRow) any { return r.now.Modified - r.before.Modified }},
	{"InvocationCount", dtype.Long, func(r updateRow) any { return r.now.Updates - r.before.Updates }},
	{"Size", dtype.Long, func(r updateRow) any { return int64(r.now.Size) }},
	{"StoredBytes", dtype.Long, func(r updateRow) any { return r.now.Bytes }},
}

// Apply implements ops.Spec.
func (spec Updates) Apply(ctx *exec.Context, env ops.Env, _ ...*table.Table) (*table.Table, error) {
	leave, err := env.Graph.Enter(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	last, start, shown := map[int64]totals{}, time.Now(), int64(0)
	sample := func() (rows []updateRow) {
		current, end := map[int64]totals{}, time.Now()
		for _, n := range env.Graph.Nodes() {
			now := totals{n.Stats(), table.UsageOf(n)}
			if current[n.ID] = now; now.Updates != last[n.ID].Updates || n.ID > shown {
				rows, shown = append(rows, updateRow{n.ID, n.Label, start, end, last[n.ID], now}), max(shown, n.ID)
			}
		}
		last, start = current, end
		return rows
	}
	sample()
	shown = 0
	return newLog(env.Graph, "update_performance_log", spec.Interval, updateFields, sample, func() {})
}
