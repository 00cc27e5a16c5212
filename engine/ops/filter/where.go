// Package filter keeps the rows that pass a condition. A result shares its parent's columns and order.
package filter

import (
	"deephavengo/engine/exec"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
)

// Where keeps the rows that pass all filters.
type Where struct {
	Filters []bind.Filter `json:"filters"`
}

// Apply implements ops.Spec.
func (w Where) Apply(ctx *exec.Context, env ops.Env, inputs ...*table.Table) (*table.Table, error) {
	parent := inputs[0]
	frame := bind.NewFrame(parent, env.Scope)
	condition, err := frame.Where(ctx, w.Filters)
	if err != nil {
		frame.Release()
		return nil, err
	}
	f := &liveFilter{sieve: newSieve(parent, condition)}
	rows, err := f.sieve.subset(ctx, parent.Rows)
	if err == nil && parent.Live() {
		f.rows, err = rowset.LiveCopy(ctx, rows)
		rows = f.rows
	}
	if err != nil {
		frame.Release()
		return nil, err
	}
	shape, plan := parent.Share(), table.Describe("where", bind.Join(w.Filters))
	shape.Rows, shape.Traits, plan.Notes = rows, frame.Traits, append(f.sieve.explain(), condition.Notes...)
	shape.Attributes = parent.Attributes
	return table.Derive(shape, plan, frame.Operator(f.update), parent), nil
}

type liveFilter struct {
	sieve *sieve
	rows  *rowset.Live
}

func (f *liveFilter) update(ctx *exec.Context, in table.Delta) (out table.Delta, err error) {
	out.Removed, out.Modified = rowset.Intersect(in.Removed, f.rows), rowset.Intersect(in.Modified, f.rows)
	var entered rowset.Keys
	if judged := in.ModifiedIn(f.sieve.condition.Reads); !judged.Empty() {
		passed, err := f.sieve.keys(ctx, judged)
		if err != nil {
			return out, err
		}
		entered = rowset.Minus(passed, out.Modified)
		out.Removed = rowset.Union(out.Removed, rowset.Minus(out.Modified, passed))
		out.Modified = rowset.Intersect(out.Modified, passed)
	}
	if out.Added, err = f.sieve.keys(ctx, in.Added); err != nil {
		return out, err
	}
	out.Added = rowset.Union(out.Added, entered)
	f.rows.Remove(out.Removed)
	out.Reordered = rowset.Intersect(in.Reordered, f.rows)
	f.rows.Insert(out.Added)
	out.Columns = f.sieve.parent.Delta().Columns
	return out, nil
}
