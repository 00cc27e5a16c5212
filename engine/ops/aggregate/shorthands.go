package aggregate

import (
	"slices"
	"strings"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/derive"
	"deephavengo/engine/ops/ungroup"
	"deephavengo/engine/table"
)

// AllBy is agg_all_by: one aggregation of every column that is neither a key nor a weight.
type AllBy struct {
	Aggregation Aggregation `json:"aggregation"`
	By          []string    `json:"by"`
}

// Apply implements ops.Spec.
func (spec AllBy) Apply(ctx *exec.Context, env ops.Env, inputs ...*table.Table) (*table.Table, error) {
	a := spec.Aggregation
	if len(inputs) != 1 {
		return nil, fault.Input("agg_all_by takes one table")
	}
	if err := a.check(); err != nil {
		return nil, err
	}
	if !a.hasInput() {
		return nil, fault.Input("%s cannot be applied to every column; use agg_by", a.Kind)
	}
	a.Columns = without(inputs[0].Names, spec.By...)
	if strings.HasPrefix(a.Kind, "weighted") {
		a.Columns = without(a.Columns, a.Other)
	}
	by := By{By: spec.By}
	if len(a.Columns) > 0 {
		by.Aggregations = []Aggregation{a}
	}
	return by.Apply(ctx, env, inputs...)
}

func without(names []string, dropped ...string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.ContainsFunc(dropped, func(other string) bool { return strings.TrimSpace(other) == name })
	})
}

// SelectDistinct keeps one row for each distinct result of the formulas, or of all columns.
type SelectDistinct struct {
	Formulas []string `json:"formulas"`
}

// Apply implements ops.Spec.
func (spec SelectDistinct) Apply(ctx *exec.Context, env ops.Env, inputs ...*table.Table) (*table.Table, error) {
	view, err := derive.View{Formulas: spec.Formulas}.Apply(ctx, env, inputs...)
	if err != nil {
		return nil, err
	}
	defer view.Release()
	return ops.Run(ctx, env, By{By: view.Names}, view)
}

// Ends is a number of rows from one end of each group. The result has the keys first, and its rows group by group.
type Ends struct {
	NumRows int      `json:"num_rows"`
	By      []string `json:"by"`
}

type (
	// HeadBy keeps the first rows of each group.
	HeadBy Ends
	// TailBy keeps the last rows of each group.
	TailBy Ends
)

// Apply implements ops.Spec.
func (spec HeadBy) Apply(ctx *exec.Context, env ops.Env, inputs ...*table.Table) (*table.Table, error) {
	return Ends(spec).apply(ctx, env, inputs[0], spec.NumRows)
}

// Apply implements ops.Spec.
func (spec TailBy) Apply(ctx *exec.Context, env ops.Env, inputs ...*table.Table) (*table.Table, error) {
	return Ends(spec).apply(ctx, env, inputs[0], -spec.NumRows)
}

func (e Ends) apply(ctx *exec.Context, env ops.Env, parent *table.Table, limit int) (*table.Table, error) {
	if e.NumRows <= 0 {
		return nil, fault.Input("num_rows must be above 0, and %d is not", e.NumRows)
	}
	spread, before, after := without(parent.Names, e.By...), []ops.Spec{}, []ops.Spec{}
	if len(spread) == 0 { // something must say how often to repeat the keys
		spread = []string{unusedPrefix(parent)}
		before = append(before, derive.UpdateView{Formulas: []string{spread[0] + " = true"}})
		after = append(after, derive.DropColumns{Columns: spread})
	}
	group := By{Aggregations: []Aggregation{{Kind: "group", Columns: spread, Limit: limit}}, By: e.By}
	return ops.Chain(ctx, env, slices.Concat(before, []ops.Spec{group, ungroup.Ungroup{Columns: spread}}, after), parent)
}
