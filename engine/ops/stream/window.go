package stream

import (
	"time"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// TimeWindow adds a boolean column that is true while a row's time is less than Window ago. The result is always live.
type TimeWindow struct {
	Column string        `json:"ts_col"`
	Window time.Duration `json:"window"`
	Result string        `json:"bool_col"`
}

// Apply implements ops.Spec.
func (spec TimeWindow) Apply(ctx *exec.Context, env ops.Env, inputs ...*table.Table) (*table.Table, error) {
	parent := inputs[0]
	at, err := timeColumn(parent, spec.Column)
	if err == nil {
		err = table.CheckNames(spec.Result)
	}
	if err != nil {
		return nil, err
	}
	a, err := newAges(spec.Window)
	if err != nil {
		return nil, err
	}
	times, flags := parent.Columns[at], column.NewStore(dtype.Bool)
	position, replaces := parent.Lookup(spec.Result)
	if !replaces {
		position = len(parent.Columns)
	}
	op := table.Operator{Stores: []*column.Store{flags}, Close: a.young.Release, Update: func(ctx *exec.Context) (table.Delta, error) {
		defer a.sleep()
		d := parent.Delta()
		retimed := d.ModifiedIn(table.ColumnsAt(at))
		old, err := a.advance(rowset.Union(d.Removed, retimed))
		if err == nil {
			err = a.watch(ctx, times, d.Added, flags.Add)
		}
		if err == nil {
			err = a.watch(ctx, times, retimed, flags.Set)
		}
		if err != nil || parent.Blink {
			return d, err
		}
		if !old.Empty() || !retimed.Empty() {
			d.Modified, d.Columns = rowset.Union(d.Modified, old), d.Columns.Union(table.ColumnsAt(position))
		}
		return d, flags.SetAll(ctx, old, vec.Of(dtype.Bool, make([]int8, old.Len())))
	}}
	if err := a.watch(ctx, times, parent.Rows, flags.Add); err != nil {
		op.Release()
		return nil, err
	}
	shape := parent.Share()
	if shape.Traits = (table.Traits{Blink: parent.Blink}); replaces {
		shape.Columns[position].Release()
		shape.Columns[position] = mem.Retained(flags)
	} else {
		shape.Names, shape.Columns = append(shape.Names, spec.Result), append(shape.Columns, mem.Retained(flags))
	}
	return a.attach(table.Source(env.Graph, shape, table.Describe("time_window", spec.Column, spec.Window.String()), op, parent)), nil
}

// Retain keeps each row until its time is Age ago; one with a null time stays. Of a blink table it keeps a copy of the
// rows that pass, which is freed as they go. Of any other it is a filter, and the parent holds the memory.
type Retain struct {
	Column string        `json:"timestamp_col"`
	Age    time.Duration `json:"age"`
}

// Apply implements ops.Spec.
func (spec Retain) Apply(ctx *exec.Context, env ops.Env, inputs ...*table.Table) (*table.Table, error) {
	parent := inputs[0]
	at, err := timeColumn(parent, spec.Column)
	if err != nil {
		return nil, err
	}
	a, err := newAges(spec.Age)
	if err != nil {
		return nil, err
	}
	r := &retainer{ages: a, parent: parent, at: at}
	var shape table.Shape
	op := table.Operator{Close: a.young.Release}
	if parent.Blink {
		r.stored = table.NewStored(parent.Types())
		r.rows, shape, op.Stores, op.Update = r.stored.Rows, r.stored.Shape(parent.Names, table.Traits{}), r.stored.Stores, r.updateCopy
		var rows rowset.Sequence
		if rows, err = parent.InOrder(ctx); err == nil {
			err = r.copy(ctx, rows)
		}
	} else {
		r.rows, shape, op.Update = new(rowset.Live), parent.Share(), r.updateFilter
		shape.Rows, shape.Traits = r.rows, table.Traits{}
		var kept rowset.Keys
		kept, err = r.sift(ctx, parent.Rows)
		r.rows.Insert(kept)
	}
	if err != nil {
		op.Release()
		shape.Release()
		return nil, err
	}
	return a.attach(table.Source(env.Graph, shape, table.Describe("retain", spec.Column, spec.Age.String()), op, parent)), nil
}

type retainer struct {
	*ages
	parent *table.Table
	at     int
	rows   *rowset.Live
	stored *table.Stored
}

// sift watches ascending rows of the parent, and returns those that are not old.
func (r *retainer) sift(ctx *exec.Context, rows rowset.Sequence) (rowset.Keys, error) {
	var kept []int64
	err := r.watch(ctx, r.parent.Columns[r.at], rows, func(_ *vec.Scratch, keys rowset.Keys, young vec.Vector) {
		for i, flag := range vec.Values[int8](young) {
			if flag != 0 {
				kept = append(kept, keys.At(i))
			}
		}
	})
	return rowset.Sorted(kept), err
}

func (r *retainer) updateFilter(ctx *exec.Context) (d table.Delta, err error) {
	defer r.sleep()
	up := r.parent.Delta()
	retimed := up.ModifiedIn(table.ColumnsAt(r.at))
	doubtful := rowset.Union(up.Removed, retimed)
	old, err := r.advance(doubtful)
	if err != nil {
		return d, err
	}
	kept, err := r.sift(ctx, rowset.Union(up.Added, retimed))
	d.Added, d.Removed = rowset.Minus(kept, r.rows), rowset.Union(old, rowset.Minus(rowset.Intersect(doubtful, r.rows), kept))
	r.rows.Remove(d.Removed)
	d.Modified, d.Reordered, d.Columns = rowset.Intersect(up.Modified, r.rows), rowset.Intersect(up.Reordered, r.rows), up.Columns
	r.rows.Insert(d.Added)
	return d, err
}

func (r *retainer) updateCopy(ctx *exec.Context) (d table.Delta, err error) {
	defer r.sleep()
	if d.Removed, err = r.advance(rowset.Keys{}); err != nil {
		return d, err
	}
	r.rows.Remove(d.Removed)
	first := r.stored.Next
	added, err := r.parent.Arranged(ctx, r.parent.Delta().Added)
	if err == nil {
		err = r.copy(ctx, added)
	}
	d.Added = r.stored.Since(first)
	return d, err
}

func (r *retainer) copy(ctx *exec.Context, rows rowset.Sequence) error {
	first := r.stored.Next
	err := scan.Serial(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
		kept := vec.Take[int32](s, c.Keys.Len())[:0]
		for i, nanos := range vec.Values[int64](r.parent.Columns[r.at].Read(s, c.Keys, column.Current)) {
			if nanos > r.cutoff || nanos == dtype.NullLong {
				kept = append(kept, int32(i))
			}
		}
		return r.stored.Append(ctx, r.parent.Columns, c.Keys.Pick(s, kept))
	})
	if err != nil {
		return err
	}
	return r.watch(ctx, r.stored.Stores[r.at], r.stored.Since(first), func(*vec.Scratch, rowset.Keys, vec.Vector) {})
}
