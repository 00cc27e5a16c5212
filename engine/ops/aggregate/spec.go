// Package aggregate reduces each group of rows to one row. All aggregations of a call share one pass over the rows
// and one key table, and keep their state in flat arrays indexed by the group's slot.
package aggregate

import (
	"fmt"
	"slices"
	"strings"

	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/table"
)

// Aggregation is one function of Python's agg module with its arguments.
type Aggregation struct {
	Kind string `json:"kind"`
	// Columns are `Result = Input` pairs. For a kind without an input, such as count, it is the result's name.
	Columns []string `json:"columns,omitempty"`
	// Other is the weight of weighted_avg and weighted_sum, and the order of sorted_first and sorted_last.
	Other string `json:"other,omitempty"`
	// Nulls makes null and NaN count as values in count_distinct, distinct and unique, and null in custom.
	Nulls bool `json:"nulls,omitempty"`
	// Sentinel is a constant formula for what unique gives to a group with several values.
	Sentinel string `json:"sentinel,omitempty"`
	// Percentile and Average are the arguments of pct.
	Percentile float64 `json:"percentile,omitempty"`
	Average    bool    `json:"average,omitempty"`
	// Limit makes group keep only that many of the first rows, or if negative of the last.
	Limit int `json:"limit,omitempty"`
	// Filters are the conditions of count_where.
	Filters []bind.Filter `json:"filters,omitempty"`
	// Formula is `Result = expression`, or with Parameter an expression in which that stands for each input.
	Formula   string `json:"formula,omitempty"`
	Parameter string `json:"parameter,omitempty"`
	// DropKeys leaves the key columns out of the tables of partition, which package parts computes.
	DropKeys bool `json:"drop_keys,omitempty"`
	// Reaggregating makes a rollup compute a formula from the results of the level below.
	Reaggregating bool `json:"reaggregating,omitempty"`
	Functions

	// native, if set, makes the reducer of a custom aggregation that is written in Go.
	native func(in input) (reducer, error)
}

func (a Aggregation) String() string {
	arguments := slices.DeleteFunc(append([]string{a.Other, a.Formula}, append(slices.Clone(a.Columns), bind.Join(a.Filters))...), func(text string) bool { return text == "" })
	return fmt.Sprintf("%s(%s)", a.Kind, strings.Join(arguments, ", "))
}

// By is agg_by. A second input, if any, has the initial groups.
type By struct {
	Aggregations  []Aggregation `json:"aggregations"`
	By            []string      `json:"by"`
	PreserveEmpty bool          `json:"preserve_empty"`
}

// Apply implements ops.Spec.
func (spec By) Apply(ctx *exec.Context, env ops.Env, inputs ...*table.Table) (*table.Table, error) {
	if len(inputs) != 1 && len(inputs) != 2 {
		return nil, fault.Input("an aggregation takes one table, and perhaps another of initial groups")
	}
	r, err := newRequest(env, spec, inputs...)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(spec.Aggregations, func(a Aggregation) bool { return a.Kind == "formula" }) {
		return r.runWithFormulas(ctx)
	}
	return r.run(ctx)
}

// request is an aggregation whose keys have been found in its parent.
type request struct {
	env           ops.Env
	parent        *table.Table
	aggregations  []Aggregation
	preserveEmpty bool
	plan          *table.Plan

	keyNames   []string
	keyColumns []column.Column
	keySet     table.ColumnSet
	// initial, if set, has the groups that come first. It is borrowed until the result is made.
	initial     *table.Table
	initialKeys []column.Column
}

func newRequest(env ops.Env, spec By, inputs ...*table.Table) (*request, error) {
	r := &request{env: env, parent: inputs[0], aggregations: spec.Aggregations, preserveEmpty: spec.PreserveEmpty}
	var described []string
	for _, a := range spec.Aggregations {
		if err := a.check(); err != nil {
			return nil, err
		}
		described = append(described, a.String())
	}
	for _, name := range spec.By {
		if name = strings.TrimSpace(name); !slices.Contains(r.keyNames, name) {
			r.keyNames = append(r.keyNames, name)
		}
	}
	r.plan = table.Describe("agg_by", append(described, "by ["+strings.Join(r.keyNames, ", ")+"]")...)
	positions, err := r.parent.Find(r.keyNames...)
	if err != nil {
		return nil, err
	}
	r.keyColumns, r.keySet = r.parent.At(positions), table.ColumnsAt(positions...)
	if len(inputs) > 1 {
		return r, r.startFrom(inputs[1])
	}
	return r, nil
}

func (r *request) startFrom(initial *table.Table) error {
	if len(r.keyNames) == 0 {
		return fault.Input("initial_groups needs key columns in by")
	}
	positions, err := initial.Find(r.keyNames...)
	if err != nil {
		return fault.Input("in initial_groups, %w", err)
	}
	r.initial, r.initialKeys = initial, initial.At(positions)
	for i, c := range r.initialKeys {
		if want := r.keyColumns[i].Type(); c.Type() != want {
			return fault.Input("the key %s is %s, but %s in initial_groups", r.keyNames[i], want, c.Type())
		}
	}
	return nil
}

// retracts reports whether rows may have to be taken back. Those of a blink table count for ever.
func (r *request) retracts() bool { return !r.parent.AddOnly && !r.parent.Blink }

// appends reports whether rows only ever come after all earlier ones.
func (r *request) appends() bool { return r.parent.AppendOnly || r.parent.Blink }

func (r *request) run(ctx *exec.Context) (*table.Table, error) {
	g, err := newGroups(ctx, r)
	if err != nil {
		return nil, err
	}
	if err = table.CheckNames(g.names()...); err == nil {
		err = g.load(ctx)
	}
	r.initial, r.initialKeys = nil, nil
	if err == nil && r.parent.Live() {
		return newLive(ctx, g)
	}
	defer g.free()
	if err != nil {
		return nil, err
	}
	return g.static(ctx)
}
