package keys

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"unsafe"

	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

// key is one word, with 0 for the second, or two.
type key struct{ first, second uint64 }

func pairs(words []uint64) []key {
	return unsafe.Slice((*key)(unsafe.Pointer(unsafe.SliceData(words))), len(words)/2)
}

// hashed is open addressing by buckets, which hold the keys themselves so that a search misses the cache once. A key
// whose home bucket is full goes to the next.
type hashed struct {
	buckets      mem.Array[bucket]
	width        int
	count, limit int
}

// cachedBuckets is the size of a table that fills the L2 cache.
const cachedBuckets = 1 << 13

// seed keeps input from being crafted to collide. No result depends on it.
var seed = rand.Uint64()

func mix(state, word uint64) uint64 {
	hi, lo := bits.Mul64(state^word, 0x9E3779B97F4A7C15)
	return hi ^ lo
}

func finish(state uint64) uint32 { return uint32(state * 0xD6E8FEB86659FD93 >> 32) }

func home(tag uint32, buckets int) int { return int(uint64(tag) * uint64(buckets) >> 32) }

func (h *hashed) keyAt(words []uint64, i int) key {
	if h.width == 1 {
		return key{words[i], 0}
	}
	return key{words[2*i], words[2*i+1]}
}

func (h *hashed) tagOf(k key) uint32 {
	if h.width == 1 {
		return finish(mix(seed, k.first))
	}
	return finish(mix(mix(seed, k.first), k.second))
}

func (h *hashed) tagsOf(s *vec.Scratch, words []uint64) []uint32 {
	tags, start := vec.Take[uint32](s, len(words)>>(h.width-1)), seed
	if h.width == 1 {
		for i, word := range words[:len(tags)] {
			tags[i] = finish(mix(start, word))
		}
		return tags
	}
	for i, k := range pairs(words)[:len(tags)] {
		tags[i] = finish(mix(mix(start, k.first), k.second))
	}
	return tags
}

func (h *hashed) next(at int) int {
	if at+1 == len(h.buckets.Values) {
		return 0
	}
	return at + 1
}

const prefetchRows = 16

// prefetchAfter is called at every prefetchRows rows. It asks for buckets far enough ahead that they arrive in time.
func (h *hashed) prefetchAfter(tags []uint32, row int) {
	lo, hi := row+2*prefetchRows, min(row+3*prefetchRows, len(tags))
	if row == 0 {
		lo = 0
	}
	if lo < hi && len(h.buckets.Values) >= cachedBuckets {
		prefetch(h.buckets.Values, tags[lo:hi])
	}
}

// find writes the slot of each key.
func (h *hashed) find(s *vec.Scratch, words []uint64, tags []uint32, slots []int32) {
	buckets, unsure := h.buckets.Values, vec.Take[int32](s, len(tags))[:0]
	match := func(lo, hi int) {
		if h.width == 1 {
			matchWords(buckets, tags[lo:hi], words[lo:], slots[lo:], &unsure, lo)
		} else {
			matchPairs(buckets, tags[lo:hi], words[2*lo:], slots[lo:], &unsure, lo)
		}
	}
	if len(buckets) < cachedBuckets {
		match(0, len(tags))
	} else {
		for lo := 0; lo < len(tags); lo += prefetchRows {
			h.prefetchAfter(tags, lo)
			match(lo, min(lo+prefetchRows, len(tags)))
		}
		later, oneBucket := vec.Take[uint32](s, len(unsure)), uint32(1<<32/uint64(len(buckets)))
		for i, row := range unsure {
			later[i] = tags[row] + oneBucket
		}
		prefetch(buckets, later)
	}
	for _, row := range unsure {
		slots[row] = h.search(h.keyAt(words, int(row)), tags[row])
	}
}

// search returns the slot of a key, or Absent.
func (h *hashed) search(k key, tag uint32) int32 {
	buckets := h.buckets.Values
	for at, left := home(tag, len(buckets)), len(buckets); left > 0; at, left = h.next(at), left-1 {
		b := &buckets[at]
		if lane := b.laneOf(k, h.width); lane < b.used() {
			return *b.slotPlusOne(lane, h.width) - 1
		} else if b.passed() == 0 {
			break
		}
	}
	return Absent
}

// searchAll is search for words that several keys may share. It returns the slot that is accepted.
func (h *hashed) searchAll(k key, tag uint32, accept func(slot int32) bool) int32 {
	buckets := h.buckets.Values
	for at, left := home(tag, len(buckets)), len(buckets); left > 0; at, left = h.next(at), left-1 {
		b := &buckets[at]
		for lane := range b.used() {
			if slot := *b.slotPlusOne(lane, h.width) - 1; b.key(lane, h.width) == k && accept(slot) {
				return slot
			}
		}
		if b.passed() == 0 {
			break
		}
	}
	return Absent
}

// place adds a key that is known to be new, where there is room.
func (h *hashed) place(k key, tag uint32, slot int32) {
	h.count++
	for at := home(tag, len(h.buckets.Values)); ; at = h.next(at) {
		b := &h.buckets.Values[at]
		if lane := b.used(); lane < lanesOf(h.width) {
			b.set(lane, h.width, k, slot)
			b.halves()[stateAt]++
			return
		}
		b.halves()[stateAt] += passedOne
	}
}

// reserve makes room for n keys, in half of the lanes or a little more. Then one key in twenty leaves its home. The
// context may be nil. After an error the table is as it was.
func (h *hashed) reserve(ctx *exec.Context, n int) error {
	if n <= h.limit {
		return nil
	}
	halvesPerBucket := 9 - 3*h.width
	size := 2*max(n, 2*h.limit)/halvesPerBucket + 1
	buckets, err := mem.Make[bucket](size)
	if err != nil {
		return err
	}
	grown := hashed{buckets: buckets, width: h.width, limit: size * halvesPerBucket / 2}
	if err = inStretches(ctx, buckets.Values, func(fresh []bucket) { clear(fresh) }); err == nil {
		err = inStretches(ctx, h.buckets.Values, grown.placeAll)
	}
	if err == nil {
		*h, grown = grown, *h
	}
	grown.buckets.Free()
	return err
}

func (h *hashed) placeAll(old []bucket) {
	for i := range old {
		b := &old[i]
		for lane := range b.used() {
			k := b.key(lane, h.width)
			h.place(k, h.tagOf(k), *b.slotPlusOne(lane, h.width)-1)
		}
	}
}

func inStretches(ctx *exec.Context, buckets []bucket, visit func([]bucket)) error {
	for stretch := range slices.Chunk(buckets, cachedBuckets) {
		if ctx != nil && len(buckets) > cachedBuckets {
			if err := ctx.Err(); err != nil {
				return err
			}
		}
		visit(stretch)
	}
	return nil
}

func (h *hashed) remove(k key, slot int32) {
	h.count--
	for at := home(h.tagOf(k), len(h.buckets.Values)); ; at = h.next(at) {
		b := &h.buckets.Values[at]
		for lane, last := 0, b.used()-1; lane <= last; lane++ {
			if *b.slotPlusOne(lane, h.width) == slot+1 {
				b.set(lane, h.width, b.key(last, h.width), *b.slotPlusOne(last, h.width)-1)
				b.set(last, h.width, key{}, Absent)
				b.halves()[stateAt]--
				return
			}
		}
		if b.passed() == 0 {
			panic("keys: removed a slot that is not in use")
		}
		b.halves()[stateAt] -= passedOne
	}
}
