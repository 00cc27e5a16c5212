// Package stream converts between the kinds of live table, and holds the operations that depend on when rows arrive.
package stream

import (
	"math"
	"strconv"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/ops"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
)

// ToAppendOnly keeps every row that passes through a blink table.
type ToAppendOnly struct{}

// Apply implements ops.Spec.
func (ToAppendOnly) Apply(ctx *exec.Context, _ ops.Env, inputs ...*table.Table) (*table.Table, error) {
	if !inputs[0].Blink {
		return nil, fault.Input("blink_to_append_only needs a blink table")
	}
	return First(ctx, inputs[0], math.MaxInt, table.Describe("blink_to_append_only"))
}

// First keeps the first n rows that pass through a blink table.
func First(ctx *exec.Context, parent *table.Table, n int, plan *table.Plan) (*table.Table, error) {
	return keep(ctx, parent, plan, table.Appending, true, func(held, arriving int) (lo, hi, drop int) {
		return 0, min(arriving, n-held), 0
	})
}

// Ring keeps the last rows that were added to a blink or append-only table.
type Ring struct {
	Capacity int `json:"capacity"`
	// Initialize starts the ring with the rows that the table has now.
	Initialize bool `json:"initialize"`
}

// Apply implements ops.Spec.
func (r Ring) Apply(ctx *exec.Context, _ ops.Env, inputs ...*table.Table) (*table.Table, error) {
	if r.Capacity <= 0 {
		return nil, fault.Input("the capacity of a ring table must be positive, not %d", r.Capacity)
	}
	return keep(ctx, inputs[0], table.Describe("ring_table", strconv.Itoa(r.Capacity)), table.Traits{}, r.Initialize,
		func(held, arriving int) (lo, hi, drop int) {
			kept := min(arriving, r.Capacity)
			return arriving - kept, arriving, max(0, held+kept-r.Capacity)
		})
}

// keep copies the rows that are added to parent. Of each cycle's, choose picks those from lo up to hi, and says how
// many of the oldest rows go.
func keep(ctx *exec.Context, parent *table.Table, plan *table.Plan, traits table.Traits, initialize bool,
	choose func(held, arriving int) (lo, hi, drop int),
) (*table.Table, error) {
	stored := table.NewStored(parent.Types())
	take := func(ctx *exec.Context, rows rowset.Sequence) (table.Delta, error) {
		first, held := stored.Next, stored.Rows.Len()
		lo, hi, drop := choose(held, rows.Len())
		dropped := rowset.Run(first-int64(held), drop)
		stored.Rows.Remove(dropped)
		err := stored.Append(ctx, parent.Columns, rowset.Stretch(rows, lo, hi))
		return table.Delta{Added: stored.Since(first), Removed: dropped}, err
	}
	op := table.Operator{Stores: stored.Stores, Update: func(ctx *exec.Context) (table.Delta, error) {
		d := parent.Delta()
		if !d.Modified.Empty() {
			return d, fault.Input("the source modified a row; a ring table needs a blink or an add-only one")
		}
		added, err := parent.Arranged(ctx, d.Added)
		if err != nil {
			return d, err
		}
		return take(ctx, added)
	}}
	if initialize {
		rows, err := parent.InOrder(ctx)
		if err == nil {
			_, err = take(ctx, rows)
		}
		if err != nil {
			op.Release()
			return nil, err
		}
	}
	return table.Derive(stored.Shape(parent.Names, traits), plan, op, parent), nil
}

// RemoveBlink is a blink table that later operations take for an ordinary one, whose rows leave.
type RemoveBlink struct{}

// Apply implements ops.Spec.
func (RemoveBlink) Apply(_ *exec.Context, _ ops.Env, inputs ...*table.Table) (*table.Table, error) {
	shape := inputs[0].Share()
	shape.Blink = false
	return table.Follow(shape, table.Describe("remove_blink"), inputs[0], nil), nil
}
