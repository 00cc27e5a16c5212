package vmath

import (
	"flag"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

var samples = flag.Int("samples", 1000, "arguments per range in TestAccuracy")

type source func(*rand.Rand) float64

func between(lo, hi float64) source {
	return func(r *rand.Rand) float64 { return lo + (hi-lo)*r.Float64() }
}

// magnitudes draws evenly from the binades between two powers of two.
func magnitudes(lo, hi int) source {
	return func(r *rand.Rand) float64 { return math.Ldexp(1+r.Float64(), lo+r.IntN(hi-lo)) }
}

func nearOne(r *rand.Rand) float64 { return 1 + math.Ldexp(r.Float64()-0.5, -r.IntN(52)) }

func nearQuarterTurn(r *rand.Rand) float64 {
	x, _ := times(exact(math.Floor(magnitudes(0, 50)(r))), bigHalfPi).Float64()
	return x
}

// closestToQuarterTurns lists floats that lie unusually near a multiple of pi/2, the last nearest of all.
func closestToQuarterTurns(r *rand.Rand) float64 {
	return []float64{0x1.6c6cbc45dc8dep+5, 0x1.b951f1572eba5p+23, 6381956970095103 * 0x1p797}[r.IntN(3)]
}

var angles = []source{
	between(-1, 1), between(-100, 100), magnitudes(-1074, 0), magnitudes(0, 45), magnitudes(40, 1024),
	nearQuarterTurn, closestToQuarterTurns,
}

var positives = []source{between(0.5, 2), between(0, 1000), magnitudes(-1074, 1024), magnitudes(-1074, -1020), nearOne}

var functions = []struct {
	name      string
	chunk     func(dst, x []float64)
	standard  func(float64) float64
	reference func(float64) *big.Float // nil if standard is exact
	sources   []source
}{
	{"Sin", Sin, math.Sin, func(x float64) *big.Float { return refSin(x, 0) }, angles},
	{"Cos", Cos, math.Cos, func(x float64) *big.Float { return refSin(x, 1) }, angles},
	{"Tan", Tan, math.Tan, func(x float64) *big.Float { return over(refSin(x, 0), refSin(x, 1)) }, angles},
	{"Exp", Exp, math.Exp, func(x float64) *big.Float { return refExp(exact(x)) }, []source{
		between(-2, 2), between(-750, 712), between(-746, -705), between(707, 710), magnitudes(-1074, 0),
	}},
	{"Log", Log, math.Log, refLog, positives},
	{"Log10", Log10, math.Log10, func(x float64) *big.Float { return over(refLog(x), bigLn10) }, positives},
	{"Sqrt", Sqrt, math.Sqrt, nil, positives},
	{"Floor", Floor, math.Floor, nil, angles},
	{"Ceil", Ceil, math.Ceil, nil, angles},
	{"Rint", Rint, math.RoundToEven, nil, angles},
	{"Round", Round, roundHalfUp, nil, append([]source{halves}, angles...)},
}

func halves(r *rand.Rand) float64 {
	return math.Nextafter(float64(r.IntN(9))-4.5, float64(r.IntN(9))-4.5)
}

func roundHalfUp(x float64) float64 {
	switch {
	case math.IsNaN(x):
		return 0
	case x <= math.MinInt64:
		return null
	case x-math.Trunc(x) == -0.5:
		x += 0.5
	}
	return min(math.Round(x), math.MaxInt64) + 0 // no negative zero
}

var specials = []float64{
	null, math.NaN(), math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1), 1, -1, 2, -2, 3, -3, 0.5, -0.5, 2.5,
	math.MaxFloat64, -1e308, 5e-324, -5e-324, 1 << 53, 1<<53 - 1,
}

func draw(r *rand.Rand, n int, from source) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = from(r)
	}
	return x
}

func same(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

// onBothPaths runs f in place on a copy of x with and without AVX2, and returns the result that they must share.
func onBothPaths(t *testing.T, x []float64, f func(dst, x []float64)) []float64 {
	t.Helper()
	chosen, portable := slices.Clone(x), slices.Clone(x)
	f(chosen, chosen)
	defer func(was bool) { useAVX2 = was }(useAVX2)
	useAVX2 = false
	f(portable, portable)
	for i := range x {
		if !same(chosen[i], portable[i]) {
			t.Fatalf("row %d, %x: AVX2 gives %x, portable %x", i, x[i], chosen[i], portable[i])
		}
	}
	return chosen
}

func TestAccuracy(t *testing.T) {
	for _, f := range functions {
		t.Run(f.name, func(t *testing.T) {
			r, worst := rand.New(rand.NewPCG(1, 1)), 0.0
			for _, from := range f.sources {
				x := draw(r, *samples, from)
				for i, got := range onBothPaths(t, x, f.chunk) {
					if f.reference == nil {
						if !same(got, f.standard(x[i])) {
							t.Fatalf("%x gives %x", x[i], got)
						}
					} else if worst = max(worst, ulps(got, f.reference(x[i]))); worst >= 1 {
						t.Fatalf("%x gives %x, %.3f ULP off", x[i], got, worst)
					}
				}
			}
			t.Logf("worst error %.3f ULP", worst)
		})
	}
}

// checkAgainstStandard is exact for null, NaN, zeros and infinities. Elsewhere it leaves room for math's own error.
func checkAgainstStandard(t *testing.T, got, want float64, args ...float64) {
	t.Helper()
	if slices.Contains(args, null) {
		want = null
	}
	if !same(got, want) && (want == 0 || !(math.Abs(got/want-1) < 1e-11)) {
		t.Fatalf("%v gives %v, want %v", args, got, want)
	}
}

func TestSpecialValuesAmongOrdinaryOnes(t *testing.T) {
	for _, f := range functions {
		t.Run(f.name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(2, 2))
			for n := range 300 {
				x := draw(r, n, between(-20, 20))
				for range n / 8 {
					x[r.IntN(n)] = specials[r.IntN(len(specials))]
				}
				for i, got := range onBothPaths(t, x, f.chunk) {
					if x[i] != 5e-324 { // math.Log mistakes subnormals on amd64
						checkAgainstStandard(t, got, f.standard(x[i]), x[i])
					}
				}
			}
		})
	}
}

func TestPowAccuracy(t *testing.T) {
	r, worst := rand.New(rand.NewPCG(3, 3)), 0.0
	for _, from := range positives {
		for _, logOfResult := range []source{between(-5, 5), between(-750, 712)} {
			x, y := draw(r, *samples, from), draw(r, *samples, logOfResult)
			for i := range y {
				if x[i] != 1 {
					y[i] /= log(x[i])
				}
			}
			for i, got := range onBothPaths(t, x, func(dst, x []float64) { Pow(dst, x, y) }) {
				if worst = max(worst, ulps(got, refExp(times(exact(y[i]), refLog(x[i]))))); worst >= 1 {
					t.Fatalf("%x to the %x gives %x, %.3f ULP off", x[i], y[i], got, worst)
				}
			}
		}
	}
	t.Logf("worst error %.3f ULP", worst)
}

func TestPowSpecialValues(t *testing.T) {
	for _, x := range specials {
		for _, y := range specials {
			want := math.Pow(x, y)
			if math.IsNaN(y) || math.Abs(x) == 1 && math.IsInf(y, 0) {
				want = math.NaN() // Java differs from C here
			}
			xs, ys := slices.Repeat([]float64{x}, powRows+5), slices.Repeat([]float64{y}, powRows+5)
			got := slices.Concat(
				onBothPaths(t, xs, func(dst, xs []float64) { Pow(dst, xs, ys) }),
				onBothPaths(t, xs, func(dst, xs []float64) { Pow(dst, xs, ys[:1]) }),
				onBothPaths(t, ys, func(dst, ys []float64) { Pow(dst, []float64{x}, ys) }))
			if got = slices.CompactFunc(got, same); len(got) != 1 {
				t.Fatalf("%v to the %v depends on its row: %v", x, y, got)
			}
			checkAgainstStandard(t, got[0], want, x, y)
		}
	}
}

func TestWholeResultsAreExact(t *testing.T) {
	got := make([]float64, 1)
	for base := -30.0; base <= 30; base++ {
		for n, want := 0.0, 1.0; n < 60 && math.Abs(want) < 1<<53; n, want = n+1, want*base {
			if Pow(got, []float64{base}, []float64{n}); got[0] != want {
				t.Fatalf("%v to the %v gives %v", base, n, got[0])
			}
		}
	}
	for n := range 23 {
		if Log10(got, []float64{math.Pow10(n)}); got[0] != float64(n) {
			t.Fatalf("log10 of 1e%d gives %v", n, got[0])
		}
	}
}

func BenchmarkChunk(b *testing.B) {
	const rows = 4096
	r := rand.New(rand.NewPCG(4, 4))
	dst, x, y := make([]float64, rows), draw(r, rows, between(0, 100)), draw(r, rows, between(-5, 5))
	run := func(name string, f func(dst, x []float64)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				f(dst, x)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/rows, "ns/row")
		})
	}
	for _, f := range functions {
		run(f.name, f.chunk)
	}
	run("Pow", func(dst, x []float64) { Pow(dst, x, y) })
}
