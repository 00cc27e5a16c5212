package booktables

import (
	"maps"
	"slices"
	"testing"

	"deephavengo/engine/enginetest"
	"deephavengo/engine/ops/source"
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
					rejects = append(rejects, enginetest.Row{symbol, r.ID, r.Size, string(r.Reason)})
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
