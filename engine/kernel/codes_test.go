package kernel

import (
	"math"
	"slices"
	"testing"

	"deephavengo/engine/dtype"
)

func TestDoubleCodesKeepOrderAndValues(t *testing.T) {
	numbers := []float64{math.Inf(-1), -2.5, -5e-324, math.Copysign(0, -1), 0, 1, math.MaxFloat64, math.Inf(1)}
	for _, descending := range []bool{false, true} {
		values := slices.Concat([]float64{dtype.NullDouble}, numbers, []float64{math.NaN()})
		if descending {
			slices.Reverse(values[1 : len(values)-1])
		}
		values = slices.Repeat(values, 2)
		codes, back := make([]int64, len(values)), make([]float64, len(values))
		DoubleCodes(codes, values, descending)
		DoublesOf(back, codes, descending)
		for i, x := range values {
			alone := make([]int64, 1) // too short for a vector, so it takes the portable loop
			DoubleCodes(alone, values[i:i+1], descending)
			if alone[0] != codes[i] || math.Float64bits(back[i]) != math.Float64bits(x) || i%(len(values)/2) > 0 && codes[i] <= codes[i-1] {
				t.Errorf("descending %v: %v has the code %d, and comes back as %v", descending, x, codes[i], back[i])
			}
		}
	}
}
