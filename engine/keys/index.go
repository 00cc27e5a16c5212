package keys

import (
	"math"
	"slices"

	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

// index maps keys of a fixed number of words to slots. A key is in the grid if the grid covers it, else it is hashed.
type index struct {
	width int
	slots int
	words mem.Array[uint64] // width per slot
	freed mem.Array[int32]
	grid  grid
	hash  hashed
	long  longTexts
}

// batch is the keys of a chunk's rows.
type batch struct {
	words []uint64
	// texts is set when some rows are strings too long to be their own words.
	texts []string
	// added, if it is not nil, collects the rows that got a new slot.
	added *[]int32
}

// fewestBatched is the number of rows from which passes over all of them beat one search after another.
const fewestBatched = 8

func (x *index) stored(slot int32) []uint64 {
	return x.words.Values[int(slot)*x.width:][:x.width]
}

func (x *index) holds(slot int32, b *batch, row int) bool {
	key := b.words[row*x.width:][:x.width]
	return slices.Equal(x.stored(slot), key) && (b.texts == nil || !isLong(key[1]) || x.long.at(slot, key[1]) == b.texts[row])
}

func (x *index) resolve(s *vec.Scratch, b *batch, slots []int32, insert bool) {
	var tags []uint32
	switch {
	case x.grid.covers():
		if x.grid.find(b.words, slots) {
			return
		}
		x.findOutsideGrid(s, b.words, slots)
	default:
		tags = tagsOf(s, b.words, x.width)
		if x.findHashed(s, b, tags, slots) {
			return
		}
	}
	if insert {
		s.Fail(x.addAbsent(s, b, tags, slots))
	}
}

func (x *index) findOutsideGrid(s *vec.Scratch, words []uint64, slots []int32) {
	if x.hash.count == 0 {
		return
	}
	rows := negatives(s, slots)
	rest, found := vec.Take[uint64](s, len(rows)), vec.Take[int32](s, len(rows))
	vec.GatherValues(rest, words, rows, 0)
	x.findHashed(s, &batch{words: rest}, tagsOf(s, rest, 1), found)
	for i, row := range rows {
		slots[row] = found[i]
	}
}

// negatives lists the rows that have no slot.
func negatives(s *vec.Scratch, slots []int32) []int32 {
	rows, n := vec.Take[int32](s, len(slots)), 0
	for row, slot := range slots {
		rows[n] = int32(row)
		n += int(uint32(slot) >> 31)
	}
	return rows[:n]
}

// findHashed reports whether all keys were found.
func (x *index) findHashed(s *vec.Scratch, b *batch, tags []uint32, slots []int32) bool {
	if x.hash.count == 0 {
		mem.Fill(slots, Absent)
		return false
	}
	if len(slots) >= fewestBatched {
		x.hash.candidates(s, tags, slots)
		for _, row := range x.impostors(s, b, slots) {
			_, slots[row] = x.search(b, int(row), tags[row])
		}
		return !anyNegative(slots)
	}
	var all int32
	for row, tag := range tags {
		_, slots[row] = x.search(b, row, tag)
		all |= slots[row]
	}
	return all >= 0
}

// search returns a key's slot, or Absent and the position where it belongs.
func (x *index) search(b *batch, row int, tag uint32) (position int, slot int32) {
	entries := x.hash.entries.Values
	for at := x.hash.home(tag); ; at = (at + 1) & (len(entries) - 1) {
		if e := entries[at]; e == 0 || e.tag() == tag && x.holds(e.slot(), b, row) {
			return at, e.slot()
		}
	}
}

// addAbsent gives a slot to each row that has none. tags is nil when there is a grid.
func (x *index) addAbsent(s *vec.Scratch, b *batch, tags []uint32, slots []int32) error {
	rows := negatives(s, slots)
	if x.slots+len(rows) >= math.MaxInt32 {
		return fault.Input("an operation can hold at most %d different keys", math.MaxInt32-1)
	}
	if err := x.words.Reserve(len(rows) * x.width); err != nil {
		return err
	}
	hashedBefore := x.hash.count
	for _, row := range rows {
		var tag uint32
		if tags != nil {
			tag = tags[row]
		} else if cell := x.grid.cell(b.words[row]); cell != nil {
			if *cell < 0 {
				*cell = x.store(b, int(row))
			}
			slots[row] = *cell
			continue
		} else {
			tag = tagOf(b.words[row : row+1])
		}
		if x.hash.count >= x.hash.limit {
			if err := x.hash.grow(); err != nil {
				return err
			}
		}
		at, slot := x.search(b, int(row), tag)
		if slot < 0 {
			slot = x.store(b, int(row))
			x.hash.put(at, tag, slot)
			if b.texts != nil && isLong(b.words[2*row+1]) {
				if err := x.long.add(x, slot, b.texts[row]); err != nil {
					return err
				}
			}
		}
		slots[row] = slot
	}
	if x.width == 1 && x.hash.count > hashedBefore {
		return x.widenGrid()
	}
	return nil
}

func (x *index) store(b *batch, row int) int32 {
	slot := int32(x.slots)
	if last := len(x.freed.Values) - 1; last >= 0 {
		slot, x.freed.Values = x.freed.Values[last], x.freed.Values[:last]
	} else {
		x.slots++
		x.words.Values = x.words.Values[:x.slots*x.width]
	}
	if x.width == 1 {
		x.words.Values[slot] = b.words[row]
		x.grid.note(b.words[row])
	} else {
		for i, word := range b.words[row*x.width:][:x.width] {
			x.words.Values[int(slot)*x.width+i] = word
		}
	}
	if b.added != nil {
		*b.added = append(*b.added, int32(row))
	}
	return slot
}

func (x *index) remove(slot int32) {
	key := x.stored(slot)
	if cell := x.grid.cell(key[0]); cell != nil {
		*cell = Absent
	} else {
		x.hash.remove(tagOf(key), slot)
	}
	x.long.remove(slot, key)
	clear(key)
	if x.freed.Append(slot) != nil { // at the memory limit, removal must still work
		x.freed.Values = append(x.freed.Values, slot)
	}
}

func (x *index) free() {
	x.words.Free()
	x.freed.Free()
	x.grid.cells.Free()
	x.hash.entries.Free()
	x.long.starts.Free()
	x.long.bytes.Free()
}
