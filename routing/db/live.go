package db

import (
	"context"
	"math"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
	"deephavengo/engine/waits"
	"deephavengo/routing/block"
	"deephavengo/routing/schema"
	"deephavengo/routing/store"
)

// LiveTable returns a table's intraday rows, by partition and writer. If it refreshes, later rows follow as they come.
func (d *DB) LiveTable(ctx *exec.Context, namespace, name string, refreshing bool) (*table.Table, error) {
	defined, err := d.Schema(ctx, namespace, name, "")
	if err != nil {
		return nil, err
	}
	switch defined.Kind {
	case schema.Unpartitioned:
		return nil, fault.Input("%s.%s is not partitioned, so it has no live rows; use historical_table", namespace, name)
	case schema.Input:
		return d.inputRows(ctx, tableKey{namespace, name}, defined, refreshing)
	}
	t, _, err := d.intraday(ctx, tableKey{namespace, name}, defined.All(), true, refreshing)
	return t, err
}

// list is open for the locations as they are now. If the rows refresh, the reader has a feed afterwards.
func (r *reader) list(ctx *exec.Context, refreshing bool) (columns []column.Column, rows int64, err error) {
	release, err := r.db.holdDrops(ctx)
	if err != nil {
		return nil, 0, err
	}
	defer release()
	var statuses []store.Status
	if refreshing {
		r.feed, statuses, err = openFeed(ctx, r.db.sources, r.key)
	} else {
		err = waits.Join(ctx, func(call context.Context) (err error) {
			statuses, err = r.db.sources.Snapshot(call, r.key.namespace, r.key.name)
			return err
		})
	}
	if err != nil {
		return nil, 0, err
	}
	columns, rows = r.open(statuses)
	return columns, rows, nil
}

func (r *reader) plan() *table.Plan {
	return table.Describe("db.live_table", r.key.namespace, r.key.name)
}

// stop gives up the reference of a live table.
func (r *reader) stop() {
	r.feed.stop()
	r.Release()
}

func (d *DB) intraday(ctx *exec.Context, key tableKey, columns []block.Column, partitioned, refreshing bool) (*table.Table, *feed, error) {
	r := &reader{db: d, key: key, columns: columns, partitioned: partitioned}
	defer r.Release()
	earlier, rows, err := r.list(ctx, refreshing)
	if err != nil {
		return nil, nil, err
	}
	if !refreshing {
		return table.Flat(int(rows), block.Names(columns), earlier, r.plan()), nil, nil
	}
	stored := table.NewStored(block.Types(columns))
	stored.Next = rows
	stored.Rows.Insert(stored.Since(0))
	shape := stored.Shape(block.Names(columns), table.Appending)
	for c := range earlier {
		if rows > 0 {
			shape.Columns[c] = join(earlier[c].(*column.Deferred), shape.Columns[c], rows)
		} else {
			earlier[c].Release()
		}
	}
	r.Retain()
	t := table.Source(d.graph, shape, r.plan(), table.Operator{
		Update: func(ctx *exec.Context) (table.Delta, error) { return r.update(ctx, stored, nil) }, Stores: stored.Stores, Close: r.stop,
	})
	r.feed.start(t.Node(), false)
	return t, r.feed, nil
}

// update stores the rows that have arrived. note, if set, is shown them.
func (r *reader) update(ctx *exec.Context, stored *table.Stored, note func(*vec.Scratch, arrival)) (table.Delta, error) {
	arrivals, err := r.feed.drain()
	first, s := stored.Next, vec.NewScratch(ctx)
	defer s.Close()
	for _, a := range arrivals {
		keys, values := rowset.Run(stored.Next, a.Rows()), r.valuesIn(a.Block, a.partition)
		for c := 0; c < len(r.columns) && s.Err() == nil; c++ {
			if v := values(s, r.columns[c]); s.Err() == nil {
				stored.Stores[c].Add(s, keys, v)
			}
		}
		if note != nil {
			note(s, a)
		}
		if s.Fail(ctx.Err()); s.Err() != nil {
			return table.Delta{}, s.Err()
		}
		stored.Next += int64(a.Rows())
		s.Reset()
	}
	stored.Rows.Insert(stored.Since(first))
	return table.Delta{Added: stored.Since(first)}, err
}

// joined is a column whose keys below split load when first used, and whose others arrived later.
type joined struct {
	mem.Ref
	earlier *column.Deferred
	later   column.Column
	split   int64
}

// join takes over both references.
func join(earlier *column.Deferred, later column.Column, split int64) *joined {
	j := &joined{earlier: earlier, later: later, split: split}
	j.OnFree(func() { earlier.Release(); later.Release() })
	return j
}

func (j *joined) Type() *dtype.Type { return j.later.Type() }

// ZoneOf implements column.Zoned.
func (j *joined) ZoneOf(key int64) (column.Zone, int64) {
	if key < j.split {
		return j.earlier.ZoneOf(key)
	}
	return column.Zone{}, math.MaxInt64
}

func (j *joined) Read(s *vec.Scratch, keys rowset.Keys, when column.When) vec.Vector {
	n := keys.Len()
	switch {
	case n == 0 || keys.Ascending() && keys.At(0) >= j.split:
		return j.later.Read(s, keys, when)
	case keys.Ascending() && keys.At(n-1) < j.split:
		return j.earlier.Read(s, keys, when)
	}
	// The earlier keys fill these from the front, and the later ones from the back.
	parted, positions, lo, hi := vec.Take[int64](s, n), vec.Take[int32](s, n), 0, n
	for i, key := range keys.Values(s) {
		if key < j.split {
			parted[lo], positions[lo] = key, int32(i)
			lo++
		} else {
			hi--
			parted[hi], positions[hi] = key, int32(i)
		}
	}
	switch lo {
	case n:
		return j.earlier.Read(s, keys, when)
	case 0:
		return j.later.Read(s, keys, when)
	}
	out := s.New(j.Type(), n)
	vec.Scatter(s, out, j.earlier.Read(s, rowset.List(parted[:lo]), when), positions[:lo])
	vec.Scatter(s, out, j.later.Read(s, rowset.List(parted[lo:]), when), positions[lo:])
	return out
}
