package queue_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"
)

const (
	benchKeys  = 100_000
	benchBatch = 1024
)

var zipfKeys = flag.Int("keys", 10_000, "how many keys the benchmarks draw from, 100,000 at most")

// flow is a sequence of keys, which follow Zipf's law: of 10,000 the hottest gets 15% of the events.
type flow [1 << 20]uint32

var zipfFlow = sync.OnceValue(func() *flow {
	zipf, keys := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 1, uint64(*zipfKeys-1)), new(flow)
	for i := range keys {
		keys[i] = uint32(zipf.Uint64())
	}
	return keys
})

func (f *flow) read(i int, into *keyedTrade) {
	key := uint64(f[i&(len(f)-1)])
	into.Key, into.Event = key, trade{Key: key, At: int64(i), Size: 1}
}

// volumes is the work of every design: a sum for each key.
type volumes [benchKeys]struct {
	size int64
	_    [56]byte
}

func (v *volumes) add(t *trade) { v[t.Key].size += t.Size }

func (v *volumes) report(b *testing.B) {
	var total int64
	for i := range v {
		total += v[i].size
	}
	if total != int64(b.N) {
		b.Fatalf("%d of %d events were handled", total, b.N)
	}
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds()/1e6, "Mevents/s")
}

type design struct {
	name  string
	start func(handle func(*trade)) dispatcher
}

func designs(workers int) []design {
	return []design{
		{"single-queue", func(h func(*trade)) dispatcher { return channels(1, h) }},
		{"2-channels", func(h func(*trade)) dispatcher { return channels(2, h) }},
		{"16-channels", func(h func(*trade)) dispatcher { return channels(16, h) }},
		{"locked-map", func(h func(*trade)) dispatcher { return lockedMap(workers, h) }},
		{"virtual", func(h func(*trade)) dispatcher { _, d := virtual("", workers, h); return d }},
	}
}

func BenchmarkPut(b *testing.B) {
	for _, design := range designs(runtime.GOMAXPROCS(0)) {
		b.Run(design.name, func(b *testing.B) {
			flow, v, t := zipfFlow(), new(volumes), new(keyedTrade)
			d := design.start(v.add)
			b.ResetTimer()
			for i := range b.N {
				flow.read(i, t)
				d.put(t)
			}
			d.finish()
			v.report(b)
		})
	}
}

func benchBatches(b *testing.B, path string, producers int) {
	flow, v := zipfFlow(), new(volumes)
	q, d := virtual(path, runtime.GOMAXPROCS(0), v.add)
	b.ResetTimer()
	var producing sync.WaitGroup
	for producer := range producers {
		producing.Go(func() {
			buffer := make([]keyedTrade, benchBatch)
			for i := producer * benchBatch; i < b.N; i += producers * benchBatch {
				batch := buffer[:min(benchBatch, b.N-i)]
				for j := range batch {
					flow.read(i+j, &batch[j])
				}
				check(q.PutBatch(b.Context(), batch) == nil, "PutBatch failed")
			}
		})
	}
	producing.Wait()
	d.finish()
	v.report(b)
}

func BenchmarkPutBatch(b *testing.B) { benchBatches(b, "", 1) }

func BenchmarkDurable(b *testing.B) {
	for _, producers := range []int{1, 64} {
		b.Run(fmt.Sprint(producers, "-batches-in-flight"), func(b *testing.B) { benchBatches(b, b.TempDir(), producers) })
	}
}

// BenchmarkSlowKey sends 200,000 events a second for half a second. One key gets 1,200 a second, and its handler sleeps
// 1 ms for each. It reports the other keys' wait from the time that their event was due.
func BenchmarkSlowKey(b *testing.B) {
	const events, interval, slowKey, slowEvery = 100_000, 5 * time.Microsecond, benchKeys, 167
	for _, design := range designs(4) {
		b.Run(design.name, func(b *testing.B) {
			flow, t, waits := zipfFlow(), new(keyedTrade), make([]time.Duration, events)
			for b.Loop() {
				start := time.Now()
				d := design.start(func(t *trade) {
					if t.Key == slowKey {
						time.Sleep(time.Millisecond)
					} else {
						waits[t.At] = time.Since(start) - time.Duration(t.At)*interval
					}
				})
				for i := range events {
					if flow.read(i, t); i%slowEvery == 0 {
						t.Key, t.Event.Key = slowKey, slowKey
					}
					for time.Since(start) < time.Duration(i)*interval {
					}
					d.put(t)
				}
				d.finish()
			}
			slices.Sort(waits)
			b.ReportMetric(float64(waits[events/2].Microseconds()), "p50-µs")
			b.ReportMetric(float64(waits[events*99/100].Microseconds()), "p99-µs")
		})
	}
}

// BenchmarkDistinctKeys fails unless the heap returns to its base after ten million keys.
func BenchmarkDistinctKeys(b *testing.B) {
	const slack = 64 << 10
	for b.Loop() {
		q, d := virtual("", runtime.GOMAXPROCS(0), func(*trade) {})
		base := heapBytes()
		for key := range uint64(10_000_000) {
			d.put(&keyedTrade{Key: key})
		}
		must(b, q.Join(b.Context()))
		atJoin := heapBytes() - base
		for deadline := time.Now().Add(5 * time.Second); heapBytes()-base > slack; time.Sleep(100 * time.Millisecond) {
			if time.Now().After(deadline) {
				b.Fatalf("%d bytes are still held", heapBytes()-base)
			}
		}
		b.ReportMetric(float64(atJoin)/1024, "KB-at-join")
		b.ReportMetric(float64(heapBytes()-base)/1024, "KB-when-idle")
		d.finish()
	}
}

func heapBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
