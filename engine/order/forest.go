package order

import (
	"cmp"
	"slices"
	"sort"

	"deephavengo/engine/paged"
)

const (
	leafRows = 64 // a leaf is scanned to find a key, so it is kept to 16 cache lines
	fanOut   = 32
	noLeaf   = -1
)

// Forest is any number of trees, such as one per group, with each row in at most one. It knows each row's leaf, so it
// finds and removes a row without comparing: by then the row may have moved, or left its table.
// After an error it can only be freed.
type Forest struct {
	// Tie orders rows with equal codes. Remove the rows that a cycle removed or moved before inserting any.
	Tie Comparator

	leafOf  *paged.Map[int32]
	leaves  []*node
	freeIDs []int32
}

// NewForest returns a forest without rows. Free it when done.
func NewForest(tie Comparator) *Forest { return &Forest{Tie: tie, leafOf: paged.New[int32](noLeaf)} }

// Free drops all rows. The trees must not be used afterwards.
func (f *Forest) Free() {
	f.leafOf.Free()
	f.leaves, f.freeIDs = nil, nil
}

// Contains reports whether some tree has the row.
func (f *Forest) Contains(key int64) bool { return f.leafOf.Get(key) != noLeaf }

// Code returns the code that a row was inserted with.
func (f *Forest) Code(key int64) uint64 {
	leaf := f.leaves[f.leafOf.Get(key)]
	return leaf.entries[leaf.find(key)].Code
}

// Rank returns the position of a row in its tree.
func (f *Forest) Rank(key int64) int {
	n := f.leaves[f.leafOf.Get(key)]
	rank := n.find(key)
	for ; n.parent != nil; n = n.parent {
		for _, count := range n.parent.counts[:n.slot] {
			rank += count
		}
	}
	return rank
}

// Compare orders two rows of one tree by where they stand in it.
func (f *Forest) Compare(a, b int64) int {
	x, y := f.leaves[f.leafOf.Get(a)], f.leaves[f.leafOf.Get(b)]
	if x == y {
		return cmp.Compare(x.find(a), x.find(b))
	}
	for x.parent != y.parent {
		x, y = x.parent, y.parent
	}
	return cmp.Compare(x.slot, y.slot)
}

func (f *Forest) before(a, b Entry) bool {
	return a.Code < b.Code || a.Code == b.Code && f.Tie(a.Key, b.Key) < 0
}

// Insert adds a row where its code and Tie put it.
func (f *Forest) Insert(t *Tree, e Entry) error {
	if t.root == nil {
		return f.Append(t, e)
	}
	n := t.root
	for n.branch != nil {
		floors := n.floors[1:]
		i, tied := slices.BinarySearch(floors, e.Code)
		if tied {
			children := n.children[i+1:]
			i += sort.Search(len(children), func(j int) bool { return floors[i+j] > e.Code || f.before(e, children[j].first()) })
		}
		n = n.children[i]
	}
	at := countBelow(n.entries, e.Code)
	if rest := n.entries[at:]; len(rest) > 0 && rest[0].Code == e.Code {
		at += sort.Search(len(rest), func(j int) bool { return f.before(e, rest[j]) })
	}
	return f.insertAt(t, n, at, e)
}

// InsertRun adds n rows, with the keys from first on and the code 0, at a rank, without comparing.
func (f *Forest) InsertRun(t *Tree, rank int, first int64, n int) error {
	var entries [leafRows]Entry
	for done := 0; done < n; {
		var err error
		if rank+done < t.Len() {
			leaf, at := t.seek(rank + done)
			err, done = f.insertAt(t, leaf, at, Entry{Key: first + int64(done)}), done+1
		} else {
			run := entries[:min(leafRows, n-done)]
			for i := range run {
				run[i].Key = first + int64(done+i)
			}
			err, done = f.Append(t, run...), done+len(run)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Append adds rows that are in order and come after all of the tree's, without comparing.
func (f *Forest) Append(t *Tree, entries ...Entry) error {
	for len(entries) > 0 {
		if t.root == nil {
			t.root = f.newLeaf(nil)
		}
		leaf := t.root
		for leaf.branch != nil {
			leaf = leaf.children[len(leaf.children)-1]
		}
		if len(leaf.entries) == leafRows {
			full := leaf
			leaf = f.newLeaf(make([]Entry, 0, leafRows))
			t.addAfter(full, leaf, entries[0].Code)
		}
		n := min(len(entries), leafRows-len(leaf.entries))
		leaf.entries = append(leaf.entries, entries[:n]...)
		leaf.count(n)
		for _, e := range entries[:n] {
			if err := f.leafOf.AddOne(e.Key, leaf.id); err != nil {
				return err
			}
		}
		entries = entries[n:]
	}
	return nil
}

func (f *Forest) insertAt(t *Tree, leaf *node, at int, e Entry) error {
	if len(leaf.entries) == leafRows {
		if at == leafRows && leaf.next() == nil {
			return f.Append(t, e)
		}
		const half = leafRows / 2
		right := f.newLeaf(make([]Entry, 0, leafRows))
		t.addAfter(leaf, right, leaf.entries[half].Code)
		if err := f.move(leaf, right, half); err != nil {
			return err
		}
		if at > half {
			leaf, at = right, at-half
		}
	}
	leaf.entries = slices.Insert(leaf.entries, at, e)
	leaf.count(1)
	return f.leafOf.AddOne(e.Key, leaf.id)
}

// move appends the entries of one leaf, from a position on, to another.
func (f *Forest) move(from, to *node, start int) error {
	moved := from.entries[start:]
	from.entries, to.entries = from.entries[:start], append(to.entries, moved...)
	from.count(-len(moved))
	to.count(len(moved))
	for _, e := range moved {
		if err := f.leafOf.SetOne(e.Key, to.id); err != nil {
			return err
		}
	}
	return nil
}

// Remove drops a row of the tree.
func (f *Forest) Remove(t *Tree, key int64) error {
	leaf := f.leaves[f.leafOf.Get(key)]
	f.leafOf.DeleteOne(key)
	at := leaf.find(key)
	leaf.entries = append(leaf.entries[:at], leaf.entries[at+1:]...)
	leaf.count(-1)
	if len(leaf.entries) < leafRows/4 && leaf.slot > 0 {
		if left := leaf.parent.children[leaf.slot-1]; len(left.entries)+len(leaf.entries) < leafRows*3/4 {
			if err := f.move(leaf, left, 0); err != nil {
				return err
			}
		}
	}
	if len(leaf.entries) == 0 {
		f.leaves[leaf.id], f.freeIDs = nil, append(f.freeIDs, leaf.id)
		t.unlink(leaf)
	}
	return nil
}

func (f *Forest) newLeaf(entries []Entry) *node {
	leaf := &node{entries: entries, id: int32(len(f.leaves))}
	if n := len(f.freeIDs); n > 0 {
		leaf.id, f.freeIDs = f.freeIDs[n-1], f.freeIDs[:n-1]
		f.leaves[leaf.id] = leaf
	} else {
		f.leaves = append(f.leaves, leaf)
	}
	return leaf
}

// count tells the ancestors that a node has gained or lost rows.
func (n *node) count(change int) {
	for ; n.parent != nil; n = n.parent {
		n.parent.counts[n.slot] += change
	}
}

func (n *node) adoptFrom(start int) {
	for i := start; i < len(n.children); i++ {
		n.children[i].parent, n.children[i].slot = n, int32(i)
	}
}

// addAfter links an empty node in after its left neighbour.
func (t *Tree) addAfter(left, right *node, floor uint64) {
	if left.parent == nil {
		t.root = &node{branch: &branch{children: []*node{left}, counts: []int{left.size()}, floors: []uint64{0}}}
		t.root.adoptFrom(0)
	}
	if full := left.parent; len(full.children) == fanOut {
		const half = fanOut / 2
		upper := &node{branch: new(branch)}
		t.addAfter(full, upper, full.floors[half])
		*upper.branch = branch{slices.Clone(full.children[half:]), slices.Clone(full.counts[half:]), slices.Clone(full.floors[half:])}
		*full.branch = branch{slices.Delete(full.children, half, fanOut), full.counts[:half], full.floors[:half]}
		upper.adoptFrom(0)
		full.count(-upper.size())
		upper.count(upper.size())
	}
	p, at := left.parent, int(left.slot)+1
	*p.branch = branch{slices.Insert(p.children, at, right), slices.Insert(p.counts, at, 0), slices.Insert(p.floors, at, floor)}
	p.adoptFrom(at)
}

// unlink takes out an empty node.
func (t *Tree) unlink(n *node) {
	p, at := n.parent, int(n.slot)
	if p == nil {
		t.root = nil
		return
	}
	*p.branch = branch{slices.Delete(p.children, at, at+1), slices.Delete(p.counts, at, at+1), slices.Delete(p.floors, at, at+1)}
	p.adoptFrom(at)
	if len(p.children) == 0 {
		t.unlink(p)
	}
	for t.root != nil && t.root.branch != nil && len(t.root.children) == 1 {
		t.root = t.root.children[0]
		t.root.parent, t.root.slot = nil, 0
	}
}
