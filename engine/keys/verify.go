package keys

import (
	"slices"
	"unsafe"

	"deephavengo/engine/vec"
)

// impostors lists the few rows whose candidate slot has their tag but another key.
func (x *index) impostors(s *vec.Scratch, b *batch, slots []int32) []int32 {
	rows, stored, width := vec.Take[int32](s, len(slots))[:0], x.words.Values, x.width
	firsts := vec.Take[uint64](s, len(slots))[:len(slots)]
	switch fetch(firsts, stored, slots, width); width {
	case 1:
		for row, word := range b.words[:len(slots)] {
			if (firsts[row]^word)&^uint64(slots[row]>>31) != 0 {
				rows = append(rows, int32(row))
			}
		}
	case 2:
		held, sought := pairs(stored), pairs(b.words)[:len(slots)]
		for row, slot := range slots {
			if (firsts[row]^sought[row][0]|(held[slot&^(slot>>31)][1]^sought[row][1]))&^uint64(slot>>31) != 0 {
				rows = append(rows, int32(row))
			}
		}
	default:
		for row, slot := range slots {
			if slot >= 0 && !slices.Equal(x.stored(slot), b.words[row*width:][:width]) {
				rows = append(rows, int32(row))
			}
		}
	}
	if b.texts == nil {
		return rows
	}
	for _, row := range rows {
		slots[row] = Absent
	}
	return x.long.appendUnequal(s, rows, b.texts, slots)
}

// fetch reads the first word of each slot's key. The loop does nothing else, so that many cache misses overlap.
//
//go:noinline
func fetch(firsts, stored []uint64, slots []int32, width int) {
	firsts = firsts[:len(slots)]
	for row, slot := range slots {
		firsts[row] = stored[int(slot&^(slot>>31))*width]
	}
}

// appendUnequal compares the bytes of rows whose hashes and lengths equal those of their slots.
func (l *longTexts) appendUnequal(s *vec.Scratch, rows []int32, texts []string, slots []int32) []int32 {
	starts := vec.Take[int64](s, len(slots))
	vec.GatherValues(starts, l.starts.Values, slots, 0)
	touch(l.bytes.Values, starts, texts)
	for row, start := range starts {
		if text := texts[row]; start >= 0 && unsafe.String(&l.bytes.Values[start], len(text)) != text {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

// touch brings both ends of the stored strings into the cache, all at once.
//
//go:noinline
func touch(bytes []byte, starts []int64, texts []string) (sum byte) {
	for row, start := range starts[:len(texts)] {
		if start >= 0 {
			sum += bytes[start] + bytes[int(start)+len(texts[row])-1]
		}
	}
	return sum
}
