package orderbook

import (
	"math/bits"
	"math/rand/v2"
)

// index finds a resting order's slot by its ID, with linear probing. Most orders have a new ID, and in a deep book
// looking for it is a cache miss: this takes one where Go's map takes two or three, and it can be taken early.
type index struct {
	cells []cell
	count int
}

// cell is free when its slot is 0.
type cell struct {
	hash uint32
	slot int32
}

// hashSeed keeps any choice of IDs from being slow.
var hashSeed = rand.Uint64()

func hashOf(id int64) uint32 {
	const odd = 0x9e3779b97f4a7c15
	hi, lo := bits.Mul64(uint64(id)^hashSeed, odd)
	return uint32((hi ^ lo) * odd >> 32)
}

func (x *index) mask() uint32 { return uint32(len(x.cells) - 1) }

func (x *index) find(id int64, orders []resting) int32 {
	if x.count == 0 {
		return 0
	}
	hash := hashOf(id)
	for i := hash; ; i++ {
		if c := x.cells[i&x.mask()]; c.slot == 0 || c.hash == hash && orders[c.slot].id == id {
			return c.slot
		}
	}
}

// warm reads the cells of coming orders. These loads do not depend on each other, so their misses overlap.
//
//go:noinline
func (x *index) warm(orders []Order) (sum int32) {
	for i := 0; i < len(orders) && x.count > 0; i++ {
		sum += x.cells[hashOf(orders[i].ID)&x.mask()].slot
	}
	return sum
}

func (x *index) add(id int64, slot int32) {
	if x.count++; 2*x.count > len(x.cells) {
		old := x.cells
		x.cells = make([]cell, max(8, 2*len(old)))
		for _, c := range old {
			if c.slot != 0 {
				x.place(c)
			}
		}
	}
	x.place(cell{hashOf(id), slot})
}

func (x *index) place(c cell) {
	i := c.hash
	for x.cells[i&x.mask()].slot != 0 {
		i++
	}
	x.cells[i&x.mask()] = c
}

// remove moves later cells back into the gap, so that no tombstones gather.
func (x *index) remove(id int64, slot int32) {
	mask := x.mask()
	gap := hashOf(id) & mask
	for x.cells[gap].slot != slot {
		gap = (gap + 1) & mask
	}
	for i := (gap + 1) & mask; x.cells[i].slot != 0; i = (i + 1) & mask {
		if (i-x.cells[i].hash)&mask >= (i-gap)&mask {
			x.cells[gap], gap = x.cells[i], i
		}
	}
	x.cells[gap] = cell{}
	x.count--
}
