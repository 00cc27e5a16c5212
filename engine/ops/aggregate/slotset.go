package aggregate

import (
	"math/bits"
	"slices"

	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
)

// slotSet is a set of slots that remembers the order in which they were first added.
type slotSet struct {
	slots []int32
	marks mem.Array[uint64]
}

// add adds slots, all of which are below size.
func (set *slotSet) add(slots []int32, size int) error {
	if err := set.marks.Grow(kernel.Words(size), 0); err != nil || len(set.slots) == size {
		return err
	}
	n, marks := len(set.slots), set.marks.Values
	list := slices.Grow(set.slots, len(slots))[:n+len(slots)]
	for _, slot := range slots {
		word := &marks[slot>>6]
		list[n] = slot
		n += int(^*word >> (slot & 63) & 1)
		*word |= 1 << (slot & 63)
	}
	set.slots = list[:n]
	return nil
}

// sortIfDense sorts the slots if reading all marks costs about as much as they do.
func (set *slotSet) sortIfDense() {
	const wordsPerSlot = 16
	if len(set.marks.Values) <= wordsPerSlot*len(set.slots) {
		kernel.Indices(set.slots, set.marks.Values, 0)
	}
}

func (set *slotSet) reset() {
	for _, slot := range set.slots {
		set.marks.Values[slot>>6] = 0
	}
	set.slots = set.slots[:0]
}

// groupList is some groups, ordered by their rows in the result.
type groupList struct {
	slots []int32
	rows  []int64

	spareSlots, counts []int32
	spareRows          []int64
}

func (g *groupList) reset() { g.slots, g.rows = g.slots[:0], g.rows[:0] }

func (g *groupList) add(slot int32, row int64) {
	g.slots, g.rows = append(g.slots, slot), append(g.rows, row)
}

// sort fills in the rows of the slots, and orders both by them.
func (g *groupList) sort(rowOf []int64) {
	n := len(g.slots)
	g.rows = slices.Grow(g.rows[:0], n)[:n]
	for i, slot := range g.slots {
		g.rows[i] = rowOf[slot]
	}
	if slices.IsSorted(g.rows) {
		return
	}
	least := slices.Min(g.rows)
	width := bits.Len64(uint64(slices.Max(g.rows) - least))
	// Digits grow with the list, so that neither the counters nor the number of passes dominate.
	digit := min(max(bits.Len(uint(n)), 4), mostDigitBits)
	passes := (width + digit - 1) / digit
	digit = (width + passes - 1) / passes
	g.spareSlots, g.spareRows = slices.Grow(g.spareSlots[:0], n)[:n], slices.Grow(g.spareRows[:0], n)[:n]
	for shift := 0; shift < width; shift += digit {
		g.distribute(least, shift, digit)
	}
}

const mostDigitBits = 11

// distribute is one pass of a radix sort.
func (g *groupList) distribute(least int64, shift, digit int) {
	g.counts = slices.Grow(g.counts[:0], 1<<digit)[:1<<digit]
	starts, mask := g.counts, int64(1)<<digit-1
	clear(starts)
	for _, row := range g.rows {
		starts[(row-least)>>(shift&63)&mask]++
	}
	total := int32(0)
	for i, count := range starts {
		starts[i], total = total, total+count
	}
	slots, rows := g.spareSlots, g.spareRows
	for i, row := range g.rows {
		at := &starts[(row-least)>>(shift&63)&mask]
		slots[*at], rows[*at] = g.slots[i], row
		*at++
	}
	g.slots, g.rows, g.spareSlots, g.spareRows = slots, rows, g.slots, g.rows
}
