package keys

import (
	"math"

	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/vec"
)

// index maps keys of one or two words to slots. A key is in the grid if the grid covers it, else it is hashed.
type index struct {
	slots int
	words mem.Array[uint64] // by slot
	freed mem.Array[int32]
	grid  grid
	hash  hashed
	long  longTexts
	// mostlyNew is set when the last insert added most of its keys, so that the next does not try to find them first.
	mostlyNew bool
}

// batch is the keys of a chunk's rows.
type batch struct {
	words []uint64
	// texts is set when some rows are strings too long to be their own words.
	texts []string
	// added, if it is not nil, collects the rows that got a new slot.
	added *[]int32
}

// fewestBatched is the number of rows or keys from which an array that speeds them up repays its making.
const fewestBatched = 8

func (x *index) stored(slot int32) key { return x.hash.keyAt(x.words.Values, int(slot)) }

func (x *index) resolve(s *vec.Scratch, b *batch, slots []int32, insert bool) {
	var tags []uint32
	if x.grid.covers() {
		if x.grid.find(b.words, slots) {
			return
		}
		x.findOutsideGrid(s, b.words, slots)
	} else {
		if tags = x.hash.tagsOf(s, b.words); x.hash.count == 0 || insert && x.mostlyNew {
			mem.Fill(slots, Absent)
		} else {
			x.findHashed(s, b, tags, slots)
		}
	}
	if before := x.hash.count; insert && anyNegative(slots) {
		s.Fail(x.addAbsent(s, b, tags, slots))
		x.mostlyNew = 2*(x.hash.count-before) > len(slots)
	}
}

func (x *index) findOutsideGrid(s *vec.Scratch, words []uint64, slots []int32) {
	if x.hash.count == 0 {
		return
	}
	rows := negatives(s, slots)
	rest, found := vec.Take[uint64](s, len(rows)), vec.Take[int32](s, len(rows))
	vec.GatherValues(rest, words, rows, 0)
	x.hash.find(s, rest, x.hash.tagsOf(s, rest), found)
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

func (x *index) findHashed(s *vec.Scratch, b *batch, tags []uint32, slots []int32) {
	if x.hash.find(s, b.words, tags, slots); b.texts != nil {
		for _, row := range x.long.impostors(s, b.texts, slots) {
			slots[row] = x.searchLong(x.hash.keyAt(b.words, int(row)), tags[row], b.texts[row])
		}
	}
}

func (x *index) searchLong(k key, tag uint32, text string) int32 {
	return x.hash.searchAll(k, tag, func(slot int32) bool { return x.long.at(slot, k.second) == text })
}

// addAbsent gives a slot to each row that has none. tags is nil when there is a grid.
func (x *index) addAbsent(s *vec.Scratch, b *batch, tags []uint32, slots []int32) (err error) {
	rows := negatives(s, slots)
	if x.slots+len(rows) >= math.MaxInt32 {
		return fault.Input("an operation can hold at most %d different keys", math.MaxInt32-1)
	}
	if err := x.words.Reserve(len(rows) * x.hash.width); err != nil {
		return err
	}
	if tags != nil {
		vec.GatherValues(tags, tags, rows, 0)
		tags = tags[:len(rows)]
	}
	hashedBefore := x.hash.count
	for i, row := range rows {
		k := x.hash.keyAt(b.words, int(row))
		if tags != nil {
			if i%prefetchRows == 0 {
				x.hash.prefetchAfter(tags, i)
			}
			slots[row], err = x.addHashed(s, b, row, k, tags[i])
		} else if cell := x.grid.cell(k.first); cell == nil {
			slots[row], err = x.addHashed(s, b, row, k, x.hash.tagOf(k))
		} else {
			if *cell < 0 {
				*cell = x.store(b, row, k)
			}
			slots[row] = *cell
		}
		if err != nil {
			return err
		}
	}
	if x.hash.width == 1 && x.hash.count > hashedBefore {
		return x.widenGrid()
	}
	return nil
}

// addHashed searches again, since an earlier row of the batch may have had the key.
func (x *index) addHashed(s *vec.Scratch, b *batch, row int32, k key, tag uint32) (slot int32, err error) {
	if x.hash.count == x.hash.limit {
		if err := x.hash.reserve(s.Ctx, x.hash.count+1); err != nil {
			return 0, err
		}
	}
	long := b.texts != nil && isLong(k.second)
	if slot = x.hash.search(k, tag); slot >= 0 && long {
		slot = x.searchLong(k, tag, b.texts[row])
	}
	if slot >= 0 {
		return slot, nil
	}
	slot = x.store(b, row, k)
	if x.hash.place(k, tag, slot); long {
		err = x.long.add(x, slot, b.texts[row])
	}
	return slot, err
}

func (x *index) store(b *batch, row int32, k key) int32 {
	slot := int32(x.slots)
	if last := len(x.freed.Values) - 1; last >= 0 {
		slot, x.freed.Values = x.freed.Values[last], x.freed.Values[:last]
	} else {
		x.slots++
		x.words.Values = x.words.Values[:x.slots*x.hash.width]
	}
	if x.hash.width == 1 {
		x.words.Values[slot] = k.first
		x.grid.note(k.first)
	} else {
		pairs(x.words.Values)[slot] = k
	}
	if b.added != nil {
		*b.added = append(*b.added, row)
	}
	return slot
}

func (x *index) remove(slot int32) {
	k := x.stored(slot)
	if cell := x.grid.cell(k.first); cell != nil {
		*cell = Absent
	} else {
		x.hash.remove(k, slot)
	}
	x.long.remove(slot, k)
	if x.freed.Append(slot) != nil { // at the memory limit, removal must still work
		x.freed.Values = append(x.freed.Values, slot)
	}
}

func (x *index) free() {
	x.words.Free()
	x.freed.Free()
	x.grid.cells.Free()
	x.hash.buckets.Free()
	x.long.starts.Free()
	x.long.bytes.Free()
}
