package join_test

import (
	"math/rand/v2"
	"testing"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/derive"
	"deephavengo/engine/ops/join"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// longs returns a table with a sparse K, an ascending T and a V.
func longs(b *testing.B, n, step int, key func(row int) int) *table.Table {
	var columns []column.Column
	for _, value := range []func(int) int{func(i int) int { return key(i) * 1_000_003 }, func(i int) int { return i * step }, func(i int) int { return i }} {
		values := make([]int64, n)
		for i := range values {
			values[i] = int64(value(i))
		}
		c, err := column.FromVector(exec.New(nil), vec.Of(dtype.Long, values))
		if err != nil {
			b.Fatal(err)
		}
		columns = append(columns, c)
	}
	t := table.Flat(n, []string{"K", "T", "V"}, columns, table.Describe("longs"))
	b.Cleanup(t.Release)
	return t
}

func BenchmarkStatic(b *testing.B) {
	const rows = 10_000_000
	on := func(on ...string) join.Columns { return join.Columns{On: on, Joins: []string{"W = V"}} }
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
			left := longs(b, rows, 1, func(int) int { return rand.IntN(c.keys) })
			right := longs(b, c.rightRows, rows/c.rightRows, func(row int) int { return row % c.keys })
			for b.Loop() {
				result, err := ops.Chain(exec.New(nil), ops.Env{}, []ops.Spec{c.spec, derive.Select{Formulas: []string{"W"}}}, left, right)
				if err != nil {
					b.Fatal(err)
				}
				result.Release()
			}
		})
	}
}
