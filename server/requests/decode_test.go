package requests

import (
	"context"
	"errors"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/graph"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/source"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
	"deephavengo/server/wire"
)

// FuzzOperation applies whatever decodes to a small table.
func FuzzOperation(f *testing.F) {
	x, reach := &wire.Operand{Column: &wire.Named{Name: "X"}}, &wire.Reach{Ticks: &wire.Ticks{Ticks: 2}}
	sum := &wire.Aggregation{Columns: &wire.Statistics{Statistic: &wire.Statistic{Sum: &wire.Nothing{}}, Pairs: []string{"Y=X"}}}
	step := &wire.Step{Columns: &wire.StepColumns{Kind: &wire.StepKind{RollingSum: &wire.Window{Reverse: reach}}}}
	for _, seed := range []*wire.Operation{
		{}, {Merge: &wire.Merge{}}, {MultiJoin: &wire.MultiJoin{}}, {Aj: &wire.AsOf{Stamp: "X"}}, {RangeJoin: &wire.RangeJoin{}},
		{Update: &wire.Texts{Texts: []string{"Y = X + 1"}}}, {Sort: &wire.Sort{Keys: []*wire.SortKey{{Column: "X", Absolute: true, Direction: 1}}}},
		{Filter: &wire.Filter{Conditions: []*wire.Condition{{Compare: &wire.Comparison{Left: x, Right: &wire.Operand{Literal: &wire.Literal{Long: new(int64(2))}}}}}}},
		{Aggregate: &wire.Aggregate{Aggregations: []*wire.Aggregation{sum}, By: []string{"X"}}}, {UpdateBy: &wire.UpdateBy{Steps: []*wire.Step{step}}},
		{ComboAggregate: &wire.Combo{Parts: []*wire.ComboPart{{Kind: 9}}}}, {HeadBy: &wire.Ends{Rows: 1, By: []string{"X"}}},
	} {
		encoded, _ := proto.Marshal(seed)
		f.Add(encoded)
	}
	env := ops.Env{Graph: graph.New()}
	env.Graph.SetManual(true)
	mem.SetLimit(256 << 20)
	small, _ := source.New(exec.New(nil), []string{"X"}, vec.Of(dtype.Long, []int64{3, -1, 3}))
	f.Fuzz(func(t *testing.T, data []byte) {
		var request wire.Operation
		if proto.Unmarshal(data, &request) != nil {
			return
		}
		o, err := Decode(&request)
		if err == nil && len(o.Specs) > 0 {
			inputs := make([]*table.Table, len(o.Sources))
			mem.Fill(inputs, small)
			limit, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			var result *table.Table
			env.Scope = Scope{Literals: o.Literals}
			if result, err = ops.Chain(exec.From(limit), env, o.Specs, inputs...); err == nil {
				result.Release()
			}
		}
		if errors.Is(err, fault.ErrBug) {
			t.Fatal(err)
		}
	})
}
