package order

import (
	"slices"
	"sort"

	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

// Entry is a row in a tree. Rows are ordered by code, and rows with equal codes by the forest's Tie.
type Entry struct {
	Code uint64
	Key  int64
}

// Tree is a counted B+ tree of rows, changed through its Forest. Its zero value is empty.
type Tree struct{ root *node }

// node is a leaf, with entries, or a branch, with children. No node is empty, and all leaves are at one depth.
type node struct {
	entries []Entry
	parent  *node
	slot    int32 // the position among the parent's children
	id      int32 // a leaf's number in the forest
	*branch
}

type branch struct {
	children []*node
	counts   []int
	// floors[i] is at least every code before child i, and at most every code in it. floors[0] is not used.
	floors []uint64
}

func (n *node) size() int {
	if n.branch == nil {
		return len(n.entries)
	}
	total := 0
	for _, count := range n.counts {
		total += count
	}
	return total
}

func (n *node) first() Entry {
	for n.branch != nil {
		n = n.children[0]
	}
	return n.entries[0]
}

func (n *node) find(key int64) int {
	return slices.IndexFunc(n.entries, func(e Entry) bool { return e.Key == key })
}

// next returns the leaf after this one, or nil.
func (n *node) next() *node {
	for ; n.parent != nil; n = n.parent {
		if int(n.slot)+1 < len(n.parent.children) {
			for n = n.parent.children[n.slot+1]; n.branch != nil; {
				n = n.children[0]
			}
			return n
		}
	}
	return nil
}

// Len is the number of rows.
func (t *Tree) Len() int {
	if t.root == nil {
		return 0
	}
	return t.root.size()
}

func (t *Tree) seek(rank int) (leaf *node, at int) {
	n := t.root
	for n.branch != nil {
		i := 0
		for ; rank >= n.counts[i]; i++ {
			rank -= n.counts[i]
		}
		n = n.children[i]
	}
	return n, rank
}

// Entry returns the row at a rank.
func (t *Tree) Entry(rank int) Entry {
	leaf, at := t.seek(rank)
	return leaf.entries[at]
}

// At returns the key at a rank.
func (t *Tree) At(rank int) int64 { return t.Entry(rank).Key }

// From visits the rows from a rank on, a leaf at a time, until visit returns false.
func (t *Tree) From(rank int, visit func(entries []Entry) bool) {
	if rank >= t.Len() {
		return
	}
	for leaf, at := t.seek(rank); leaf != nil && visit(leaf.entries[at:]); at = 0 {
		leaf = leaf.next()
	}
}

// Chunk implements rowset.Sequence.
func (t *Tree) Chunk(s *vec.Scratch, lo, hi int) rowset.Keys {
	keys := vec.Take[int64](s, hi-lo)[:0]
	t.From(lo, func(entries []Entry) bool {
		for _, e := range entries[:min(len(entries), hi-lo-len(keys))] {
			keys = append(keys, e.Key)
		}
		return len(keys) < hi-lo
	})
	return rowset.List(keys)
}

// CountBelow is the number of rows whose code is below code.
func (t *Tree) CountBelow(code uint64) int {
	n, rank := t.root, 0
	if n == nil {
		return 0
	}
	for n.branch != nil {
		i, _ := slices.BinarySearch(n.floors[1:], code)
		for _, count := range n.counts[:i] {
			rank += count
		}
		n = n.children[i]
	}
	return rank + countBelow(n.entries, code)
}

func countBelow(entries []Entry, code uint64) int {
	lo, hi := 0, len(entries)
	for lo < hi {
		if middle := int(uint(lo+hi) / 2); entries[middle].Code < code {
			lo = middle + 1
		} else {
			hi = middle
		}
	}
	return lo
}

// Search is the number of rows for which before is true. It must be true of a prefix of the rows.
func (t *Tree) Search(before func(Entry) bool) int {
	n, rank := t.root, 0
	if n == nil {
		return 0
	}
	for n.branch != nil {
		i := sort.Search(len(n.children)-1, func(i int) bool { return !before(n.children[i+1].first()) })
		for _, count := range n.counts[:i] {
			rank += count
		}
		n = n.children[i]
	}
	return rank + sort.Search(len(n.entries), func(i int) bool { return !before(n.entries[i]) })
}
