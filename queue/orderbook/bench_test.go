package orderbook

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
)

const benchSymbols, benchOrders, benchBatch = 1000, 4 << 20, 64 << 10

// benchFlow is orders for Zipf symbols, with the number of each order's symbol. Six in ten are limit orders within 50
// ticks, of which a fifth cross; the rest cancel or amend one of the symbol's last 200, or trade at once.
var benchFlow = sync.OnceValues(func() ([]Item, []uint16) {
	random := rand.New(rand.NewPCG(1, 2))
	zipf := rand.NewZipf(random, 1.1, 1, benchSymbols-1)
	var names [benchSymbols]string
	var placed [benchSymbols][]int64
	for i := range names {
		names[i] = fmt.Sprint("S", i)
	}
	items, symbols := make([]Item, benchOrders), make([]uint16, benchOrders)
	for i := range items {
		symbol := zipf.Uint64()
		o := Order{Side: Side(1 + random.IntN(2)), Size: 1 + random.Int64N(100)}
		o.Kind = []Kind{Limit, Limit, Limit, Limit, Limit, Limit, Cancel, Cancel, Amend, ImmediateOrCancel}[random.IntN(10)]
		o.Price = 10_000 + rank(o.Side, 10-random.Int64N(50))
		if ids := placed[symbol]; o.Kind < Cancel || ids == nil {
			o.ID, placed[symbol] = int64(i), append(ids, int64(i))
		} else {
			o.ID = ids[len(ids)-1-random.IntN(min(len(ids), 200))]
		}
		items[i], symbols[i] = Item{Key: names[symbol], Event: o}, uint16(symbol)
	}
	return items, symbols
})

func benchmarkFlow(b *testing.B, run func(items []Item, symbols []uint16) (fills int)) {
	items, symbols := benchFlow()
	fills := 0
	for b.Loop() {
		fills += run(items, symbols)
	}
	b.ReportMetric(float64(b.N*len(items))/b.Elapsed().Seconds(), "orders/s")
	b.ReportMetric(float64(fills)/b.Elapsed().Seconds(), "trades/s")
}

// BenchmarkBare is the baseline: one thread and no queue, with the books in an array.
func BenchmarkBare(b *testing.B) {
	benchmarkFlow(b, func(items []Item, symbols []uint16) (fills int) {
		var books [benchSymbols]Book
		var report Report
		for i := range items {
			books[symbols[i]].Apply(&items[i].Event, &report)
			fills += len(report.Fills)
			report.Reset()
		}
		return fills
	})
}

func benchmarkEngine(b *testing.B, path func() string) {
	benchmarkFlow(b, func(items []Item, _ []uint16) (fills int) {
		e, err := Open(b.Context(), Options{Path: path()})
		check(b, err)
		for batch := range slices.Chunk(items, benchBatch) {
			outcomes, err := e.Match(b.Context(), batch)
			check(b, err)
			for _, o := range outcomes {
				fills += len(o.Fills)
			}
		}
		b.StopTimer()
		check(b, e.Close())
		b.StartTimer()
		return fills
	})
}

func BenchmarkInMemory(b *testing.B) { benchmarkEngine(b, func() string { return "" }) }
func BenchmarkDurable(b *testing.B)  { benchmarkEngine(b, b.TempDir) }
