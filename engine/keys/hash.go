package keys

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"unsafe"

	"deephavengo/engine/exec"
	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
	"deephavengo/engine/prefetch"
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

func home(state uint64, buckets int) int {
	return int(state * 0xD6E8FEB86659FD93 >> 32 * uint64(buckets) >> 32)
}

func (h *hashed) keyAt(words []uint64, i int) key {
	if h.width == 1 {
		return key{words[i], 0}
	}
	return key{words[2*i], words[2*i+1]}
}

func (h *hashed) homeOf(k key) int {
	state := mix(seed, k.first)
	if h.width > 1 {
		state = mix(state, k.second)
	}
	return home(state, len(h.buckets.Values))
}

// homesOf returns the home bucket of each key.
func (h *hashed) homesOf(s *vec.Scratch, words []uint64) []int32 {
	homes, start, buckets := vec.Take[int32](s, len(words)>>(h.width-1)), seed, len(h.buckets.Values)
	if h.width == 1 {
		for i, word := range words[:len(homes)] {
			homes[i] = int32(home(mix(start, word), buckets))
		}
		return homes
	}
	for i, k := range pairs(words)[:len(homes)] {
		homes[i] = int32(home(mix(mix(start, k.first), k.second), buckets))
	}
	return homes
}

// wordsAt returns the keys of some rows.
func (h *hashed) wordsAt(s *vec.Scratch, words []uint64, rows []int32) []uint64 {
	picked := vec.Take[uint64](s, len(rows)*h.width)
	if h.width == 1 {
		vec.GatherValues(picked, words, rows, 0)
	} else {
		vec.GatherValues(pairs(picked), pairs(words), rows, 0)
	}
	return picked
}

func (h *hashed) next(at int) int {
	if at+1 == len(h.buckets.Values) {
		return 0
	}
	return at + 1
}

const prefetchRows = 32

// prefetchAfter is called at every prefetchRows rows. It asks for buckets far enough ahead that they arrive in time.
func (h *hashed) prefetchAfter(homes []int32, row int) {
	lo, hi := row+2*prefetchRows, min(row+3*prefetchRows, len(homes))
	if row == 0 {
		lo = 0
	}
	if lo < hi && len(h.buckets.Values) >= cachedBuckets {
		prefetch.At(h.buckets.Values, homes[lo:hi], 0)
	}
}

// find writes the slot of each key.
func (h *hashed) find(s *vec.Scratch, words []uint64, slots []int32) {
	homes := h.homesOf(s, words)
	h.match(words, homes, slots)
	rows := rowsWhere(s, slots, kernel.Eq, unsure)
	// The keys that left their homes go to the next buckets together, where most of them are.
	for round := 0; round < 3 && len(rows) >= fewestBatched; round++ {
		later, found := vec.Take[int32](s, len(rows)), vec.Take[int32](s, len(rows))
		for i, row := range rows {
			later[i] = int32(h.next(int(homes[row])))
			homes[row] = later[i]
		}
		h.match(h.wordsAt(s, words, rows), later, found)
		for i, row := range rows {
			slots[row] = found[i]
		}
		still := rowsWhere(s, found, kernel.Eq, unsure)
		vec.GatherValues(still, rows, still, 0)
		rows = still
	}
	for _, row := range rows {
		slots[row] = h.search(h.keyAt(words, int(row)))
	}
}

// match looks for each key in one bucket.
func (h *hashed) match(words []uint64, homes, slots []int32) {
	buckets, step := h.buckets.Values, prefetchRows
	if len(buckets) < cachedBuckets {
		step = len(homes)
	}
	for lo := 0; lo < len(homes); lo += step {
		some := homes[lo:min(lo+step, len(homes))]
		if h.prefetchAfter(homes, lo); h.width == 1 {
			matchWords(buckets, some, words[lo:], slots[lo:])
		} else {
			matchPairs(buckets, some, words[2*lo:], slots[lo:])
		}
	}
}

// search returns the slot of a key, or Absent.
func (h *hashed) search(k key) int32 {
	buckets := h.buckets.Values
	for at, left := h.homeOf(k), len(buckets); left > 0; at, left = h.next(at), left-1 {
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
func (h *hashed) searchAll(k key, accept func(slot int32) bool) int32 {
	buckets := h.buckets.Values
	for at, left := h.homeOf(k), len(buckets); left > 0; at, left = h.next(at), left-1 {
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
func (h *hashed) place(k key, slot int32) {
	h.count++
	for at := h.homeOf(k); ; at = h.next(at) {
		b := &h.buckets.Values[at]
		if b.used() < lanesOf(h.width) {
			b.add(h.width, k, slot)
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
			h.place(k, *b.slotPlusOne(lane, h.width)-1)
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
	for at := h.homeOf(k); ; at = h.next(at) {
		b := &h.buckets.Values[at]
		for lane, last := 0, b.used()-1; lane <= last; lane++ {
			if *b.slotPlusOne(lane, h.width) == slot+1 {
				b.set(lane, h.width, b.key(last, h.width), *b.slotPlusOne(last, h.width)-1)
				b.set(last, h.width, key{}, unsure)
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
