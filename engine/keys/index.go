package keys

import (
	"errors"
	"math"

	"deephavengo/engine/fault"
	"deephavengo/engine/kernel"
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

func (x *index) setWords(slot int32, k key) {
	if x.hash.width == 1 {
		x.words.Values[slot] = k.first
	} else {
		pairs(x.words.Values)[slot] = k
	}
}

func (x *index) resolve(s *vec.Scratch, b *batch, slots []int32, insert bool) {
	switch {
	case x.grid.covers():
		if x.grid.find(b.words, slots) {
			return
		}
		x.findOutsideGrid(s, b.words, slots)
	case x.hash.count == 0 || insert && x.mostlyNew:
		mem.Fill(slots, Absent)
	default:
		x.findHashed(s, b, slots)
	}
	if before := x.hash.count; insert && anyNegative(slots) {
		s.Fail(x.addAbsent(s, b, slots))
		x.mostlyNew = 4*(x.hash.count-before) > 3*len(slots)
	}
}

func (x *index) findOutsideGrid(s *vec.Scratch, words []uint64, slots []int32) {
	if x.hash.count == 0 {
		return
	}
	rows := negatives(s, slots)
	found := vec.Take[int32](s, len(rows))
	x.hash.find(s, x.hash.wordsAt(s, words, rows), found)
	for i, row := range rows {
		slots[row] = found[i]
	}
}

// negatives lists the rows that have no slot.
func negatives(s *vec.Scratch, slots []int32) []int32 { return rowsWhere(s, slots, kernel.Lt, 0) }

func rowsWhere(s *vec.Scratch, slots []int32, test kernel.Cmp, bound int32) []int32 {
	mask, rows := vec.Take[uint64](s, kernel.Words(len(slots))), vec.Take[int32](s, len(slots))
	kernel.Compare(test, mask, slots, []int32{bound})
	return rows[:kernel.Indices(rows, mask, 0)]
}

func (x *index) findHashed(s *vec.Scratch, b *batch, slots []int32) {
	if x.hash.find(s, b.words, slots); b.texts != nil {
		for _, row := range x.long.impostors(s, b.texts, slots) {
			slots[row] = x.searchLong(x.hash.keyAt(b.words, int(row)), b.texts[row])
		}
	}
}

func (x *index) searchLong(k key, text string) int32 {
	return x.hash.searchAll(k, func(slot int32) bool { return x.long.at(slot, k.second) == text })
}

func (x *index) checkRoom(keys int) error {
	if x.slots+keys >= math.MaxInt32 {
		return fault.Input("an operation can hold at most %d different keys", math.MaxInt32-1)
	}
	return nil
}

// addAbsent gives a slot to each row that has none.
func (x *index) addAbsent(s *vec.Scratch, b *batch, slots []int32) (err error) {
	rows := negatives(s, slots)
	if err := errors.Join(x.checkRoom(len(rows)), x.words.Reserve(len(rows)*x.hash.width)); err != nil {
		return err
	}
	hashedBefore := x.hash.count
	if !x.grid.covers() && x.hash.count+len(rows) <= x.hash.limit {
		err = x.addWithinLimit(s, b, rows, slots)
	} else {
		for i := 0; i < len(rows) && err == nil; i++ {
			slots[rows[i]], err = x.add(s, b, rows[i])
		}
	}
	if err == nil && x.hash.width == 1 && x.hash.count > hashedBefore {
		return x.widenGrid()
	}
	return err
}

// addWithinLimit is add for rows whose buckets can be fetched ahead, since the table will not grow.
func (x *index) addWithinLimit(s *vec.Scratch, b *batch, rows, slots []int32) (err error) {
	h := &x.hash
	words := h.wordsAt(s, b.words, rows)
	homes := h.homesOf(s, words)
	for i, row := range rows {
		if i%prefetchRows == 0 {
			h.prefetchAfter(homes, i)
		}
		if k, at := h.keyAt(words, i), &h.buckets.Values[homes[i]]; b.texts == nil && at.welcomes(k, h.width) {
			slots[row] = x.store(b, row, k)
			at.add(h.width, k, slots[row])
			h.count++
		} else if slots[row], err = x.add(s, b, row); err != nil {
			return err
		}
	}
	return nil
}

// add searches again, since an earlier row of the batch may have had the key.
func (x *index) add(s *vec.Scratch, b *batch, row int32) (slot int32, err error) {
	k := x.hash.keyAt(b.words, int(row))
	if cell := x.grid.cell(k.first); cell != nil {
		if *cell < 0 {
			*cell = x.store(b, row, k)
		}
		return *cell, nil
	}
	if x.hash.count == x.hash.limit {
		if err := x.hash.reserve(s.Ctx, x.hash.count+1); err != nil {
			return 0, err
		}
	}
	long := b.texts != nil && isLong(k.second)
	if slot = x.hash.search(k); slot >= 0 && long {
		slot = x.searchLong(k, b.texts[row])
	}
	if slot >= 0 {
		return slot, nil
	}
	slot = x.store(b, row, k)
	if x.hash.place(k, slot); long {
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
	if x.setWords(slot, k); x.hash.width == 1 {
		x.grid.note(k.first)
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
