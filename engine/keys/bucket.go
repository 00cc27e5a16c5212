package keys

import "unsafe"

// bucket is one cache line: five keys of one word or three of two, then the slot plus one of each, then a state.
// Lanes fill from the first. An empty one has the key 0, and the slot Absent or, once a removal has emptied it, unsure.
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

// add needs a lane that is not in use.
func (b *bucket) add(width int, k key, slot int32) {
	b.set(b.used(), width, k, slot)
	b.halves()[stateAt]++
}

// welcomes reports that a key whose home this is is new and has room, or else promises nothing.
func (b *bucket) welcomes(k key, width int) bool {
	w := k.first
	return int(b.halves()[stateAt]) < lanesOf(width) && b[0] != w && b[1] != w && b[2] != w && b[3] != w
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

// unsure is the slot of a key that needs a closer look, as when it may have gone on from the bucket that was searched.
const unsure = Absent - 1

// missing is unsure or Absent, plus one.
func (b *bucket) missing() int32 { return (passedOne - 1 - b.halves()[stateAt]) >> 31 }

// bucketAt spares the loops below a bound, for which they have no register left.
func bucketAt(buckets []bucket, at int32) *bucket {
	return (*bucket)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(buckets)), int(at)*int(unsafe.Sizeof(bucket{}))))
}

// matchWords looks in one bucket for each key.
// The comparisons compile to conditional moves: branches on them would be mispredicted.
func matchWords(buckets []bucket, homes []int32, words []uint64, slots []int32) {
	words, slots = words[:len(homes)], slots[:len(homes)]
	for i, at := range homes {
		b, word := bucketAt(buckets, at), words[i]
		found, h := b.missing(), b.halves()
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
		slots[i] = found - 1
	}
}

// matchPairs is matchWords for keys of two words.
func matchPairs(buckets []bucket, homes []int32, words []uint64, slots []int32) {
	keys, slots := pairs(words)[:len(homes)], slots[:len(homes)]
	for i, at := range homes {
		b, k := bucketAt(buckets, at), keys[i]
		found, h := b.missing(), b.halves()
		if s := h[14]; (b[4]^k.first)|(b[5]^k.second) == 0 {
			found = s
		}
		if s := h[13]; (b[2]^k.first)|(b[3]^k.second) == 0 {
			found = s
		}
		if s := h[12]; (b[0]^k.first)|(b[1]^k.second) == 0 {
			found = s
		}
		slots[i] = found - 1
	}
}
