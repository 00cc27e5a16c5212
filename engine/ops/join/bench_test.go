package join_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/graph"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/aggregate"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/ops/derive"
	"deephavengo/engine/ops/filter"
	"deephavengo/engine/ops/join"
	"deephavengo/engine/ops/source"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

func must(b *testing.B, err error) {
	if err != nil {
		b.Fatal(err)
	}
}

// longs returns the rows from first on of a table with a sparse K, an ascending T and the row's number V.
func longs(b *testing.B, first, n, step int, key func(row int) int) *table.Table {
	var columns []column.Column
	for _, value := range []func(int) int{func(i int) int { return key(i) * 1_000_003 }, func(i int) int { return i * step }, func(i int) int { return i }} {
		values := make([]int64, n)
		for i := range values {
			values[i] = int64(value(first + i))
		}
		c, err := column.FromVector(exec.New(nil), vec.Of(dtype.Long, values))
		must(b, err)
		columns = append(columns, c)
	}
	t := table.Flat(n, []string{"K", "T", "V"}, columns, table.Describe("longs"))
	b.Cleanup(t.Release)
	return t
}

func on(on ...string) join.Columns { return join.Columns{On: on, Joins: []string{"W = V"}} }

func BenchmarkStatic(b *testing.B) {
	const rows = 10_000_000
	for _, c := range []struct {
		name            string
		spec            ops.Spec
		keys, rightRows int
	}{
		{"natural to 1k", join.Natural{Columns: on("K")}, 1000, 1000},
		{"natural to 1M", join.Natural{Columns: on("K")}, rows / 10, rows / 10},
		{"as-of", join.AsOf{Columns: on("K", "T")}, 1000, rows / 5},
		{"cross", join.Cross{Columns: on("K")}, rows / 10, rows / 10},
		{"cross with duplicates", join.Cross{Columns: on("K")}, rows / 10, rows / 5},
	} {
		b.Run(c.name, func(b *testing.B) {
			left := longs(b, 0, rows, 1, func(int) int { return rand.IntN(c.keys) })
			right := longs(b, 0, c.rightRows, rows/c.rightRows, func(row int) int { return row % c.keys })
			for b.Loop() {
				result, err := ops.Chain(exec.New(nil), ops.Env{}, []ops.Spec{c.spec, derive.Select{Formulas: []string{"W"}}}, left, right)
				must(b, err)
				result.Release()
			}
		})
	}
}

// BenchmarkTick adds rows to an input table that is joined to a fifth of itself. Each key has ten rows at first.
func BenchmarkTick(b *testing.B) {
	for name, spec := range map[string]ops.Spec{
		"natural": join.Natural{Columns: on("K"), Type: join.Last}, "as-of": join.AsOf{Columns: on("K", "T")},
		"in": join.WhereIn{Cols: []string{"K"}}, "outer": join.Cross{Columns: on("V"), KeepLeft: true},
		"multi": join.Multi{Inputs: []join.Columns{{On: []string{"V"}}, on("V")}},
		"range": join.Range{On: []string{"K", "<- T <= T <= T"}, Aggregations: []aggregate.Aggregation{{Kind: "group", Columns: []string{"V"}}}},
	} {
		for _, history := range []int{100_000, 10_000_000} {
			b.Run(fmt.Sprintf("%s/one row on %d", name, history), func(b *testing.B) { tick(b, spec, history, history/10, 1) })
		}
		if name == "as-of" {
			b.Run(name+"/100k rows by 1k keys", func(b *testing.B) { tick(b, spec, 100_000, 1000, 100_000) })
		}
	}
}

func tick(b *testing.B, spec ops.Spec, history, keys, rows int) {
	ctx, env, key := exec.New(nil), ops.Env{Graph: graph.New()}, func(int) int { return rand.IntN(keys) }
	env.Graph.SetManual(true)
	b.Cleanup(func() { must(b, env.Graph.Stop(ctx)) })
	input, err := source.NewInputFrom(ctx, env.Graph, longs(b, 0, history, 1, key), nil)
	must(b, err)
	defer input.Table.Release()
	fifth, err := ops.Run(ctx, env, filter.Where{Filters: []bind.Filter{{Text: "V % 5 == 0"}}}, input.Table)
	must(b, err)
	defer fifth.Release()
	result, err := ops.Run(ctx, env, spec, input.Table, fifth)
	must(b, err)
	defer result.Release()
	for next := history; b.Loop(); next += rows {
		b.StopTimer()
		added := longs(b, next, rows, 1, key)
		b.StartTimer()
		must(b, input.Add(ctx, added))
		must(b, env.Graph.Step(ctx))
		must(b, result.Node().Err())
	}
}
