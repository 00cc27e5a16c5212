package aggregate_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/aggregate"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

func generated[T any](b *testing.B, t *dtype.Type, n int, value func(i int) T) column.Column {
	values := make([]T, n)
	for i := range values {
		values[i] = value(i)
	}
	c, err := column.FromVector(exec.New(nil), vec.Of(t, values))
	if err != nil {
		b.Fatal(err)
	}
	return c
}

// trades is like the table of benchmarks/data.py.
func trades(b *testing.B, n int) *table.Table {
	names := make([]string, n/10)
	for i := range names {
		names[i] = fmt.Sprint("order-", i)
	}
	return table.Flat(n, []string{"Sym", "Sorted", "Name", "Id", "Venue", "Bar", "X", "Y", "Size"}, []column.Column{
		generated(b, dtype.String, n, func(int) string { return names[rand.IntN(1000)] }),
		generated(b, dtype.String, n, func(i int) string { return names[i/(n/1000)] }),
		generated(b, dtype.String, n, func(int) string { return names[rand.IntN(n/10)] }),
		generated(b, dtype.Long, n, func(int) int64 { return rand.Int64N(int64(n/10)) * 1_000_003 }),
		generated(b, dtype.Int, n, func(int) int32 { return rand.Int32N(100) }),
		generated(b, dtype.Instant, n, func(i int) int64 { return int64(i/30_000) * 60e9 }),
		generated(b, dtype.Double, n, func(int) float64 { return 1 + 99*rand.Float64() }),
		generated(b, dtype.Double, n, func(int) float64 { return rand.Float64() }),
		generated(b, dtype.Int, n, func(int) int32 { return [2]int32{rand.Int32N(1000), dtype.NullInt}[rand.IntN(20)/19] }),
	}, table.Describe("trades"))
}

func BenchmarkStatic(b *testing.B) {
	t := trades(b, 10_000_000)
	defer t.Release()
	sum, median := of("sum", "X"), aggregate.Aggregation{Kind: "pct", Columns: []string{"X"}, Percentile: 0.5, Average: true}
	sym := []string{"Sym"}
	for _, c := range []struct {
		name string
		spec aggregate.By
	}{
		{"sum", by(sym, sum)},
		{"total", by(nil, sum)},
		{"sorted", by([]string{"Sorted"}, sum)},
		{"longs", by([]string{"Id"}, sum)},
		{"strings", by([]string{"Name"}, sum)},
		{"five", by([]string{"Sym", "Venue"}, sum, of("avg", "Y"), of("min", "L=X"), of("max", "Size"), of("count", "N"))},
		{"bars", by([]string{"Sym", "Bar"}, of("first", "O=X"), of("max", "H=X"), of("min", "L=X"), of("last", "C=X"))},
		{"median", by(sym, median)},
		{"last", by(sym, of("last", "X"))},
		{"std", by(sym, of("std", "X"))},
		{"distinct", by(sym, of("count_distinct", "Size"))},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				result, err := ops.Run(exec.New(nil), ops.Env{}, c.spec, t)
				if err != nil {
					b.Fatal(err)
				}
				result.Release()
			}
		})
	}
}
