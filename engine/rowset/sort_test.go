package rowset

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
)

func randomKeys(below int64) []int64 {
	random, keys := rand.New(rand.NewPCG(1, 2)), make([]int64, 2*stretchKeys+7)
	for i := range keys {
		keys[i] = random.Int64N(below)
	}
	return keys
}

func TestManyKeysAreSortedAndInserted(t *testing.T) {
	for _, below := range []int64{1 << 20, 1 << 33} {
		keys := randomKeys(below)
		want := slices.Sorted(slices.Values(keys))
		if err := Sort(exec.New(nil), keys); err != nil || !slices.Equal(keys, want) {
			t.Fatalf("keys below %d are not sorted: %v", below, err)
		}
		var set Live
		keys = slices.Compact(keys)
		if err := set.InsertAll(exec.New(nil), Sorted(keys)); err != nil || set.Len() != len(keys) || set.At(len(keys)-1) != keys[len(keys)-1] {
			t.Fatalf("the set has %d of %d keys: %v", set.Len(), len(keys), err)
		}
	}
}

func TestSortCanBeStopped(t *testing.T) {
	ctx := exec.New(func() error { return fault.ErrCancelled })
	_ = ctx.Err() // starts the interval between polls
	time.Sleep(25 * time.Millisecond)
	if err := Sort(ctx, randomKeys(1<<20)); !errors.Is(err, fault.ErrCancelled) {
		t.Fatal(err)
	}
}
