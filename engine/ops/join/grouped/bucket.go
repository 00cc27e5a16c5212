// Package grouped keeps the rows of a joined table in one sorted bucket per key, and follows the table's deltas.
package grouped

import (
	"slices"
	"sort"

	"deephavengo/engine/order"
)

// A bucket is an array for as long as no change moves or scans more than a few entries, and then a tree.
const (
	mostScanned = 64
	mostMoved   = 256
)

// Bucket views the rows that have one key, in order, until they next change.
type Bucket struct {
	array []order.Entry
	tree  *order.Tree
}

// Bucket returns the rows of a slot, which may be keys.Absent.
func (r *Rows) Bucket(slot int32) Bucket {
	if uint(slot) < uint(len(r.cells.Values)) && r.cells.Values[slot].inTree() {
		return Bucket{tree: &r.trees[^r.cells.Values[slot].slab]}
	}
	return Bucket{array: r.Array(slot)}
}

// Array returns the rows of a slot, or nil if they are in a tree.
func (r *Rows) Array(slot int32) []order.Entry {
	if uint(slot) < uint(len(r.cells.Values)) {
		if c := &r.cells.Values[slot]; c.slab >= 0 {
			return r.slabs[c.slab].Values[c.start:][:c.n]
		}
	}
	return nil
}

// Len is the number of rows.
func (b Bucket) Len() int {
	if b.tree != nil {
		return b.tree.Len()
	}
	return len(b.array)
}

// At returns the row at a rank.
func (b Bucket) At(rank int) order.Entry {
	if b.tree != nil {
		return b.tree.Entry(rank)
	}
	return b.array[rank]
}

// AppendKeys appends the keys at the ranks from lo up to hi.
func (b Bucket) AppendKeys(keys []int64, lo, hi int) []int64 {
	end := len(keys) + hi - lo
	take := func(entries []order.Entry) bool {
		for _, e := range entries[:min(len(entries), end-len(keys))] {
			keys = append(keys, e.Key)
		}
		return len(keys) < end
	}
	if keys = slices.Grow(keys, hi-lo); b.tree != nil {
		b.tree.From(lo, take)
	} else {
		take(b.array[lo:])
	}
	return keys
}

// AppendAll appends all keys.
func (b Bucket) AppendAll(keys []int64) []int64 { return b.AppendKeys(keys, 0, b.Len()) }

// CountBelow is the number of rows whose code is below code. It is quickest near the end.
func (b Bucket) CountBelow(code uint64) int {
	if b.tree != nil {
		return b.tree.CountBelow(code)
	}
	entries := b.array
	lo, hi := len(entries), len(entries)
	for step := 1; lo > 0 && entries[lo-1].Code >= code; step *= 4 {
		lo, hi = max(lo-step, 0), lo-1
	}
	for lo < hi {
		if middle := (lo + hi) / 2; entries[middle].Code < code {
			lo = middle + 1
		} else {
			hi = middle
		}
	}
	return lo
}

func (b Bucket) search(before func(order.Entry) bool) int {
	if b.tree != nil {
		return b.tree.Search(before)
	}
	return sort.Search(len(b.array), func(i int) bool { return !before(b.array[i]) })
}

func (r *Rows) insert(slot int32, e order.Entry) error {
	c := &r.cells.Values[slot]
	if !c.inTree() && c.n < r.longestArray {
		if at := r.placeOf(r.array(c), e); int(c.n)-at <= mostMoved {
			if c.n >= c.capacity() {
				if err := r.grow(c, c.n+1); err != nil {
					return err
				}
			}
			c.n++
			entries := r.array(c)
			copy(entries[at+1:], entries[at:])
			entries[at] = e
			return nil
		}
	}
	if !c.inTree() {
		if err := r.plant(c); err != nil {
			return err
		}
	}
	return r.forest.Insert(&r.trees[^c.slab], e)
}

func (r *Rows) placeOf(entries []order.Entry, e order.Entry) int {
	after := func(i int) bool {
		return entries[i].Code > e.Code || entries[i].Code == e.Code && r.forest.Tie(e.Key, entries[i].Key) < 0
	}
	if len(entries) == 0 || !after(len(entries)-1) {
		return len(entries)
	}
	below := Bucket{array: entries}.CountBelow(e.Code)
	if entries[below].Code > e.Code {
		return below
	}
	return below + sort.Search(len(entries)-below, func(i int) bool { return after(below + i) })
}

// plant moves an array's rows to a tree.
func (r *Rows) plant(c *cell) error {
	tree := add(&r.trees, &r.freeTrees, order.Tree{})
	err := r.forest.Append(&r.trees[tree], r.array(c)...)
	r.release(c)
	c.slab = ^tree
	return err
}

func (r *Rows) remove(slot int32, key int64) (err error) {
	c := &r.cells.Values[slot]
	switch {
	case c.inTree():
		err = r.forest.Remove(&r.trees[^c.slab], key)
	case r.table.Blink: // all rows leave together
		c.n = 0
	default:
		entries := r.array(c)
		at := slices.IndexFunc(entries, func(e order.Entry) bool { return e.Key == key })
		copy(entries[at:], entries[at+1:])
		c.n--
	}
	if r.Bucket(slot).Len() == 0 {
		r.release(c)
	}
	return err
}
