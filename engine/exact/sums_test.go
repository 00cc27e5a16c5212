package exact

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"deephavengo/engine/dtype"
)

var draws = map[string]func(r *rand.Rand) float64{
	"normal":     func(r *rand.Rand) float64 { return r.NormFloat64() },
	"any size":   func(r *rand.Rand) float64 { return math.Ldexp(r.NormFloat64(), r.IntN(2090)-1074) },
	"wide":       func(r *rand.Rand) float64 { return math.Ldexp(r.NormFloat64(), r.IntN(90)) },
	"ties":       func(r *rand.Rand) float64 { return math.Ldexp(float64(r.IntN(3)-1), -53*r.IntN(3)) },
	"overflow":   func(r *rand.Rand) float64 { return math.MaxFloat64 * float64(r.IntN(3)-1) },
	"full limbs": func(r *rand.Rand) float64 { return 255 + r.Float64() },
}

// addRun adds the values to slot 0, with nulls among them.
func addRun(sums *Sums, values []float64, sign int64) error {
	var holed []float64
	for i, x := range values {
		if holed = append(holed, x); i%7 == 0 {
			holed = append(holed, dtype.NullDouble)
		}
	}
	nullable := !slices.Contains(values, dtype.NullDouble)
	if !nullable {
		holed = values
	}
	nulls, err := sums.AddRun(0, holed, sign, nullable)
	if nulls != len(holed)-len(values) {
		return fmt.Errorf("counted %d nulls of %d", nulls, len(holed)-len(values))
	}
	return err
}

func TestSumsAreCorrectlyRounded(t *testing.T) {
	const slots = 3
	defer func(was bool) { useAVX2 = was }(useAVX2)
	for _, useAVX2 = range []bool{useAVX2, false} {
		for name, draw := range draws {
			r := rand.New(rand.NewPCG(1, 2))
			var sums, later Sums
			must(t, sums.Grow(slots), later.Grow(slots), addRun(&sums, []float64{0.75}, 1))
			want := [slots]*big.Float{big.NewFloat(0.75).SetPrec(allBits), new(big.Float).SetPrec(allBits), new(big.Float).SetPrec(allBits)}
			for round := range 12 {
				into, sign, run := []*Sums{&sums, &sums, &later}[round%3], int64(1-round%5/4*2), round%4 == 3
				values, at := make([]float64, r.IntN(9000)), make([]int32, 9000)
				for i := range values {
					if values[i] = draw(r); !run {
						at[i] = r.Int32N(slots) * r.Int32N(2)
					}
					want[at[i]].Add(want[at[i]], big.NewFloat(values[i]*float64(sign)))
				}
				if run {
					must(t, addRun(into, values, sign))
				} else {
					must(t, into.Add(at, values, sign))
				}
			}
			all, got := []int32{0, 1, 2}, make([]float64, slots)
			must(t, sums.Merge(&later, all))
			sums.Values(got, all)
			for slot, total := range want {
				if nearest, _ := total.Float64(); got[slot] != nearest {
					t.Errorf("%s, AVX2 %v: sum %d is %v, want %v", name, useAVX2, slot, got[slot], nearest)
				}
			}
			sums.Free()
			later.Free()
		}
	}
}

func TestWhatLeavesLeavesNoTrace(t *testing.T) {
	var sums Sums
	defer sums.Free()
	must(t, sums.Grow(1), addRun(&sums, []float64{0.1}, 1))
	for _, visitor := range []float64{1e300, math.MaxFloat64, math.Inf(1), math.Inf(-1), math.NaN(), 5e-324} {
		got := make([]float64, 2)
		must(t, addRun(&sums, []float64{visitor, visitor, 0.2}, 1))
		sums.Values(got, []int32{0})
		must(t, addRun(&sums, []float64{0.2, visitor, visitor}, -1))
		sums.Values(got[1:], []int32{0})
		if with := visitor + visitor + 0.1 + 0.2; got[0] != with && !math.IsNaN(with) || math.IsNaN(with) != math.IsNaN(got[0]) || got[1] != 0.1 {
			t.Errorf("the sums with and without %v are %v", visitor, got)
		}
	}
}

func TestAMillionChangesDoNotDrift(t *testing.T) {
	var sums Sums
	defer sums.Free()
	must(t, sums.Grow(1))
	r, held, slot := rand.New(rand.NewPCG(5, 6)), make([]float64, 10), []int32{0}
	for tick := range 1_000_000 {
		value := held[tick%len(held):][:1]
		removal := sums.Add(slot, value, -1)
		value[0] = math.Ldexp(r.NormFloat64(), r.IntN(40))
		if err := cmp.Or(removal, sums.Add(slot, value, 1)); err != nil {
			t.Fatal(err)
		}
	}
	var want Sum
	for _, x := range held {
		want.Add(x, 1)
	}
	got := make([]float64, 1)
	if sums.Values(got, slot); got[0] != want.Value() {
		t.Errorf("the sum is %v, want %v", got[0], want.Value())
	}
}

func TestLimbsAreRoundedOnce(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	w, _ := windowFor([]float64{1})
	for range 20_000 {
		f := fixed{bias + (r.Int64()-1<<62)>>(2+r.IntN(62)), bias + (r.Int64()-1<<62)>>(2+r.IntN(62))<<r.IntN(2)>>1}
		f[1] &= -1 << r.IntN(60)
		total := new(big.Float).SetPrec(allBits).SetInt64(f[0] - bias)
		total.Add(total.SetMantExp(total, limbBits), new(big.Float).SetInt64(f[1]-bias))
		if want, _ := total.Mul(total, big.NewFloat(w.units[1])).Float64(); w.value(f) != want {
			t.Fatalf("%v has the value %v, want %v", f, w.value(f), want)
		}
	}
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}
