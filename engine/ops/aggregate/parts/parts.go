// Package parts adds the aggregation "partition", which gives each group's rows as a table.
package parts

import (
	"slices"

	"deephavengo/engine/exec"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/aggregate"
	"deephavengo/engine/ops/derive"
	"deephavengo/engine/ops/join"
	"deephavengo/engine/ops/partition"
	"deephavengo/engine/ops/source"
	"deephavengo/engine/table"
)

const joined = "__PARTITION__"

// By is aggregate.By with the kind "partition" besides. A count holds the place of each, until its tables are joined in.
type By aggregate.By

func isPartition(a aggregate.Aggregation) bool { return a.Kind == "partition" }

// Apply implements ops.Spec.
func (spec By) Apply(ctx *exec.Context, env ops.Env, inputs ...*table.Table) (*table.Table, error) {
	counted := aggregate.By(spec)
	counted.Aggregations = slices.Clone(spec.Aggregations)
	for i, a := range spec.Aggregations {
		if isPartition(a) {
			counted.Aggregations[i] = aggregate.Aggregation{Kind: "count", Columns: a.Columns}
		}
	}
	result, err := counted.Apply(ctx, env, inputs...)
	for _, a := range spec.Aggregations {
		if err == nil && isPartition(a) {
			before := result
			result, err = spec.joinIn(ctx, env, before, a, inputs)
			before.Release()
		}
	}
	return result, err
}

func (spec By) joinIn(ctx *exec.Context, env ops.Env, groups *table.Table, a aggregate.Aggregation, inputs []*table.Table) (*table.Table, error) {
	if len(inputs) == 1 && spec.PreserveEmpty && len(spec.By) == 0 {
		oneGroup, err := source.Empty{Size: 1}.Apply(ctx, env)
		if err != nil {
			return nil, err
		}
		defer oneGroup.Release()
		inputs = []*table.Table{inputs[0], oneGroup}
	}
	split := partition.By{By: spec.By, Column: joined, DropKeys: a.DropKeys, DropEmpty: !spec.PreserveEmpty && !inputs[0].Blink}
	tables, err := ops.Run(ctx, env, split, inputs...)
	if err != nil {
		return nil, err
	}
	defer tables.Release()
	return ops.Chain(ctx, env, []ops.Spec{
		join.Natural{Columns: join.Columns{On: spec.By}},
		derive.UpdateView{Formulas: []string{a.Columns[0] + " = " + joined}},
		derive.DropColumns{Columns: []string{joined}},
	}, groups, tables)
}
