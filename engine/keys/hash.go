package keys

import (
	"math/bits"
	"math/rand/v2"
	"unsafe"

	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

// entry is a key's tag above its slot plus one, or 0 where there is none.
type entry uint64

func entryOf(tag uint32, slot int32) entry { return entry(tag)<<32 | entry(slot+1) }

func (e entry) tag() uint32 { return uint32(e >> 32) }

func (e entry) slot() int32 { return int32(e) - 1 }

// hashed is open addressing with linear probing. A search starts at the top bits of the key's tag, so growth and
// removal never read a key.
type hashed struct {
	entries      mem.Array[entry]
	shift        uint8
	count, limit int
}

// seed keeps input from being crafted to collide. No result depends on it.
var seed = rand.Uint64()

func fold(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

func mix(state, word uint64) uint64 { return fold(state^word, 0x9E3779B97F4A7C15) }

func finish(state uint64) uint32 { return uint32(state * 0xD6E8FEB86659FD93 >> 32) }

func tagOf(key []uint64) uint32 {
	state := seed
	for _, word := range key {
		state = mix(state, word)
	}
	return finish(state)
}

func pairs(words []uint64) [][2]uint64 {
	return unsafe.Slice((*[2]uint64)(unsafe.Pointer(unsafe.SliceData(words))), len(words)/2)
}

func tagsOf(s *vec.Scratch, words []uint64, width int) []uint32 {
	tags, start := vec.Take[uint32](s, len(words)/width), seed
	switch width {
	case 1:
		for i, word := range words[:len(tags)] {
			tags[i] = finish(mix(start, word))
		}
	case 2:
		keys := pairs(words)[:len(tags)]
		for i := range tags {
			tags[i] = finish(mix(mix(start, keys[i][0]), keys[i][1]))
		}
	default:
		for i := range tags {
			tags[i] = tagOf(words[i*width:][:width])
		}
	}
	return tags
}

func (h *hashed) home(tag uint32) int { return int(tag >> (h.shift & 31)) }

// candidates finds the first slot with each tag. It takes one step for all unfinished rows at a time, without a
// branch on what it loads, so that cache misses overlap.
func (h *hashed) candidates(s *vec.Scratch, tags []uint32, slots []int32) {
	entries, shift := h.entries.Values, h.shift&31
	first := vec.Take[entry](s, len(tags))[:len(tags)]
	for i, tag := range tags {
		first[i] = entries[tag>>shift]
	}
	pending, n := vec.Take[int32](s, len(tags)), 0
	slots = slots[:len(tags)]
	for i, e := range first {
		slots[i], pending[n] = e.slot(), int32(i)
		n += e.holdsOther(tags[i])
	}
	for step, mask := uint32(1), uint32(len(entries)-1); n > 0; step++ {
		rows := pending[:n]
		n = 0
		for _, row := range rows {
			tag := tags[row]
			e := entries[(tag>>shift+step)&mask]
			slots[row], pending[n] = e.slot(), row
			n += e.holdsOther(tag)
		}
	}
}

// holdsOther is 1 if the entry is taken by another tag, else 0.
func (e entry) holdsOther(tag uint32) int {
	return int(-uint64(e.tag()^tag) & -uint64(uint32(e)) >> 63)
}

func (h *hashed) put(at int, tag uint32, slot int32) {
	h.entries.Values[at] = entryOf(tag, slot)
	h.count++
}

// place adds an entry that is known to be new, where there is room.
func (h *hashed) place(e entry) {
	entries, at := h.entries.Values, h.home(e.tag())
	for entries[at] != 0 {
		at = (at + 1) & (len(entries) - 1)
	}
	entries[at] = e
	h.count++
}

func (h *hashed) grow() error { return h.reserve(h.limit + 1) }

// reserve makes room for n keys. A table that fits the cache is kept sparser, since there steps are the main cost.
func (h *hashed) reserve(n int) error {
	const cachedEntries = 1 << 16
	if n <= h.limit {
		return nil
	}
	size := max(16, 1<<bits.Len(uint(2*n-1)))
	limit := size / 2
	if size < cachedEntries {
		size *= 2
	}
	entries, err := mem.Make[entry](size)
	if err != nil {
		return err
	}
	clear(entries.Values)
	old := h.entries
	*h = hashed{entries: entries, shift: uint8(32 - bits.TrailingZeros(uint(size))), limit: limit}
	for _, e := range compact(old.Values) {
		h.place(e)
	}
	old.Free()
	return nil
}

// compact moves the taken entries to the front.
func compact(entries []entry) []entry {
	n := 0
	for _, e := range entries {
		entries[n] = e
		n += int(-uint64(uint32(e)) >> 63)
	}
	return entries[:n]
}

// remove closes the gap by moving later entries back, so that no tombstones build up.
func (h *hashed) remove(tag uint32, slot int32) {
	entries, mask, gap := h.entries.Values, len(h.entries.Values)-1, h.home(tag)
	for ; entries[gap] != entryOf(tag, slot); gap = (gap + 1) & mask {
		if entries[gap] == 0 {
			panic("keys: removed a slot that is not in use")
		}
	}
	for at := (gap + 1) & mask; entries[at] != 0; at = (at + 1) & mask {
		if (at-h.home(entries[at].tag()))&mask >= (at-gap)&mask {
			entries[gap], gap = entries[at], at
		}
	}
	entries[gap] = 0
	h.count--
}
