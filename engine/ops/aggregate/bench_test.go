package aggregate_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/graph"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/aggregate"
	"deephavengo/engine/rowset"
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

// BenchmarkTick times a cycle in which rows arrive on a history of them and, unless it only appends, as many leave.
func BenchmarkTick(b *testing.B) {
	const rows = 12_000_000
	all := trades(b, rows)
	defer all.Release()
	sym := []string{"Sym"}
	three := []ops.Spec{by(sym, of("sum", "X"), of("avg", "Y"), of("count", "N"))}
	chain := []ops.Spec{by([]string{"Id"}, of("last", "Sym", "X")), by(sym, of("sum", "X"))}
	ranked := []ops.Spec{by(sym, of("max", "X"), of("last", "Y"), aggregate.Aggregation{Kind: "pct", Columns: []string{"M=X"}, Percentile: 0.5})}
	for _, c := range []struct {
		name          string
		specs         []ops.Spec
		history, tick int
		appends       bool
	}{
		{"three", three, 100_000, 100_000, true}, {"three", three, 2_000_000, 1000, true},
		{"chain", chain, 2_000_000, 100_000, true}, {"chain", chain, 2_000_000, 1000, true},
		{"three", three, 100_000, 1, false}, {"three", three, 10_000_000, 1, false},
		{"ranked", ranked, 100_000, 1, false}, {"ranked", ranked, 10_000_000, 1, false},
	} {
		b.Run(fmt.Sprintf("%s/%d on %d", c.name, c.tick, c.history), func(b *testing.B) {
			ctx, env, window := exec.New(nil), ops.Env{Graph: graph.New()}, new(rowset.Live)
			env.Graph.SetManual(true)
			window.Insert(rowset.Run(0, c.history))
			shape, next := all.Share(), int64(c.history)
			shape.Rows, shape.Traits = window, table.Traits{AddOnly: c.appends, AppendOnly: c.appends}
			source := table.Source(env.Graph, shape, table.Describe("window"), table.Operator{Update: func(*exec.Context) (d table.Delta, err error) {
				if d.Added = rowset.Run(next, min(c.tick, rows-int(next))); !c.appends {
					d.Removed = rowset.Run(window.At(0), d.Added.Len())
				}
				window.Insert(d.Added)
				window.Remove(d.Removed)
				next += int64(d.Added.Len())
				return d, nil
			}})
			defer source.Release()
			started := time.Now()
			result, err := ops.Chain(ctx, env, c.specs, source)
			if err != nil {
				b.Fatal(err)
			}
			defer result.Release()
			loading, ticks := time.Since(started), min((rows-c.history)/c.tick, 200_000)
			started = time.Now()
			for range ticks {
				source.Node().Wake()
				if err := env.Graph.Step(ctx); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(time.Since(started))/float64(ticks), "ns/op")
			b.ReportMetric(float64(loading.Milliseconds()), "load-ms")
		})
	}
}
