package keys

import "unsafe"

// bucket is one cache line: five keys of one word or three of two, then the slot plus one of each, then a state.
// Lanes fill from the first, and an empty one is all zeros.
type bucket [8]uint64

// The state is the number of lanes in use, plus passedOne for each key that found the bucket full and went on.
const (
	stateAt   = 15
	passedOne = 8
)

func lanesOf(width int) int { return 7 - 2*width }

func (b *bucket) halves() *[16]int32 { return (*[16]int32)(unsafe.Pointer(b)) }

func (b *bucket) used() int { return int(b.halves()[stateAt] & (passedOne - 1)) }

func (b *bucket) passed() int32 { return b.halves()[stateAt] &^ (passedOne - 1) }

func (b *bucket) slotPlusOne(lane, width int) *int32 { return &b.halves()[8+2*width+lane] }

// key returns a lane's words. The second is 0 for a key of one.
func (b *bucket) key(lane, width int) key {
	if width == 1 {
		return key{b[lane], 0}
	}
	return key{b[2*lane], b[2*lane+1]}
}

func (b *bucket) set(lane, width int, k key, slot int32) {
	b[lane*width+width-1] = k.second
	b[lane*width] = k.first
	*b.slotPlusOne(lane, width) = slot + 1
}

// laneOf returns the lane that has the key, or else one that is not in use.
func (b *bucket) laneOf(k key, width int) (lane int) {
	if width == 1 {
		for lane < 5 && b[lane] != k.first {
			lane++
		}
		return lane
	}
	for lane < 3 && (key{b[2*lane], b[2*lane+1]}) != k {
		lane++
	}
	return lane
}

// matchWords looks in each key's home bucket only, and adds to unsure the rows whose keys may have gone on from it.
// The comparisons compile to conditional moves: branches on them would be mispredicted.
func matchWords(buckets []bucket, tags []uint32, words []uint64, slots []int32, unsure *[]int32, first int) {
	words, slots = words[:len(tags)], slots[:len(tags)]
	for i, tag := range tags {
		b, word := &buckets[home(tag, len(buckets))], words[i]
		found, h := int32(0), b.halves()
		if s := h[14]; b[4] == word {
			found = s
		}
		if s := h[13]; b[3] == word {
			found = s
		}
		if s := h[12]; b[2] == word {
			found = s
		}
		if s := h[11]; b[1] == word {
			found = s
		}
		if s := h[10]; b[0] == word {
			found = s
		}
		if slots[i] = found - 1; (found-1)&-b.passed() < 0 {
			push(unsure, first+i)
		}
	}
}

// matchPairs is matchWords for keys of two words.
func matchPairs(buckets []bucket, tags []uint32, words []uint64, slots []int32, unsure *[]int32, first int) {
	keys, slots := pairs(words)[:len(tags)], slots[:len(tags)]
	for i, tag := range tags {
		b, k := &buckets[home(tag, len(buckets))], keys[i]
		found, h := int32(0), b.halves()
		if s := h[14]; (b[4]^k.first)|(b[5]^k.second) == 0 {
			found = s
		}
		if s := h[13]; (b[2]^k.first)|(b[3]^k.second) == 0 {
			found = s
		}
		if s := h[12]; (b[0]^k.first)|(b[1]^k.second) == 0 {
			found = s
		}
		if slots[i] = found - 1; (found-1)&-b.passed() < 0 {
			push(unsure, first+i)
		}
	}
}

// push appends within the capacity. Unlike append it makes no call, which would push a loop's state out of registers.
func push(rows *[]int32, row int) {
	*rows = (*rows)[:len(*rows)+1]
	(*rows)[len(*rows)-1] = int32(row)
}
