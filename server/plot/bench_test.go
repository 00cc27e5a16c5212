package plot

import (
	"testing"
	"time"

	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/graph"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/derive"
	"deephavengo/engine/ops/source"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
	"deephavengo/server/plot/reduce"
)

func must(b *testing.B, err error) {
	if err != nil {
		b.Fatal(err)
	}
}

// BenchmarkReduce is the first frame of ten million rows, which is also the cost of a zoom.
func BenchmarkReduce(b *testing.B) {
	ctx, env := exec.New(nil), ops.Env{Graph: graph.New()}
	columns := derive.Update{Formulas: []string{"T = epochNanosToInstant(ii * 2000000)", "X = randomGaussian(0, 1)", "Y = sin(ii / 1e6) + random()", "Sym = `S` + randomInt(0, 8)"}}
	empty, err := source.Empty{Size: 10_000_000}.Apply(ctx, env)
	must(b, err)
	defer empty.Release()
	t, err := columns.Apply(ctx, env, empty)
	must(b, err)
	defer t.Release()
	for _, trace := range []Trace{
		{Kind: Line, Columns: []string{"T", "Y"}},
		{Kind: Line, Columns: []string{"T", "Y"}, By: []string{"Sym"}},
		{Kind: Scatter, Columns: []string{"X", "Y"}},
		{Kind: Histogram, Columns: []string{"X"}},
		{Kind: OHLC, Columns: []string{"T", "Y", "Y", "Y", "Y"}},
	} {
		b.Run(string(trace.Kind)+map[int]string{1: " by 8 keys"}[len(trace.By)], func(b *testing.B) {
			for b.Loop() {
				f := newFollower(trace, t, func() {})
				f.look(viewport{View: reduce.View{Width: 1280, Height: 640}})
				must(b, f.catchUp(ctx))
				f.frame(0, nil)
				f.close()
			}
		})
	}
}

// BenchmarkPlot ticks 1,000 rows at a time without rest. Stretches with and without a plot alternate, so that both meet
// the same noise. The keyed table's 100,000 rows are modified, so each frame reads them all.
func BenchmarkPlot(b *testing.B) {
	b.Run("appended", func(b *testing.B) { benchmarkPlot(b, nil) })
	b.Run("keyed", func(b *testing.B) { benchmarkPlot(b, []string{"Id"}) })
}

func benchmarkPlot(b *testing.B, key []string) {
	const stretch = 300 * time.Millisecond
	ctx, g, names := exec.New(nil), graph.New(), []string{"Id", "Y"}
	defer func() { must(b, g.Stop(ctx)) }()
	ids, ys := make([]int64, 1000), make([]int64, 1000)
	ticksOf := func(plotted bool) (ticks float64) {
		input, err := source.NewInput(ctx, g, names, []*dtype.Type{dtype.Long, dtype.Long}, key)
		must(b, err)
		defer input.Table.Release()
		t, err := derive.Update{Formulas: []string{"Px = sqrt(Y)", "Big = Y > 500", "Sym = `S` + Id % 500"}}.Apply(ctx, ops.Env{Graph: g}, input.Table)
		must(b, err)
		defer t.Release()
		if plotted {
			s := Open(&Figure{Traces: []Trace{{Kind: Line, Columns: []string{"Id", "Px"}}}, Tables: []*table.Table{t}}, func([]byte) error { return nil })
			defer s.Close()
			s.Receive([]byte(`{"type": "open", "frames": 999}`))
			s.Receive([]byte(`{"type": "look", "views": [{"width": 1280}]}`))
		}
		for start, n := time.Now(), int64(0); time.Since(start) < stretch; ticks++ {
			for i := range ids {
				if ids[i], ys[i], n = n, n*n%1_000_003, n+1; key != nil {
					ids[i] %= 100_000
				}
			}
			rows, err := source.New(ctx, names, vec.Of(dtype.Long, ids), vec.Of(dtype.Long, ys))
			must(b, err)
			must(b, input.Add(ctx, rows))
			rows.Release()
			must(b, g.Flush(ctx))
		}
		return ticks
	}
	var alone, plotted float64
	ticksOf(false)
	for b.Loop() {
		alone, plotted = alone+ticksOf(false), plotted+ticksOf(true)
	}
	b.ReportMetric(100*(alone/plotted-1), "%slower")
	b.ReportMetric(alone/float64(b.N)/stretch.Seconds(), "ticks/s")
	b.ReportMetric(0, "ns/op")
}
