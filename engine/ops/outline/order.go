package outline

import (
	"cmp"
	"slices"

	"deephavengo/engine/exec"
	"deephavengo/engine/order"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// Comparator implements order.Order.
func (f *forest) Comparator(ctx *exec.Context) (order.Comparator, error) {
	siblings, err := order.ComparatorOf(ctx, f.parent.Order)
	return func(a, b int64) int {
		x, y := f.nodes.Get(a), f.nodes.Get(b)
		deeper := cmp.Compare(x.depth, y.depth)
		for x.depth > y.depth {
			x = x.up
		}
		for y.depth > x.depth {
			y = y.up
		}
		if x == y {
			return deeper
		}
		for x.up != y.up {
			x, y = x.up, y.up
		}
		return siblings(x.row, y.row)
	}, err
}

// Arrange implements order.Order.
func (f *forest) Arrange(ctx *exec.Context, keys []int64) error {
	// Comparing climbs the tree, which a listing does once for all.
	const listedFrom = 8
	if len(keys)*listedFrom < f.shown.Len() {
		compare, err := f.Comparator(ctx)
		if err == nil {
			slices.SortFunc(keys, compare)
		}
		return err
	}
	all, err := f.list(ctx)
	wanted := rowset.Sorted(keys)
	copy(keys, slices.DeleteFunc(all, func(key int64) bool { return !wanted.Contains(key) }))
	return err
}

// Listed implements order.Order.
func (f *forest) Listed(ctx *exec.Context, rows rowset.Set) (rowset.Sequence, error) {
	if rows != rowset.Set(&f.shown) {
		return nil, nil
	}
	keys, err := f.list(ctx)
	return rowset.List(keys), err
}

// brood numbers the children of a node that has an identifier. Nil stands above the roots.
func (n *node) brood() int32 {
	if n == nil {
		return 0
	}
	return n.own.slot + 1
}

func (f *forest) list(ctx *exec.Context) ([]int64, error) {
	rows, err := f.parent.InOrder(ctx)
	if err != nil {
		return nil, err
	}
	children := make([][]*node, len(f.families)+1) // by brood
	err = scan.Serial(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
		for _, row := range c.Keys.Values(s) {
			if n := f.nodes.Get(row); n.shownAt > 0 {
				children[n.up.brood()] = append(children[n.up.brood()], n)
			}
		}
		return nil
	})
	keys := make([]int64, 0, f.shown.Len())
	for pending := [][]*node{children[0]}; len(pending) > 0 && err == nil; {
		last := len(pending) - 1
		if siblings := pending[last]; len(siblings) == 0 {
			pending = pending[:last]
		} else if keys, pending[last] = append(keys, siblings[0].row), siblings[1:]; siblings[0].own != nil {
			pending = append(pending, children[siblings[0].brood()])
		}
	}
	return keys, err
}
