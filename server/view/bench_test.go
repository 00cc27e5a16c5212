package view

import (
	"testing"
	"time"

	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/graph"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/derive"
	"deephavengo/engine/ops/ordering"
	"deephavengo/engine/ops/source"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
	"deephavengo/server/feed"
)

// BenchmarkView ticks 1,000 rows at a time through a keyed table of 100,000 rows, without rest. Stretches with and
// without a view of 100 rows and 8 columns alternate, so that both meet the same noise.
func BenchmarkView(b *testing.B) {
	columns := derive.Update{Formulas: []string{"Px = Y / 7", "Sym = `S` + Id % 500", "T = epochNanosToInstant(Y)", "Big = Y > 500", "Q = Y % 100", "R = sqrt(Y)"}}
	b.Run("keyed", func(b *testing.B) { benchmarkView(b, columns) })
	b.Run("sorted", func(b *testing.B) { benchmarkView(b, columns, ordering.Sort{By: []string{"Y"}}) })
}

func benchmarkView(b *testing.B, specs ...ops.Spec) {
	const stretch = 200 * time.Millisecond
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	ctx, g, names := exec.New(nil), graph.New(), []string{"Id", "Y"}
	defer func() { must(g.Stop(ctx)) }()
	input, err := source.NewInput(ctx, g, names, []*dtype.Type{dtype.Long, dtype.Long}, names[:1])
	must(err)
	defer input.Table.Release()
	shown, err := ops.Chain(ctx, ops.Env{Graph: g}, specs, input.Table)
	must(err)
	defer shown.Release()

	ids, ys, n := make([]int64, 1000), make([]int64, 1000), int64(0)
	tickFor := func(length time.Duration) (ticks float64) {
		for start := time.Now(); time.Since(start) < length; ticks++ {
			for i := range ids {
				ids[i], ys[i], n = n*7919%100_000, n*n%1_000_003, n+1
			}
			rows, err := source.New(ctx, names, vec.Of(dtype.Long, ids), vec.Of(dtype.Long, ys))
			must(err)
			must(input.Add(ctx, rows))
			rows.Release()
			must(g.Flush(ctx))
		}
		return ticks
	}
	tickFor(stretch)
	var alone, viewed float64
	for b.Loop() {
		alone += tickFor(stretch)
		s := openEagerly(g, shown)
		viewed += tickFor(stretch)
		s.Close()
	}
	b.ReportMetric(100*(alone/viewed-1), "%slower")
	b.ReportMetric(alone/float64(b.N)/stretch.Seconds(), "ticks/s")
	b.ReportMetric(0, "ns/op")
}

// openEagerly returns a view that takes every frame, once it has had its first.
func openEagerly(g *graph.Graph, t *table.Table) Session {
	sent := make(chan struct{}, 1000)
	s := Open(g, feed.NewHub(1, 0), t, func([]byte) error { sent <- struct{}{}; return nil })
	s.Receive([]byte(`{"type":"view","until":999,"count":100,"columns":["Id","Y","Px","Sym","T","Big","Q","R"]}`))
	<-sent // the schema
	<-sent
	return s
}
