package paged

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
)

func TestMapAgreesWithGos(t *testing.T) {
	for seed := range uint64(12) {
		random, m, want, before := rand.New(rand.NewPCG(seed, 0)), New[int64](-1), map[int64]int64{}, mem.InUse()
		for range 25 {
			var fresh, existing []int64
			key, step := random.Int64N(200_000), []int64{1, 1, 2, 300}[random.IntN(4)]
			for range random.IntN(6000) {
				if _, has := want[key]; has {
					existing = append(existing, key)
				} else {
					fresh = append(fresh, key)
				}
				key += step
			}
			write := func(put func(rowset.Keys, []int64) error, keys []int64) {
				values := make([]int64, len(keys))
				for i, key := range keys {
					values[i] = random.Int64()
					want[key] = values[i]
				}
				if err := put(rowset.Sorted(keys), values); err != nil {
					t.Fatal(err)
				}
			}
			if write(m.Add, fresh); random.IntN(2) == 0 {
				write(m.Set, existing)
				continue
			}
			m.Delete(rowset.Sorted(existing))
			for _, key := range existing {
				delete(want, key)
			}
		}
		keys := append(slices.Collect(maps.Keys(want)), rowset.NoKey, 1<<40)
		got := make([]int64, len(keys))
		m.Gather(rowset.List(keys), got)
		for i, key := range keys {
			if value, has := want[key]; has && got[i] != value || !has && got[i] != -1 || m.Len() != len(want) {
				t.Fatalf("seed %d: key %d reads %d, want %d", seed, key, got[i], value)
			}
		}
		if m.Free(); mem.InUse() != before {
			t.Fatalf("seed %d: memory was not freed", seed)
		}
	}
}

func TestMemoryFollowsRowsNotKeys(t *testing.T) {
	m, before := New[int64](-1), mem.InUse()
	defer m.Free()
	for key := int64(0); key < 1e7; key += 1000 {
		if err := m.AddOne(key, key); err != nil {
			t.Fatal(err)
		}
	}
	if used := mem.InUse() - before; used > 64*int64(m.Len()) {
		t.Fatalf("%d values take %d bytes", m.Len(), used)
	}
}
