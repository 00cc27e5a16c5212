package kernel

import (
	"math/rand/v2"
	"testing"
)

const chunkRows = 4096

type namedKernel struct {
	name string
	run  func()
}

func sampleKernels() []namedKernel {
	r := rand.New(rand.NewPCG(1, 1))
	doubles, out := model(chunkRows, func(int) float64 { return r.Float64() }), make([]float64, chunkRows)
	ints, outInts := model(chunkRows, func(int) int32 { return r.Int32N(1000) }), make([]int32, chunkRows)
	longs, outLongs := model(chunkRows, func(int) int64 { return r.Int64() }), make([]int64, chunkRows)
	tenth, mask := maskOf(chunkRows, func(int) bool { return r.IntN(10) == 0 }), dirtyMask(chunkRows)
	bools, table := make([]int8, chunkRows), model(5000, func(int) int8 { return int8(r.IntN(2)) })
	return []namedKernel{
		{"MulDouble", func() { Arith(Mul, out, doubles, doubles, false) }},
		{"MulDoubleNullable", func() { Arith(Mul, out, doubles, doubles, true) }},
		{"MulDoubleScalar", func() { Arith(Mul, out, doubles, []float64{3}, false) }},
		{"DivDouble", func() { Arith(Div, out, doubles, doubles, true) }},
		{"ModDouble", func() { Arith(Mod, out, doubles, []float64{0.01}, true) }},
		{"AddIntNullable", func() { Arith(Add, outInts, ints, ints, true) }},
		{"MulLong", func() { Arith(Mul, outLongs, longs, longs, true) }},
		{"ModIntConstant", func() { Arith(Mod, outInts, ints, []int32{7}, true) }},
		{"LowerBinLong", func() { Arith(LowerBin, outLongs, longs, []int64{60e9}, true) }},
		{"ModLong", func() { Arith(Mod, outLongs, longs, longs, true) }},
		{"GtDoubleScalar", func() { Compare(Gt, mask, doubles, []float64{0.5}) }},
		{"GtDouble", func() { Compare(Gt, mask, doubles, out) }},
		{"EqIntScalar", func() { Compare(Eq, mask, ints, []int32{7}) }},
		{"In4", func() { In(mask, ints, []int32{1, 2, 3, 4}) }},
		{"Lookup1000", func() { Lookup(mask, ints, table[:1000], false) }},
		{"Lookup2000", func() { Lookup(mask, ints, table[:2000], false) }},
		{"Lookup5000", func() { Lookup(mask, ints, table, false) }},
		{"AnyNullDouble", func() { AnyNull(doubles) }},
		{"BlendInt", func() { Blend(outInts, tenth, ints, []int32{0}) }},
		{"ToBools", func() { ToBools(bools, tenth) }},
		{"CompressDouble", func() { Compress(out, tenth, doubles) }},
		{"IndicesInt", func() { Indices(outInts, tenth, 0) }},
		{"IndicesLong", func() { Indices(outLongs, tenth, 0) }},
		{"IntToDouble", func() { Cast(out, ints, true) }},
		{"LongToDouble", func() { Cast(out, longs, true) }},
		{"DoubleToLong", func() { Cast(outLongs, doubles, true) }},
		{"DoubleToInt", func() { Cast(outInts, doubles, true) }},
		{"Iota", func() { Iota(outLongs, 0) }},
	}
}

func TestKernelsDoNotAllocate(t *testing.T) {
	for _, k := range sampleKernels() {
		if n := testing.AllocsPerRun(5, k.run); n > 0 {
			t.Errorf("%s allocates %v times", k.name, n)
		}
	}
}

func reportPerRow(b *testing.B, rows int, run func()) {
	for b.Loop() {
		run()
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
}

func BenchmarkChunk(b *testing.B) {
	for _, k := range sampleKernels() {
		b.Run(k.name, func(b *testing.B) { reportPerRow(b, chunkRows, k.run) })
	}
}

// BenchmarkCodeFilter reads a column too large for the cache, as a filter on a dictionary column does.
func BenchmarkCodeFilter(b *testing.B) {
	const rows = 2560 * chunkRows
	codes, mask := model(rows, func(int) int32 { return rand.Int32N(1000) }), dirtyMask(chunkRows)
	table := model(1000, func(int) int8 { return int8(rand.IntN(2)) })
	scan := func(name string, filter func(chunk []int32)) {
		b.Run(name, func(b *testing.B) {
			reportPerRow(b, rows, func() {
				for from := 0; from < rows; from += chunkRows {
					filter(codes[from : from+chunkRows])
				}
			})
		})
	}
	scan("Eq", func(chunk []int32) { Compare(Eq, mask, chunk, []int32{7}) })
	scan("Lookup", func(chunk []int32) { Lookup(mask, chunk, table, false) })
}
