package ordering

import (
	"cmp"
	"slices"

	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/order"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/sorting"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// staticOrder sorts when all rows are first asked for, so that a head or a filter of it sorts only what it keeps.
type staticOrder struct {
	mem.Ref
	byColumns
	rows rowset.Set

	turn   *exec.Turn
	sorted mem.Array[int64]
	// ranks has the place in sorted of each row, in key order.
	ranks mem.Array[uint32]
}

func staticSort(ctx *exec.Context, parent *table.Table, by []sorting.Key, plan *table.Plan) (*table.Table, error) {
	o := &staticOrder{byColumns: holdColumns(parent, by), rows: parent.Rows, turn: exec.NewTurn()}
	o.OnFree(func() {
		o.release()
		o.sorted.Free()
		o.ranks.Free()
	})
	// Objects may prove to have no order, and that error belongs to the sort.
	if slices.ContainsFunc(by, func(key sorting.Key) bool { return key.Column.Type().Kind == dtype.Any }) {
		if _, err := o.Listed(ctx, o.rows); err != nil {
			o.Release()
			return nil, err
		}
	}
	return table.Static(reordered(parent, o), plan, parent), nil
}

// listRows returns the rows in an order, without a copy if they are a run or a list already.
func listRows(ctx *exec.Context, o order.Order, rows rowset.Set) (rowset.Keys, error) {
	sequence, err := order.All(ctx, o, rows)
	if keys, listed := sequence.(rowset.Keys); listed || err != nil {
		return keys, err
	}
	keys, err := scan.Keys(ctx, sequence, 0, sequence.Len())
	if o == nil {
		return rowset.Sorted(keys), err
	}
	return rowset.List(keys), err
}

func (o *staticOrder) Listed(ctx *exec.Context, rows rowset.Set) (rowset.Sequence, error) {
	if rows != o.rows {
		return o.sift(ctx, rows)
	}
	if err := o.turn.Take(ctx); err != nil {
		return nil, err
	}
	defer o.turn.Give(ctx)
	if len(o.sorted.Values) < rows.Len() {
		unsorted, err := listRows(ctx, o.ties, rows)
		if err == nil {
			o.sorted, err = sorting.Sort(ctx, o.by, unsorted)
		}
		if err != nil {
			return nil, err
		}
	}
	return rowset.List(o.sorted.Values), nil
}

// finished returns all rows in order, or nothing if they have not been sorted.
func (o *staticOrder) finished(ctx *exec.Context) ([]int64, error) {
	if err := o.turn.Take(ctx); err != nil {
		return nil, err
	}
	defer o.turn.Give(ctx)
	return o.sorted.Values, nil
}

// sift lists a large static share of the rows by picking them from the finished list, else returns nil.
func (o *staticOrder) sift(ctx *exec.Context, rows rowset.Set) (rowset.Sequence, error) {
	const sortCost = 16 // in visits of a listed row
	base, words, isMask := rowset.Bits(rows)
	if !isMask || rows.Len()*sortCost < o.rows.Len() {
		return nil, nil
	}
	all, err := o.finished(ctx)
	if len(all) == 0 {
		return nil, err
	}
	if err := mem.Check(rows.Len(), 8); err != nil {
		return nil, err
	}
	kept, n := make([]int64, rows.Len()+1), 0
	for chunk := range slices.Chunk(all, ctx.ChunkRows) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for _, key := range chunk {
			if offset := uint64(key - base); offset/64 < uint64(len(words)) {
				kept[n] = key
				n += int(words[offset/64] >> (offset % 64) & 1)
			}
		}
	}
	return rowset.List(kept[:n]), nil
}

func (o *staticOrder) Slice(ctx *exec.Context, rows rowset.Set, lo, hi int) ([]int64, error) {
	if all, err := o.finished(ctx); err != nil || rows == o.rows && len(all) == rows.Len() {
		return nil, err
	}
	unsorted, err := listRows(ctx, nil, rows)
	if err != nil {
		return nil, err
	}
	n, last := min(hi, rows.Len()-lo), rows.Len()-lo < hi
	edge, err := sorting.Edge(ctx, o.by[0], unsorted, n, last)
	if edge == nil {
		return nil, err
	}
	if err := o.Arrange(ctx, edge); err != nil {
		return nil, err
	}
	if last {
		return edge[len(edge)-n:][:hi-lo], nil
	}
	return edge[lo:hi], nil
}

func (o *staticOrder) Comparator(ctx *exec.Context) (order.Comparator, error) {
	sorted, err := o.Listed(ctx, o.rows)
	if err != nil {
		return nil, err
	}
	if err := o.turn.Take(ctx); err != nil {
		return nil, err
	}
	defer o.turn.Give(ctx)
	if len(o.ranks.Values) < sorted.Len() {
		if o.ranks, err = mem.Make[uint32](sorted.Len()); err != nil {
			return nil, err
		}
		err = scan.Parallel(ctx, sorted, func(s *vec.Scratch, c scan.Chunk) error {
			for i, at := range rowset.Ranks(s, o.rows, c.Keys) {
				o.ranks.Values[at] = uint32(c.Start + i)
			}
			return nil
		})
		if err != nil {
			o.ranks.Free()
			return nil, err
		}
	}
	ranks := o.ranks.Values
	return func(a, b int64) int { return cmp.Compare(ranks[o.rows.Rank(a)], ranks[o.rows.Rank(b)]) }, nil
}
