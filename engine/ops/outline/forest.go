package outline

import (
	"deephavengo/engine/keys"
	"deephavengo/engine/mem"
	"deephavengo/engine/paged"
	"deephavengo/engine/rowset"
	"deephavengo/engine/sorting"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// forest has a node for each of the parent's rows. It is also the result's order.
type forest struct {
	mem.Ref
	parent         *table.Table
	promoteOrphans bool
	nodes          *paged.Map[*node]
	shown          rowset.Live
	// index gives each identifier that a row has or names the slot of its family.
	index    *keys.Table
	families []*family

	// What the running cycle has done.
	touched []*node
	left    []*family
	stack   []*node
}

// family is the row with an identifier, if there is one, and the rows that name it as their parent.
type family struct {
	slot     int32
	head     *node
	children []*node
}

type node struct {
	row int64
	// own is the family that the node heads, and above the one in which it is the child at place.
	own, above *family
	place      int
	attached   bool
	// open and matches are what the filters said.
	open, matches bool

	// up and depth say where the node stands. The depth is 0 if no root leads to it.
	up    *node
	depth int32
	// wanted is the number of children that are shown, plus one if the node matches. It is shown if that is not 0.
	wanted  int
	counted bool
	// shownAt is the depth that the result has for the node, or 0.
	shownAt           int32
	touched, uprooted bool
}

func newForest(parent *table.Table, promoteOrphans bool) *forest {
	f := &forest{parent: parent, promoteOrphans: promoteOrphans, nodes: paged.New[*node](nil)}
	if !parent.Live() { // a live result holds its parent anyway
		parent.Retain()
	}
	f.OnFree(func() {
		if f.nodes.Free(); f.index != nil {
			f.index.Free()
		}
		if !parent.Live() {
			parent.Release()
		}
	})
	return f
}

// familiesOf returns nil where the first column is null.
func (f *forest) familiesOf(s *vec.Scratch, ids []vec.Vector) []*family {
	if s.Err() != nil {
		return nil
	}
	families, codes := make([]*family, ids[0].Len()), vec.Take[uint64](s, ids[0].Len())
	sorting.Codes(s, codes, ids[0])
	slots := f.index.Insert(s, ids, len(families))
	f.families = append(f.families, make([]*family, f.index.Slots()-len(f.families))...)
	for i := 0; i < len(slots) && s.Err() == nil; i++ {
		if f.families[slots[i]] == nil {
			f.families[slots[i]] = &family{slot: slots[i]}
			f.left = append(f.left, f.families[slots[i]])
		}
		if codes[i] != 0 || ids[0].Get(i) != nil {
			families[i] = f.families[slots[i]]
		}
	}
	return families
}

func (f *forest) attach(n *node, own, above *family) {
	n.own, n.above, n.attached = own, above, true
	if above != nil {
		n.place, above.children = len(above.children), append(above.children, n)
	}
	f.uproot(n)
	if own != nil {
		own.head = n
		for _, child := range own.children {
			f.uproot(child)
		}
	}
}

func (f *forest) detach(n *node) {
	f.uproot(n)
	if n.own != nil {
		n.own.head, f.left = nil, append(f.left, n.own)
	}
	if above := n.above; above != nil {
		last := len(above.children) - 1
		above.children[n.place], above.children[last].place = above.children[last], n.place
		above.children[last], above.children, f.left = nil, above.children[:last], append(f.left, above)
	}
	n.own, n.above, n.attached = nil, nil, false
}

func (f *forest) touch(n *node) {
	if !n.touched {
		n.touched, f.touched = true, append(f.touched, n)
	}
}

// walk visits a node, and the children of each node for which visit is true.
func (f *forest) walk(n *node, visit func(*node) bool) {
	for f.stack = append(f.stack, n); len(f.stack) > 0; {
		last := len(f.stack) - 1
		n, f.stack[last] = f.stack[last], nil
		if f.stack = f.stack[:last]; visit(n) && n.own != nil {
			f.stack = append(f.stack, n.own.children...)
		}
	}
}

// uproot takes a node and its descendants out of their places.
func (f *forest) uproot(n *node) {
	f.walk(n, func(n *node) bool {
		if n.uprooted {
			return false
		}
		if f.touch(n); n.counted {
			f.want(n, -1)
		}
		n.uprooted, n.counted, n.depth = true, false, 0
		return true
	})
}

// want counts a match in or out, and passes it up for as long as that shows or hides a node.
func (f *forest) want(n *node, change int) {
	for ; n != nil; n = n.up {
		if n.wanted += change; n.wanted != max(change, 0) {
			return
		}
		f.touch(n)
	}
}

// rematch changes whether a node matches, and leaves it in its place.
func (f *forest) rematch(n *node, matches bool) {
	if n.matches = matches; n.depth == 0 || n.counted == matches {
		return
	}
	if n.counted = matches; matches {
		f.want(n, 1)
	} else {
		f.want(n, -1)
	}
}

// replant places the uprooted nodes that a root leads to, and frees the families without members. It returns the
// nodes that the cycle may have changed.
func (f *forest) replant() []*node {
	for _, n := range f.touched {
		if n.uprooted && n.attached {
			f.walk(n, f.plant)
		}
	}
	for _, family := range f.left {
		if family.head == nil && len(family.children) == 0 && f.families[family.slot] == family {
			f.index.Remove(family.slot)
			f.families[family.slot] = nil
		}
	}
	touched := f.touched
	f.touched, f.left = nil, nil
	return touched
}

func (f *forest) plant(n *node) bool {
	if n.depth > 0 || !n.open {
		return false
	}
	switch {
	case n.above == nil || n.above.head == nil && f.promoteOrphans:
		n.up, n.depth = nil, 1
	case n.above.head != nil && n.above.head.depth > 0:
		n.up, n.depth = n.above.head, n.above.head.depth+1
	default:
		return false
	}
	if n.counted = n.matches; n.counted {
		f.want(n, 1)
	}
	return true
}
