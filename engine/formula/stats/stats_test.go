package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSelectAgreesWithSorting(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		x, spread := make([]int64, 1+r.IntN(200)), 1+r.Int64N(300)
		for i := range x {
			x[i] = math.MaxInt64 - r.Int64N(spread)
		}
		sorted, k := slices.Sorted(slices.Values(x)), r.IntN(len(x))
		if got := Select(x, k); got != sorted[k] || k > 0 && slices.Max(x[:k]) != sorted[k-1] {
			t.Fatalf("rank %d of %v is not %d", k, sorted, got)
		}
	}
}

func TestEqualValuesHaveNoSpread(t *testing.T) {
	for n := 2; n < 100; n++ {
		if x := slices.Repeat([]float64{1.2345}, n); Variance(x) != 0 || WeightedVariance(x, x) != 0 || Covariance(x, x) != 0 {
			t.Errorf("%d values have a spread", n)
		}
	}
}

func TestLongSums(t *testing.T) {
	for x := []int64{}; len(x) < 100; x = append(x, int64(len(x)+1)) {
		if n := int64(len(x)); Sum(x) != n*(n+1)/2 || Dot(x, x) != n*(n+1)*(2*n+1)/6 {
			t.Errorf("wrong sums of %d values", n)
		}
	}
}
