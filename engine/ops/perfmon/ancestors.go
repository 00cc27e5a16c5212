package perfmon

import (
	"slices"
	"time"

	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/graph"
	"deephavengo/engine/ops"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// Ancestors has a row for each table or listener, with the tables that it reads when the log first sees it.
type Ancestors struct {
	Interval time.Duration `json:"interval"`
}

var ancestorFields = []field[*graph.Node]{
	{"EntryId", dtype.Long, func(n *graph.Node) any { return n.ID }},
	{"EntryDescription", dtype.String, func(n *graph.Node) any { return n.Label }},
	{"Ancestors", dtype.VectorOf(dtype.Long), func(n *graph.Node) any {
		var ids []int64
		for _, parent := range n.Parents() {
			ids = append(ids, parent.ID)
		}
		slices.Sort(ids)
		return vec.Of(dtype.Long, slices.Compact(ids))
	}},
}

// Apply implements ops.Spec.
func (spec Ancestors) Apply(_ *exec.Context, env ops.Env, _ ...*table.Table) (*table.Table, error) {
	var shown int64
	return newLog(env.Graph, "update_performance_ancestors_log", spec.Interval, ancestorFields, func() (rows []*graph.Node) {
		for _, n := range env.Graph.Nodes() {
			if n.ID > shown {
				rows, shown = append(rows, n), n.ID
			}
		}
		return rows
	}, func() {})
}
