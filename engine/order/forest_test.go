package order

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTreeAgreesWithASortedList(t *testing.T) {
	byEntry := func(a, b Entry) int { return cmp.Or(cmp.Compare(a.Code, b.Code), cmp.Compare(a.Key, b.Key)) }
	for _, codes := range []uint64{1, 50, 1 << 60} {
		random, forest := rand.New(rand.NewPCG(codes, 0)), NewForest(cmp.Compare[int64])
		var tree Tree
		var want []Entry
		// The tree grows to three levels, and then shrinks to nothing.
		for step, key := range random.Perm(24_000) {
			var err error
			if grow := random.IntN(5) > 0 == (step < 10_000); grow || len(want) == 0 {
				e := Entry{random.Uint64N(codes), int64(key)}
				at, _ := slices.BinarySearchFunc(want, e, byEntry)
				want, err = slices.Insert(want, at, e), forest.Insert(&tree, e)
			} else {
				at := random.IntN(len(want))
				err = forest.Remove(&tree, want[at].Key)
				want = slices.Delete(want, at, at+1)
			}
			if err != nil || tree.Len() != len(want) {
				t.Fatalf("step %d: %d rows, want %d; %v", step, tree.Len(), len(want), err)
			}
			if len(want) == 0 {
				continue
			}
			i, j := random.IntN(len(want)), random.IntN(len(want))
			below, _ := slices.BinarySearchFunc(want, Entry{want[i].Code, -1}, byEntry)
			if tree.Entry(i) != want[i] || forest.Rank(want[i].Key) != i || tree.CountBelow(want[i].Code) != below ||
				forest.Compare(want[i].Key, want[j].Key) != cmp.Compare(i, j) {
				t.Fatalf("step %d: wrong answer about rank %d", step, i)
			}
		}
		forest.Free()
	}
}
