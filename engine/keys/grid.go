package keys

import (
	"math"
	"math/bits"

	"deephavengo/engine/mem"
)

// grid indexes one-word keys directly while they are dense. Its axes are the word's halves when the word packs
// several columns, else the whole word is the low axis. Nulls lie outside it.
type grid struct {
	paired    bool
	low, high axis

	cells   mem.Array[int32]
	base    uint64
	outside uint64 // the bits that no offset from base has
	lowBits uint8
}

// axis is the range of the values seen, and the log of the length that the grid has for it.
type axis struct {
	seen        bool
	least, most int64
	start       int64
	bits        int
}

// A grid may have cellsPerKey cells for each key, and spareCells more.
const (
	cellsPerKey = 16
	spareCells  = 512
)

func (a *axis) note(value int64) {
	if !a.seen {
		a.seen, a.least, a.most = true, value, value
	}
	a.least, a.most = min(a.least, value), max(a.most, value)
}

// widened covers the values seen. It at least doubles, so that keys are moved a logarithmic number of times.
func (a axis) widened(inUse bool) axis {
	span := uint64(a.most - a.least)
	if inUse && uint64(a.least-a.start)|uint64(a.most-a.start) < 1<<a.bits {
		return a
	}
	a.bits++
	if !inUse || bits.Len64(span) > a.bits {
		a.bits = bits.Len64(span)
	}
	a.start = a.least - int64((1<<a.bits-1-span)/2)
	return a
}

func (g *grid) note(word uint64) {
	switch low, high := int64(uint32(word)), int64(word>>32); {
	case g.paired && low != 0 && high != 0:
		g.low.note(low)
		g.high.note(high)
	case !g.paired && word != 0 && int64(word) != math.MinInt64:
		g.low.note(int64(word))
	}
}

func (g *grid) covers() bool { return len(g.cells.Values) > 0 }

// cell is nil for a word that the grid does not cover.
func (g *grid) cell(word uint64) *int32 {
	if offset := word - g.base; g.covers() && offset&g.outside == 0 {
		return &g.cells.Values[offset>>32<<(g.lowBits&63)|offset&math.MaxUint32]
	}
	return nil
}

// find reports whether all words were found.
func (g *grid) find(words []uint64, slots []int32) bool {
	var all int32
	cells, base, outside, lowBits := g.cells.Values, g.base, g.outside, g.lowBits&63
	slots = slots[:len(words)]
	if !g.paired {
		for i, word := range words {
			slot := Absent
			if offset := word - base; offset < uint64(len(cells)) {
				slot = cells[offset]
			}
			slots[i] = slot
			all |= slot
		}
		return all >= 0
	}
	for i, word := range words {
		slot := Absent
		if offset := word - base; offset&outside == 0 {
			slot = cells[offset>>32<<lowBits|offset&math.MaxUint32]
		}
		slots[i] = slot
		all |= slot
	}
	return all >= 0
}

// widenGrid moves the keys to a grid that covers them all, if they are dense enough.
func (x *index) widenGrid() error {
	const mostBits = 31
	old := x.grid
	low, high := old.low.widened(old.covers()), old.high.widened(old.covers())
	count, size := x.slots-len(x.freed.Values), low.bits+high.bits
	if count < fewestBatched || !low.seen || size > mostBits || 1<<size > cellsPerKey*count+spareCells ||
		old.covers() && low == old.low && high == old.high {
		return nil
	}
	cells, err := mem.Make[int32](1 << size)
	if err != nil {
		return err
	}
	mem.Fill(cells.Values, Absent)
	oldBuckets := x.hash.buckets
	defer oldBuckets.Free()
	defer old.cells.Free()
	x.hash, x.grid = hashed{width: 1}, grid{
		paired: old.paired, low: low, high: high, cells: cells, lowBits: uint8(low.bits),
		base: uint64(high.start<<32 + low.start), outside: ^((1<<high.bits-1)<<32 | (1<<low.bits - 1)),
	}
	for _, slot := range old.cells.Values {
		if slot >= 0 && err == nil {
			err = x.move(slot)
		}
	}
	for i := range oldBuckets.Values {
		for b, lane := &oldBuckets.Values[i], 0; lane < b.used() && err == nil; lane++ {
			err = x.move(*b.slotPlusOne(lane, 1) - 1)
		}
	}
	return err
}

func (x *index) move(slot int32) error {
	if cell := x.grid.cell(x.words.Values[slot]); cell != nil {
		*cell = slot
		return nil
	}
	if err := x.hash.reserve(nil, x.hash.count+1); err != nil {
		return err
	}
	x.hash.place(x.stored(slot), slot)
	return nil
}
