package grouped

import (
	"math/bits"
	"math/rand/v2"

	"deephavengo/engine/mem"
	"deephavengo/engine/order"
)

// cell says where a slot's rows are. It holds no pointer, so that millions of keys cost the collector nothing.
type cell struct {
	// slab is the position of the array's slab, or the complement of that of the tree.
	slab     int32
	start, n int32
	// room is 0 for an array that has no room of its own, else one more than the log of its size.
	room    uint8
	touched bool
}

func (c *cell) inTree() bool { return c.slab < 0 }

func (c *cell) size() int32 { return int32(int64(1) << (c.room & 63) >> 1) }

// capacity leaves a quarter of a large array's room for staggering its start. Arrays fill at about the same rate, so
// aligned ones would compete for the same few cache sets.
func (c *cell) capacity() int32 { return c.size() - c.size()&^(ownSlab-1)/4 }

// Arrays of ownSlab entries or more have a slab each. Smaller ones share slabs of up to sharedSlab.
const (
	ownSlab     = 1 << 11
	sharedSlab  = 1 << 17
	lineEntries = 4
)

// storage holds the arrays and trees of cells. The first slab has the rows that were loaded, without gaps.
type storage struct {
	slabs                []mem.Array[order.Entry]
	trees                []order.Tree
	freeSlabs, freeTrees []int32
	// unused is the rest of the newest shared slab.
	unused cell
	// freed has, for each room, the first free array. Its first entry says where the next is, and slab 0 ends the list.
	freed [13]cell
}

func (st *storage) array(c *cell) []order.Entry {
	return st.slabs[c.slab].Values[c.start:][:c.n]
}

// grow moves an array to where it has room for n entries.
func (st *storage) grow(c *cell, n int32) (err error) {
	moved := cell{n: c.n, room: uint8(bits.Len32(uint32(n-1)) + 1), touched: c.touched}
	if moved.capacity() < n {
		moved.room++
	}
	switch size := moved.size(); {
	case size >= ownSlab:
		moved.slab, err = st.addSlab(int(size))
		moved.start = rand.Int32N(size/4) &^ (lineEntries - 1)
	case st.freed[moved.room].slab != 0:
		first := &st.freed[moved.room]
		link := st.slabs[first.slab].Values[first.start]
		moved.slab, moved.start, first.slab, first.start = first.slab, first.start, int32(link.Code), int32(link.Key)
	default:
		if size >= mostScanned {
			size += lineEntries
		}
		if st.unused.n < size {
			st.unused.n = max(size, min(2*(st.unused.start+st.unused.n)+8, sharedSlab))
			st.unused.slab, err = st.addSlab(int(st.unused.n))
			st.unused.start = 0
		}
		moved.slab, moved.start = st.unused.slab, st.unused.start
		st.unused.start, st.unused.n = st.unused.start+size, st.unused.n-size
	}
	if err == nil {
		copy(st.array(&moved), st.array(c))
		st.release(c)
		*c = moved
	}
	return err
}

func (st *storage) addSlab(size int) (int32, error) {
	slab, err := mem.Make[order.Entry](size)
	return add(&st.slabs, &st.freeSlabs, slab), err
}

// add puts an item in a free position, or at the end.
func add[T any](items *[]T, free *[]int32, item T) (position int32) {
	if last := len(*free) - 1; last >= 0 {
		position, *free = (*free)[last], (*free)[:last]
		(*items)[position] = item
		return position
	}
	*items = append(*items, item)
	return int32(len(*items) - 1)
}

// release empties a cell. If it has a tree, that is empty already.
func (st *storage) release(c *cell) {
	switch {
	case c.inTree():
		st.freeTrees = append(st.freeTrees, ^c.slab)
	case c.size() >= ownSlab:
		st.slabs[c.slab].Free()
		st.freeSlabs = append(st.freeSlabs, c.slab)
	case c.room > 0:
		first := &st.freed[c.room]
		st.slabs[c.slab].Values[c.start] = order.Entry{Code: uint64(first.slab), Key: int64(first.start)}
		first.slab, first.start = c.slab, c.start
	}
	*c = cell{touched: c.touched}
}

func (st *storage) free() {
	for i := range st.slabs {
		st.slabs[i].Free()
	}
}
