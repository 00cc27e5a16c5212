package booktables

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"deephavengo/engine/dtype"
	"deephavengo/engine/enginetest"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops/source"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
	"deephavengo/queue/orderbook"
)

func TestTablesFollowTheBooks(t *testing.T) {
	enginetest.Run(t, 6, func(w *enginetest.World) {
		input, err := source.NewInput(w.Ctx, w.Env.Graph, orderNames, orderTypes, nil)
		w.Must(err)
		w.Keep(input.Table, nil)
		books := map[string]*orderbook.Book{"A": {}, "B": {}}
		var fills, rejects []enginetest.Row
		add := func() {
			rows := make([]enginetest.Row, w.Rand.IntN(80))
			for i := range rows {
				o := orderbook.Order{
					ID: w.Rand.Int64N(60), Price: w.Rand.Int64N(9), Size: w.Rand.Int64N(9),
					Kind: orderbook.Kind(max(1, w.Rand.IntN(10)-4)), Side: orderbook.Side(1 + w.Rand.IntN(2)),
				}
				symbol := enginetest.Pick(w, "A", "B")
				rows[i] = enginetest.Row{symbol, sideNames[o.Side], kindNames[o.Kind], o.ID, o.Price, o.Size}
				var report orderbook.Report
				books[symbol].Apply(&o, &report)
				for _, f := range report.Fills {
					fills = append(fills, enginetest.Row{symbol, f.Number, sideNames[f.Side], f.Price, f.Size, f.Taker, f.Maker})
				}
				for _, r := range report.Rejects {
					rejects = append(rejects, enginetest.Row{symbol, r.ID, r.Size, r.Reason.String()})
				}
			}
			w.Must(input.Add(w.Ctx, w.Table(orderNames, orderTypes, rows...)))
		}
		add()
		w.Step(1)
		tables, err := New(w.Ctx, input.Table, orderbook.Options{})
		w.Must(err)
		w.Shadow(w.Keep(tables.Fills, nil))
		w.Shadow(w.Keep(tables.Depth, nil))
		w.Shadow(w.Keep(tables.Rejects, nil))
		w.AfterEachStep(func() {
			with := func(f enginetest.Frame, rows []enginetest.Row) enginetest.Frame { f.Rows = rows; return f }
			var levels []enginetest.Row
			for _, symbol := range slices.Sorted(maps.Keys(books)) {
				for _, l := range books[symbol].Depth() {
					levels = append(levels, enginetest.Row{symbol, sideNames[l.Side], l.Price, l.Size, int64(l.Orders)})
				}
			}
			gotFills, gotDepth, gotRejects := w.Read(tables.Fills), w.Read(tables.Depth), w.Read(tables.Rejects)
			w.Equal("fills", tables.Fills, gotFills, with(gotFills, fills))
			w.Equal("rejects", tables.Rejects, gotRejects, with(gotRejects, rejects))
			w.Equal("depth", tables.Depth, gotDepth.Canonical(), with(gotDepth, levels).Canonical())
		})
		for range 20 {
			add()
			w.Step(1)
		}
	})
}

// BenchmarkTables matches a static table of orders for 1,000 symbols.
func BenchmarkTables(b *testing.B) {
	const n = 2 << 20
	ctx, random := exec.New(nil), rand.New(rand.NewPCG(1, 2))
	symbols, sides, ids, prices, sizes := make([]string, n), make([]string, n), make([]int64, n), make([]int64, n), make([]int64, n)
	zipf := rand.NewZipf(random, 1.1, 1, 999)
	for i := range n {
		side := random.IntN(2)
		symbols[i], sides[i] = fmt.Sprint("S", zipf.Uint64()), sideNames[1+side]
		ids[i], prices[i], sizes[i] = int64(i), int64(30*side+random.IntN(50)), 1+random.Int64N(100)
	}
	orders, err := source.New(ctx, orderNames, vec.Of(dtype.String, symbols), vec.Of(dtype.String, sides),
		vec.Of(dtype.String, slices.Repeat([]string{"LIMIT"}, n)), vec.Of(dtype.Long, ids), vec.Of(dtype.Long, prices), vec.Of(dtype.Long, sizes))
	if err != nil {
		b.Fatal(err)
	}
	defer orders.Release()
	for b.Loop() {
		tables, err := New(ctx, orders, orderbook.Options{})
		if err != nil {
			b.Fatal(err)
		}
		mem.ReleaseAll([]*table.Table{tables.Fills, tables.Depth, tables.Rejects})
	}
	b.ReportMetric(float64(b.N*n)/b.Elapsed().Seconds(), "orders/s")
}
