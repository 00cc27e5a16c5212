package aggregate

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"deephavengo/engine/exec"
	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

func TestSelectionAgreesWithSorting(t *testing.T) {
	for seed := range uint64(400) {
		r, ctx := rand.New(rand.NewPCG(seed, 0)), exec.New(nil)
		ctx.Workers, ctx.ChunkRows = 1+r.IntN(3), 1<<(4+r.IntN(6))
		codes, distinct, nullShare := make([]int64, 1+r.IntN(1<<r.IntN(13))), int64(1)<<r.IntN(16), r.Float64()*float64(r.IntN(2))
		for i := range codes {
			if codes[i] = math.MaxInt64 - r.Int64N(distinct); r.Float64() < nullShare {
				codes[i] = nullCode
			}
		}
		share, pair := []float64{0, 0.1, 0.5, 0.999, 1}[r.IntN(5)], r.IntN(2)
		choose := func(count int) (lower, upper int) {
			lower = int(share * float64(count-1))
			return lower, min(lower+pair, count-1)
		}
		want := [2]int64{nullCode, nullCode}
		if present := slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(codes), func(c int64) bool { return c == nullCode }))); len(present) > 0 {
			lower, upper := choose(len(present))
			want = [2]int64{present[lower], present[upper]}
		}
		misleads := seed%2 == 0 // the first sample then has only the lowest code
		lower, upper, err := selection{choose: choose}.amongMany(ctx, rowset.Run(0, len(codes)), func(s *vec.Scratch, rows rowset.Keys) []int64 {
			read := vec.Take[int64](s, rows.Len())
			if misleads {
				misleads = false
				return slices.Repeat([]int64{math.MaxInt64 - distinct}, rows.Len())
			}
			vec.GatherValues(read, codes, rows.Values(s), 0)
			return read
		})
		if got := [2]int64{lower, upper}; err != nil || got != want {
			t.Fatalf("seed %d: got %v and %v, want %v", seed, got, err, want)
		}
	}
}
