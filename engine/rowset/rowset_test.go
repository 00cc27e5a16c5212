package rowset

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"deephavengo/engine/exec"
	"deephavengo/engine/vec"
)

// someKeys draws runs and scattered keys, on both sides of a container's and of a 32-bit boundary.
func someKeys(t *rapid.T) []int64 {
	set := map[int64]bool{}
	for range rapid.IntRange(0, 4).Draw(t, "runs") {
		first := rapid.SampledFrom([]int64{0, 65_500, 1<<32 - 40}).Draw(t, "base") + rapid.Int64Range(0, 80).Draw(t, "first")
		for i := range rapid.Int64Range(1, 30).Draw(t, "length") {
			set[first+i] = true
		}
	}
	return slices.Sorted(maps.Keys(set))
}

func checkSet(t *rapid.T, set Set, want []int64) {
	s := vec.NewScratch(exec.New(nil))
	defer s.Close()
	if set.Len() != len(want) {
		t.Fatalf("%d keys, want %d", set.Len(), len(want))
	}
	lo := rapid.IntRange(0, len(want)).Draw(t, "lo")
	if got := set.Chunk(s, lo, len(want)).AppendTo(nil); !slices.Equal(got, want[lo:]) {
		t.Fatalf("keys %v, want %v", got, want[lo:])
	}
	for rank, key := range want {
		if set.At(rank) != key || set.Rank(key) != rank || set.Rank(key+1) != rank+1 || set.Contains(key+1) != slices.Contains(want, key+1) {
			t.Fatalf("wrong rank or membership near key %d", key)
		}
	}
}

func without(keys, others []int64) []int64 {
	return slices.DeleteFunc(slices.Clone(keys), func(key int64) bool { return slices.Contains(others, key) })
}

func TestAlgebraAndLiveSets(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := someKeys(t), someKeys(t)
		either := slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
		live, _ := LiveCopy(exec.New(nil), Sorted(b))
		checkSet(t, Union(Sorted(a), Sorted(b)), either)
		for _, other := range []Set{Sorted(b), live} {
			checkSet(t, Minus(Sorted(a), other), without(a, b))
			checkSet(t, Intersect(Sorted(a), other), without(a, without(a, b)))
		}
		live.Insert(Sorted(without(a, b)))
		checkSet(t, live, either)
		live.Remove(Sorted(a))
		checkSet(t, live, without(b, a))
	})
}

func TestMasks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.OneOf(rapid.Uint64(), rapid.Just(uint64(0)), rapid.Just(^uint64(0))), 0, 20).Draw(t, "words")
		var want []int64
		for i := range int64(64 * len(words)) {
			if words[i/64]>>(i%64)&1 == 1 {
				want = append(want, 7+i)
			}
		}
		set := FromMask(7, words)
		checkSet(t, set, want)

		picks, picked := make([]uint64, (len(want)+63)/64), []int64(nil)
		for rank, key := range want {
			if rapid.Bool().Draw(t, "picked") {
				picks[rank/64] |= 1 << (rank % 64)
				picked = append(picked, key)
			}
		}
		subset, err := Subset(exec.New(nil), set, picks)
		if err != nil {
			t.Fatal(err)
		}
		checkSet(t, subset, picked)
	})
}
