package native_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"

	"deephavengo/engine/exec"
	"deephavengo/engine/native"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/aggregate"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/ops/derive"
	"deephavengo/engine/ops/filter"
)

// BenchmarkGoAPI times what only Go callers have, columns from slices and closures, beside the same built-in work.
func BenchmarkGoAPI(b *testing.B) {
	ctx := exec.From(context.Background())
	env := ops.Env{Scope: native.Scope{"fee": native.Func1(func(x float64) float64 { return x*0.02 + 1 }, native.Pure)}}
	queries := []struct {
		name  string
		specs []ops.Spec
	}{
		{"formula", []ops.Spec{derive.Update{Formulas: []string{"Y = X * 0.02 + 1"}}}},
		{"closure", []ops.Spec{derive.Update{Formulas: []string{"Y = fee(X)"}}}},
		{"filter and sum", []ops.Spec{
			filter.Where{Filters: bind.Filters("X > 0.5")},
			aggregate.By{Aggregations: []aggregate.Aggregation{{Kind: "sum", Columns: []string{"X"}}}, By: []string{"K"}},
		}},
	}
	for _, rows := range []int{1e3, 1e5, 1e7} {
		keys, values := make([]int32, rows), make([]float64, rows)
		for i := range keys {
			keys[i], values[i] = rand.Int32N(100), rand.Float64()
		}
		b.Run(fmt.Sprint("from slices/", rows), func(b *testing.B) {
			for b.Loop() {
				must(native.NewTable(ctx, native.Col("K", keys...), native.Col("X", values...))).Release()
			}
		})
		t := must(native.NewTable(ctx, native.Col("K", keys...), native.Col("X", values...)))
		for _, query := range queries {
			b.Run(fmt.Sprint(query.name, "/", rows), func(b *testing.B) {
				for b.Loop() {
					must(ops.Chain(ctx, env, query.specs, t)).Release()
				}
			})
		}
		t.Release()
	}
}
