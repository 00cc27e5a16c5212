package db

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/native"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/aggregate"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/ops/derive"
	"deephavengo/engine/ops/filter"
	"deephavengo/engine/ops/ordering"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
	"deephavengo/engine/waits"
	"deephavengo/routing/block"
	"deephavengo/routing/schema"
	"deephavengo/routing/store"
)

// A table with keys is stored as its edits. Of a key's edits the latest counts, so that all processes come to the same
// rows in whatever order, and however often, the edits reach them. A compaction writes each key's latest edit again, in
// the order of the keys, and drops the others. It keeps deletions, which must outrank an earlier edit that comes late.
const (
	compactedPartition = "compacted"
	// leastSuperseded edits repay a compaction, which leaves a checkpoint behind for each location.
	leastSuperseded = 1 << 15
	// editRank orders edits.
	editRank = "_EditRank"
)

var (
	editTime      = block.Column{Name: "_EditTime", Type: dtype.Long}
	editDeletes   = block.Column{Name: "_EditDeletes", Type: dtype.Bool}
	editPartition = block.Column{Name: "_EditPartition", Type: dtype.String}
	editNames     = []string{editTime.Name, editDeletes.Name, editPartition.Name, editRank}
)

// editColumns starts with the partition.
func editColumns(defined *schema.Schema) []block.Column {
	return slices.Concat([]block.Column{editPartition}, defined.Columns, []block.Column{editTime, editDeletes})
}

// editLog is what an open table has seen of the stored edits.
type editLog struct {
	latest atomic.Int64
	// compacted is the number of keys at the last compaction, and since the number of edits after those.
	compacted, since atomic.Int64
}

func (in *Input) openKeyed(ctx *exec.Context, refreshing bool) error {
	for start := time.Now(); ; {
		// A compaction drops its locations one by one, and so may drop what was just listed several times over.
		if err := in.tryOpenKeyed(ctx, refreshing); !errors.Is(err, store.ErrGone) || time.Since(start) > patience {
			return err
		}
	}
}

func (in *Input) tryOpenKeyed(ctx *exec.Context, refreshing bool) error {
	r := &reader{db: in.db, key: in.key, columns: editColumns(in.defined), partitioned: true}
	defer r.Release()
	earlier, rows, err := r.list(ctx, refreshing)
	if err != nil {
		return err
	}
	all := table.Flat(int(rows), block.Names(r.columns), earlier, r.plan())
	defer all.Release()
	edits, err := latestEdits(ctx, all, in.defined.Keys)
	steps := []ops.Spec{filter.Where{Filters: bind.Filters("!" + editDeletes.Name)}, derive.View{Formulas: block.Names(in.defined.Columns)}}
	if err == nil && refreshing {
		in.feed = r.feed
		in.log.since.Store(rows - int64(edits.Size()))
		edits, err = in.followEdits(ctx, r, edits)
		// A compacted edit ranks just below itself, so that it ticks only where it was missed.
		rank := fmt.Sprintf("%s = 2 * %s - (%s == `%s` ? 1 : 0)", editRank, editTime.Name, editPartition.Name, compactedPartition)
		steps = append([]ops.Spec{derive.UpdateView{Formulas: []string{rank}}, lastBy(editRank, in.defined.Keys)}, steps...)
	}
	if err != nil {
		if refreshing {
			r.feed.stop()
		}
		return err
	}
	defer edits.Release()
	in.Table, err = ops.Chain(ctx, ops.Env{Graph: in.db.graph}, steps, edits)
	return err
}

func lastBy(order string, keys []string) ops.Spec {
	return aggregate.AllBy{Aggregation: aggregate.Aggregation{Kind: "sorted_last", Other: order}, By: keys}
}

// latestEdits returns a copy of each key's latest edit, in the order of the keys' first ones, as if none were compacted.
func latestEdits(ctx *exec.Context, edits *table.Table, keys []string) (*table.Table, error) {
	latest, err := ops.Chain(ctx, ops.Env{}, []ops.Spec{
		derive.UpdateView{Formulas: []string{fmt.Sprintf("%s = %s == `%s` ? 0L : %s", editRank, editPartition.Name, compactedPartition, editTime.Name)}},
		ordering.Sort{By: []string{editRank}},
		lastBy(editTime.Name, keys),
		derive.View{Formulas: append([]string{fmt.Sprintf("%s = `%s`", editPartition.Name, editsPartition)}, edits.Names[1:]...)},
	}, edits)
	if err != nil {
		return nil, err
	}
	defer latest.Release()
	return latest.Snapshot(ctx)
}

// followEdits takes over the edits so far, and returns a blink table that starts with them.
func (in *Input) followEdits(ctx *exec.Context, r *reader, first *table.Table) (*table.Table, error) {
	defer first.Release()
	times, err := native.Read[int64](ctx, first, editTime.Name)
	if err != nil {
		return nil, err
	}
	in.log.latest.Store(slices.Max(append(times, 0)))
	in.log.compacted.Store(int64(len(times)))
	stored, log := table.NewStored(first.Types()), in.log
	op := table.Operator{Stores: stored.Stores, Close: r.stop, Update: func(ctx *exec.Context) (table.Delta, error) {
		old := rowset.Run(stored.Next-int64(stored.Rows.Len()), stored.Rows.Len())
		stored.Rows.Remove(old)
		delta, err := r.update(ctx, stored, log.note)
		delta.Removed = old
		return delta, err
	}}
	r.Retain()
	if err := stored.Append(ctx, first.Columns, first.Rows); err != nil {
		op.Release()
		return nil, err
	}
	t := table.Source(in.db.graph, stored.Shape(first.Names, table.Traits{Blink: true}), r.plan(), op)
	r.feed.start(t.Node(), true)
	return t, nil
}

func (l *editLog) note(s *vec.Scratch, a arrival) {
	if times := vec.Values[int64](a.Read(s, editTime)); len(times) > 0 {
		l.latest.Store(max(l.latest.Load(), slices.Max(times)))
	}
	if a.partition == compactedPartition {
		l.since.Store(0)
	} else {
		l.since.Add(int64(a.Rows()))
	}
}

// compactIfDue follows an edit that is stored, so only an interrupt is the caller's concern.
func (in *Input) compactIfDue(ctx *exec.Context) error {
	if since := in.log.since.Load(); since < in.log.compacted.Load()+leastSuperseded || !in.log.since.CompareAndSwap(since, 0) {
		return nil
	}
	err := waits.Join(ctx, in.compact)
	if err != nil && ctx.Err() == nil && !errors.Is(err, store.ErrGone) { // gone, if another process was quicker
		in.db.network.Log.Warn("cannot compact an input table; will try again later", "namespace", in.key.namespace, "table", in.key.name, "error", err)
	}
	return ctx.Err()
}

// compact may stop at any point, or run in several processes at once: it drops only edits whose latest it has stored.
func (in *Input) compact(call context.Context) error {
	ctx, d := exec.From(call), in.db
	c, err := closeLocations(call, d.network, in.key.namespace, in.key.name, "")
	if err != nil {
		return err
	}
	if slices.ContainsFunc(c.closed, func(s store.Status) bool { return s.State == store.Dropped }) {
		return store.ErrGone // what is left does not tell the order of the keys
	}
	defined, err := d.Schema(ctx, in.key.namespace, in.key.name, schema.Input) // it has all columns of the closed rows
	if err != nil || !slices.Equal(defined.Keys, in.defined.Keys) {
		return err
	}
	all, err := c.load(call, &reader{columns: editColumns(defined), partitioned: true}, c.withRows())
	if err != nil {
		return err
	}
	defer all.Release()
	latest, err := latestEdits(ctx, all, defined.Keys)
	if err != nil {
		return err
	}
	defer latest.Release()
	rows, err := ops.Run(ctx, ops.Env{}, derive.View{Formulas: latest.Names[1:]}, latest)
	if err != nil {
		return err
	}
	defer rows.Release()
	if _, _, err = d.write(ctx, partitionKey{in.key, compactedPartition}, false, rows); err != nil {
		return err
	}
	in.log.compacted.Store(int64(rows.Size()))
	return c.drop(call)
}
