package reduce

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var screen = View{Width: 200, Height: 100}

// feed adds the rows as one series, in chunks of random sizes.
func feed(r Reducer, random *rand.Rand, columns ...[]float64) [][]float64 {
	for lo := 0; lo < len(columns[0]); {
		hi := min(lo+1+random.IntN(700), len(columns[0]))
		chunk := make([][]float64, len(columns))
		for c := range columns {
			chunk[c] = columns[c][lo:hi]
		}
		r.Add(make([]int32, hi-lo), chunk)
		lo = hi
	}
	return r.Series(0)
}

func generate(n int, value func(i int) float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

func eachSeed(t *testing.T, body func(random *rand.Rand)) {
	for seed := range uint64(8) {
		if body(rand.New(rand.NewPCG(seed, 1))); t.Failed() {
			t.Fatalf("seed %d", seed)
		}
	}
}

func spanWithin(xs, ys []float64, over Range) Range {
	span := nothing
	for i, x := range xs {
		if over.has(x) {
			span = span.with(ys[i])
		}
	}
	return span
}

func TestLinesKeepTheExtremesOfEachPixel(t *testing.T) {
	eachSeed(t, func(random *rand.Rand) {
		x, direction := 1.7e12*float64(random.IntN(2)), float64(1-2*random.IntN(2))
		xs := generate(30_000, func(int) float64 { x += direction * random.ExpFloat64(); return x })
		ys := generate(len(xs), func(int) float64 { return random.NormFloat64() })
		view, shown := screen, Range{slices.Min(xs), slices.Max(xs)}
		if random.IntN(2) == 0 {
			shown = Range{shown.Lo + 5000, shown.Lo + 9000}
			view.X = &shown
		}
		got := feed(NewLines(view), random, xs, ys)
		if len(got[0]) > 8*view.Width {
			t.Errorf("%d points", len(got[0]))
		}
		if slices.Min(got[0]) > shown.Lo || slices.Max(got[0]) < shown.Hi {
			t.Error("the line does not reach the edges")
		}
		pixel := (shown.Hi - shown.Lo) / float64(view.Width)
		for lo := shown.Lo; lo+pixel < shown.Hi; lo += pixel {
			want, kept := spanWithin(xs, ys, Range{lo, lo + pixel}), spanWithin(got[0], got[1], Range{lo - pixel, lo + 2*pixel})
			if kept.Lo > want.Lo || kept.Hi < want.Hi {
				t.Errorf("near %v: %v, want %v", lo, kept, want)
			}
		}
	})
}

func TestShortLinesAreWholeAndBreakAtGaps(t *testing.T) {
	got := feed(NewLines(screen), rand.New(rand.NewPCG(1, 1)), []float64{3, 1, 1, 2, math.NaN(), 5}, []float64{1, 2, 3, math.NaN(), 9, 4})
	if !slices.Equal(got[0], []float64{3, 1, 1, 5, 5}) || !math.IsNaN(got[1][3]) || got[1][4] != 4 {
		t.Errorf("got %v", got)
	}
}

func TestALineThatTurnsKeepsItsShape(t *testing.T) {
	const n = 100_000
	xs, ys := generate(n, func(i int) float64 { return math.Cos(float64(i) / 5000) }), generate(n, func(i int) float64 { return math.Sin(float64(i) / 5000) })
	got := feed(NewLines(screen), rand.New(rand.NewPCG(1, 1)), xs, ys)
	for i := 1; i < len(got[0]); i++ {
		if step := math.Hypot(got[0][i]-got[0][i-1], got[1][i]-got[1][i-1]); step > 0.35 {
			t.Fatalf("a chord of %v cuts across the circle", step)
		}
	}
}

func TestNoiseAndHugeValuesStayBounded(t *testing.T) {
	eachSeed(t, func(random *rand.Rand) {
		scale := []float64{0, 1e-310, 1, 1.7e308}[random.IntN(4)]
		noise := func(int) float64 { return (2*random.Float64() - 1) * scale }
		xs, ys := generate(20_000, noise), generate(20_000, noise)
		for _, r := range []Reducer{NewLines(screen), NewScatter(screen)} {
			got := feed(r, random, xs, ys)
			if len(got[0]) > sharedMarkers+4 || slices.Min(got[1]) != slices.Min(ys) || slices.Max(got[1]) != slices.Max(ys) {
				t.Errorf("%T kept %d points, from %v to %v", r, len(got[0]), slices.Min(got[1]), slices.Max(got[1]))
			}
		}
		for _, r := range []Reducer{NewRoundBins(screen, false), NewEvenBins(7, &Range{-scale, scale})} {
			total := 0.0
			for _, count := range feed(r, random, xs)[2] {
				total += count
			}
			if total != float64(len(xs)) {
				t.Errorf("%T counted %v", r, total)
			}
		}
		if got := feed(NewCandles(screen), random, xs, ys, ys, ys, ys); len(got[0]) > screen.Width || slices.Max(got[2]) != slices.Max(ys) {
			t.Errorf("%d candles", len(got[0]))
		}
	})
}

func TestScatterLeavesNoPointWithoutANeighbour(t *testing.T) {
	eachSeed(t, func(random *rand.Rand) {
		xs, ys := generate(30_000, func(i int) float64 { return float64(i) }), generate(30_000, func(int) float64 { return random.NormFloat64() })
		got, height := feed(NewScatter(screen), random, xs, ys), slices.Max(ys)-slices.Min(ys)
		for i := 0; i < len(xs); i += 97 {
			near := false
			for j := range got[0] {
				near = near || math.Abs(got[0][j]-xs[i]) <= 30_000*4/200 && math.Abs(got[1][j]-ys[i]) <= height*4/100
			}
			if !near {
				t.Errorf("nothing within four pixels of point %d", i)
			}
		}
	})
}

func TestMergedCandlesOpenFirstAndCloseLast(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	xs := generate(4096, func(i int) float64 { return float64(i) })
	random.Shuffle(len(xs), func(i, j int) { xs[i], xs[j] = xs[j], xs[i] })
	got := feed(NewCandles(screen), random, xs, xs, xs, xs, xs)
	for i, middle := range got[0] {
		if want := []float64{middle - 32, middle + 31, middle - 32, middle + 31}; !slices.Equal([]float64{got[1][i], got[2][i], got[3][i], got[4][i]}, want) {
			t.Fatalf("the candle at %v is not %v", middle, want)
		}
	}
}

func TestRoundBinsCountExactlyAsTheRangeGrows(t *testing.T) {
	eachSeed(t, func(random *rand.Rand) {
		xs := generate(5000, func(i int) float64 { return math.Round(random.NormFloat64()*float64(i)/20) / 100 })
		got := feed(NewRoundBins(screen, false), random, xs)
		if len(got[0]) > roundBins || len(got[0]) < roundBins/3 {
			t.Errorf("%d bins", len(got[0]))
		}
		for b, count := range got[2] {
			for _, x := range xs {
				if x >= got[0][b] && x < got[1][b] {
					count--
				}
			}
			if count != 0 {
				t.Errorf("the bin from %v is off by %v", got[0][b], count)
			}
		}
	})
}
