package filter

import (
	"fmt"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/ops"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
	"slices"
)

// Release shows a static table's first rows, and more of them in each cycle until it shows all.
type Release struct {
	Initial   int `json:"initial_rows"`
	Increment int `json:"increment"`
}

// Apply implements ops.Spec.
func (r Release) Apply(ctx *exec.Context, env ops.Env, inputs ...*table.Table) (*table.Table, error) {
	parent, rows := inputs[0], new(rowset.Live)
	if parent.Live() || r.Initial < 0 || r.Increment < 1 {
		return nil, fault.Input("incremental_release needs a static table, no fewer than 0 initial rows and an increment of at least 1")
	}
	var result *table.Table
	release := func(ctx *exec.Context, n int) (table.Delta, error) {
		keys, err := parent.Between(ctx, rows.Len(), rows.Len()+min(n, parent.Size()-rows.Len()))
		slices.Sort(keys)
		rows.Insert(rowset.Sorted(keys))
		return table.Delta{Added: rowset.Sorted(keys)}, err
	}
	if _, err := release(ctx, r.Initial); err != nil {
		return nil, err
	}
	shape, plan := parent.Share(), table.Describe("incremental_release", fmt.Sprint(r.Initial), fmt.Sprint(r.Increment))
	shape.Rows = rows
	result = table.Source(env.Graph, shape, plan, table.Operator{Update: func(ctx *exec.Context) (table.Delta, error) {
		if r.Increment < parent.Size()-rows.Len() {
			result.Node().Wake()
		}
		return release(ctx, r.Increment)
	}}, parent)
	result.Node().OnObserved = result.Node().Wake // or the rows would all be out before a query is built on them
	return result, nil
}
