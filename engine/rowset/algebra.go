package rowset

import (
	"slices"

	"deephavengo/engine/vec"
)

// The operations here take ascending keys, and may return one of their arguments.

// Union returns the keys in either.
func Union(a, b Keys) Keys {
	if a.n == 0 || a == b {
		return b
	}
	if b.n == 0 {
		return a
	}
	if a.At(0) > b.At(0) {
		a, b = b, a
	}
	if end := a.first + int64(a.n); a.list == nil && b.list == nil && b.first <= end {
		return Run(a.first, int(max(end, b.first+int64(b.n))-a.first))
	}
	merged := make([]int64, 0, a.n+b.n)
	i, j := 0, 0
	for i < a.n && j < b.n {
		x, y := a.At(i), b.At(j)
		merged = append(merged, min(x, y))
		if x <= y {
			i++
		}
		if y <= x {
			j++
		}
	}
	return Sorted(b.Slice(j, b.n).AppendTo(a.Slice(i, a.n).AppendTo(merged)))
}

// Intersect returns the keys that are in set.
func Intersect(keys Keys, set Set) Keys { return sift(keys, set, true) }

// Minus returns the keys that are not in set.
func Minus(keys Keys, set Set) Keys { return sift(keys, set, false) }

func sift(keys Keys, set Set, wanted bool) Keys {
	if keys.n == 0 || set.Len() == 0 {
		if wanted {
			return Keys{}
		}
		return keys
	}
	if live, ok := set.(*Live); ok && live.bits == nil {
		set = live.run
	}
	other, isKeys := set.(Keys)
	if isKeys && other.list == nil {
		lo, hi := keys.Rank(other.first), keys.Rank(other.first+int64(other.n))
		if wanted {
			return keys.Slice(lo, hi)
		}
		return Union(keys.Slice(0, lo), keys.Slice(hi, keys.n))
	}
	var kept []int64
	at := 0
	for i := range keys.n {
		key := keys.At(i)
		var found bool
		if isKeys {
			at = gallop(other.listed(), at, key)
			found = at < other.n && other.At(at) == key
		} else {
			found = set.Contains(key)
		}
		if found == wanted {
			kept = append(kept, key)
		}
	}
	return Sorted(kept)
}

// gallop returns the first position at or after from whose key is not below key, in time logarithmic in the distance.
func gallop(sorted []int64, from int, key int64) int {
	step := 1
	for from+step <= len(sorted) && sorted[from+step-1] < key {
		from += step
		step *= 2
	}
	if step == 1 {
		return from
	}
	offset, _ := slices.BinarySearch(sorted[from:min(from+step, len(sorted))], key)
	return from + offset
}

// Ranks returns the rank in set of each key, and NoKey for a key that is not in it.
func Ranks(s *vec.Scratch, set Set, keys Keys) []int64 {
	ranks := vec.Take[int64](s, keys.n)
	if m, isMask := set.(*mask); isMask && keys.Ascending() {
		return m.ranks(ranks, keys.Values(s))
	}
	list, isKeys := set.(Keys)
	if first, isRun := list.AsRun(); isKeys && isRun {
		for i, key := range keys.Values(s) {
			if ranks[i] = key - first; uint64(key-first) >= uint64(list.n) {
				ranks[i] = NoKey
			}
		}
		return ranks
	}
	merging, at := isKeys && list.list != nil && keys.Ascending(), 0
	for i, key := range keys.Values(s) {
		ranks[i] = NoKey
		if merging {
			if at = gallop(list.listed(), at, key); at < list.n && list.At(at) == key {
				ranks[i] = int64(at)
			}
		} else if set.Contains(key) {
			ranks[i] = int64(set.Rank(key))
		}
	}
	return ranks
}
