package ordering

import (
	"slices"
	"sort"

	"deephavengo/engine/exec"
	"deephavengo/engine/order"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
)

// slider keeps a range of a live table's positions. Its work follows the rows that enter and leave, since it ranks
// its own rows too, and those that stay keep their order.
type slider struct {
	parent *table.Table
	bounds bounds
	ranks  *table.Ranks

	rows *rowset.Live
	// own is rows in row order: they themselves, or the tree when the parent has an order.
	own  order.Ranking
	tree *order.Kept
}

func liveWindow(ctx *exec.Context, parent *table.Table, plan *table.Plan, fixed bool, b bounds) (*table.Table, error) {
	compare, err := order.ComparatorOf(ctx, parent.Order)
	if err != nil {
		return nil, err
	}
	w := &slider{parent: parent, bounds: b, rows: new(rowset.Live)}
	if w.ranks, err = table.NewRanks(ctx, parent); err != nil {
		return nil, err
	}
	if w.own = w.rows; parent.Order != nil {
		w.tree = order.NewKept(w.rows, compare)
		w.own = w.tree
	}
	op := table.Operator{Update: w.update, Close: w.close}
	if _, err := w.slide(ctx, table.Delta{}); err != nil {
		op.Release()
		return nil, err
	}
	shape := parent.Share()
	if shape.Rows = w.rows; !fixed || !parent.AppendOnly {
		shape.Traits = table.Traits{}
	}
	return table.Derive(shape, plan, op, parent), nil
}

func (w *slider) update(ctx *exec.Context) (table.Delta, error) {
	if err := w.ranks.Update(); err != nil {
		return table.Delta{}, err
	}
	return w.slide(ctx, w.parent.Delta())
}

func (w *slider) slide(ctx *exec.Context, up table.Delta) (d table.Delta, err error) {
	lo, hi := w.bounds.within(w.ranks.Len())
	removed, moved := rowset.Intersect(up.Removed, w.rows), rowset.Intersect(up.Reordered, w.rows)
	if err := w.drop(rowset.Union(removed, moved)); err != nil {
		return d, err
	}
	outside, err := keysAt(ctx, w.own, [2]int{0, w.countBefore(lo)}, [2]int{w.countBefore(hi), w.own.Len()})
	if err != nil {
		return d, err
	}
	left, err := ascending(ctx, outside)
	if err != nil {
		return d, err
	}
	if err := w.drop(left); err != nil {
		return d, err
	}
	inside, err := w.entering(ctx, lo, hi, rowset.Union(up.Added, up.Reordered))
	if err != nil {
		return d, err
	}
	if w.tree != nil {
		if err := w.tree.InsertAll(ctx, rowset.List(inside)); err != nil {
			return d, err
		}
	}
	entered, err := ascending(ctx, inside)
	if err != nil {
		return d, err
	}
	d.Modified, d.Columns = rowset.Intersect(up.Modified, w.rows), up.Columns
	if err := w.rows.InsertAll(ctx, entered); err != nil {
		return d, err
	}
	d.Added, d.Reordered = rowset.Minus(entered, moved), rowset.Intersect(moved, entered)
	d.Removed = rowset.Union(rowset.Union(removed, left), rowset.Minus(moved, entered))
	d.Modified = rowset.Union(d.Modified, rowset.Intersect(d.Reordered, up.Modified))
	return d, nil
}

// countBefore is the number of own rows whose position in the parent is below rank.
func (w *slider) countBefore(rank int) int {
	before := func(i int) bool { return w.ranks.Rank(w.own.At(i)) < rank }
	// The answer is mostly near an end, so the search gallops in from both.
	lo, hi := 0, w.own.Len()
	for step := 1; lo+step <= hi-step; step *= 2 {
		if !before(lo + step - 1) {
			hi = lo + step - 1
		} else if before(hi - step) {
			lo = hi - step + 1
		} else {
			lo, hi = lo+step, hi-step
		}
	}
	return lo + sort.Search(hi-lo, func(i int) bool { return !before(lo + i) })
}

// entering returns the rows from lo up to hi that the window lacks. Between those that it has, only placed ones can.
func (w *slider) entering(ctx *exec.Context, lo, hi int, placed rowset.Keys) ([]int64, error) {
	kept := w.own.Len()
	if kept == 0 {
		return keysAt(ctx, w.ranks, [2]int{lo, hi})
	}
	first, last := w.ranks.Rank(w.own.At(0)), w.ranks.Rank(w.own.At(kept-1))
	gaps := last - first + 1 - kept
	if gaps > 0 && hi-lo < placed.Len() {
		keys, err := keysAt(ctx, w.ranks, [2]int{lo, hi})
		return slices.DeleteFunc(keys, w.rows.Contains), err
	}
	keys, err := keysAt(ctx, w.ranks, [2]int{lo, first}, [2]int{last + 1, hi})
	for i := 0; gaps > 0; i++ {
		if rank := w.ranks.Rank(placed.At(i)); first < rank && rank < last {
			keys, gaps = append(keys, placed.At(i)), gaps-1
		}
	}
	return keys, err
}

func (w *slider) drop(keys rowset.Keys) error {
	w.rows.Remove(keys)
	if w.tree == nil {
		return nil
	}
	return w.tree.RemoveAll(keys)
}

func (w *slider) close() {
	w.ranks.Close()
	if w.tree != nil {
		w.tree.Release()
	}
}

func keysAt(ctx *exec.Context, rows rowset.Sequence, ranges ...[2]int) (keys []int64, err error) {
	for _, r := range ranges {
		some, err := scan.Keys(ctx, rows, r[0], r[1])
		if err != nil {
			return nil, err
		}
		if len(keys) == 0 {
			keys = some
		} else {
			keys = append(keys, some...)
		}
	}
	return keys, nil
}
