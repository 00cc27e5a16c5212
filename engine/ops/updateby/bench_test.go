package updateby

import (
	"math/rand/v2"
	"testing"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/ops"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

func BenchmarkStatic(b *testing.B) {
	const n, minute = 10_000_000, 60e9
	times, keys, values := make([]int64, n), make([]int32, n), make([]float64, n)
	for i := range n {
		times[i], keys[i], values[i] = int64(i)*2e6, rand.Int32N(1000), rand.Float64()
	}
	ctx, columns := exec.New(nil), []column.Column{}
	for _, v := range []vec.Vector{vec.Of(dtype.Instant, times), vec.Of(dtype.Int, keys), vec.Of(dtype.Double, values)} {
		c, err := column.FromVector(ctx, v)
		if err != nil {
			b.Fatal(err)
		}
		columns = append(columns, c)
	}
	t := table.Flat(n, []string{"Time", "Key", "X"}, columns, table.Describe("ticks"))
	defer t.Release()
	for _, op := range []Operation{
		{Kind: "cum_sum"},
		{Kind: "ema", Decay: 20},
		{Kind: "ems", Decay: minute, Time: "Time"},
		{Kind: "rolling_sum", Rev: 3},
		{Kind: "rolling_std", Rev: 100},
		{Kind: "rolling_avg", Rev: minute, Time: "Time"},
	} {
		op.Cols = []string{"R = X"}
		b.Run(op.Kind, func(b *testing.B) {
			for b.Loop() {
				result, err := UpdateBy{[]Operation{op}, []string{"Key"}}.Apply(ctx, ops.Env{}, t)
				if err != nil {
					b.Fatal(err)
				}
				result.Release()
			}
		})
	}
}
