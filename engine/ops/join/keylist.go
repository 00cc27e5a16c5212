package join

import (
	"slices"

	"deephavengo/engine/kernel"
	"deephavengo/engine/rowset"
)

// ascending sorts keys in place and drops repeats.
func ascending(keys []int64) rowset.Keys {
	const fewestMasked, wordsPerKey = 64, 8
	if len(keys) >= fewestMasked {
		least := slices.Min(keys)
		if words := (slices.Max(keys)-least)/64 + 1; words <= wordsPerKey*int64(len(keys)) {
			mask := make([]uint64, words)
			for _, key := range keys {
				mask[uint64(key-least)/64] |= 1 << (uint64(key-least) % 64)
			}
			return rowset.Sorted(keys[:kernel.Indices(keys, mask, least)])
		}
	}
	slices.Sort(keys)
	return rowset.Sorted(slices.Compact(keys))
}
