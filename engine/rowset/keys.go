// Package rowset holds sets and sequences of row keys. A key names one row for as long as the row exists.
package rowset

import (
	"slices"
	"unsafe"

	"deephavengo/engine/vec"
)

// NoKey stands for a missing row. Every column reads it as null.
const NoKey int64 = -1

// Sequence is row keys in some order, readable by position from any goroutine.
type Sequence interface {
	Len() int
	// Chunk returns the keys at the positions from lo up to hi. They may live in s.
	Chunk(s *vec.Scratch, lo, hi int) Keys
}

// Set is a sequence of distinct keys in ascending order.
type Set interface {
	Sequence
	Contains(key int64) bool
	// Rank is the number of keys below key.
	Rank(key int64) int
	// At returns the key with that rank.
	At(rank int) int64
}

// Keys is an immutable run or list of keys. It is a Sequence, and a Set if it is ascending. Its zero value is empty.
type Keys struct {
	first     int64
	n         int
	list      *int64
	unordered bool
}

// Run returns the n keys from first on.
func Run(first int64, n int) Keys { return Keys{first: first, n: n} }

// Sorted views keys that are distinct and ascending, without NoKey.
func Sorted(keys []int64) Keys {
	n := len(keys)
	if n == 0 {
		return Keys{}
	}
	if keys[n-1]-keys[0] == int64(n-1) {
		return Run(keys[0], n)
	}
	return Keys{n: n, list: &keys[0]}
}

// List views keys in any order. They may repeat, and may include NoKey.
func List(keys []int64) Keys {
	if len(keys) == 0 {
		return Keys{}
	}
	return Keys{n: len(keys), list: &keys[0], unordered: true}
}

// Len is the number of keys.
func (k Keys) Len() int { return k.n }

// Empty reports whether there are no keys.
func (k Keys) Empty() bool { return k.n == 0 }

// Ascending reports whether the keys are known to be distinct and ascending, without NoKey.
func (k Keys) Ascending() bool { return !k.unordered }

// AsRun returns the first key if the keys are consecutive.
func (k Keys) AsRun() (first int64, ok bool) { return k.first, k.list == nil }

func (k Keys) listed() []int64 { return unsafe.Slice(k.list, k.n) }

// At returns the key at a position.
func (k Keys) At(i int) int64 {
	if k.list == nil {
		return k.first + int64(i)
	}
	return k.listed()[i]
}

// Values returns the keys as a slice, which must not be written to.
func (k Keys) Values(s *vec.Scratch) []int64 {
	if k.list == nil {
		return k.AppendTo(vec.Take[int64](s, k.n)[:0])
	}
	return k.listed()
}

// AppendTo appends the keys to list.
func (k Keys) AppendTo(list []int64) []int64 {
	if k.list != nil {
		return append(list, k.listed()...)
	}
	list = slices.Grow(list, k.n)[:len(list)+k.n]
	tail := list[len(list)-k.n:]
	for i := range tail {
		tail[i] = k.first + int64(i)
	}
	return list
}

// Slice returns the keys at the positions from lo up to hi.
func (k Keys) Slice(lo, hi int) Keys {
	switch {
	case k.list == nil:
		return Run(k.first+int64(lo), hi-lo)
	case k.unordered:
		return List(k.listed()[lo:hi])
	default:
		return Sorted(k.listed()[lo:hi])
	}
}

// Chunk implements Sequence.
func (k Keys) Chunk(_ *vec.Scratch, lo, hi int) Keys { return k.Slice(lo, hi) }

// Pick returns the keys at ascending positions.
func (k Keys) Pick(s *vec.Scratch, positions []int32) Keys {
	picked := vec.Take[int64](s, len(positions))
	for i, position := range positions {
		picked[i] = k.At(int(position))
	}
	if k.unordered {
		return List(picked)
	}
	return Sorted(picked)
}

// Clone returns keys that do not borrow memory.
func (k Keys) Clone() Keys {
	if k.list != nil {
		k.list = &slices.Clone(k.listed())[0]
	}
	return k
}

// Rank implements Set.
func (k Keys) Rank(key int64) int {
	if k.list == nil {
		return int(min(max(key-k.first, 0), int64(k.n)))
	}
	rank, _ := slices.BinarySearch(k.listed(), key)
	return rank
}

// Contains implements Set.
func (k Keys) Contains(key int64) bool {
	rank := k.Rank(key)
	return rank < k.n && k.At(rank) == key
}
