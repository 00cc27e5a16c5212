package ordering

import (
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/order"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/sorting"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// rebuildShare is how many rows a sort of the whole table handles in the time of one change to the tree.
const rebuildShare = 12

// liveOrder keeps a live table's rows in a tree, by the code of the first column.
type liveOrder struct {
	byColumns
	*order.Kept

	// undecided is the keys that equal codes leave open, and compareTies decides what they leave open.
	undecided   []sorting.Key
	compareTies order.Comparator
	// scratch is set while the tree is changed.
	scratch *vec.Scratch
}

func liveSort(ctx *exec.Context, parent *table.Table, by []sorting.Key, inputs table.ColumnSet, plan *table.Plan) (*table.Table, error) {
	o := &liveOrder{byColumns: holdColumns(parent, by), undecided: by}
	o.Kept = order.NewKept(parent.Rows, o.tie)
	o.OnFree(func() {
		o.release()
		o.Free()
	})
	if sorting.Exact(by[0].Column.Type()) {
		o.undecided = by[1:]
	}
	var err error
	if o.compareTies, err = order.ComparatorOf(ctx, o.ties); err == nil {
		err = o.rebuild(ctx)
	}
	if err != nil {
		o.Release()
		return nil, err
	}
	return table.Derive(reordered(parent, o), plan, table.Operator{Update: func(ctx *exec.Context) (table.Delta, error) {
		d := parent.Delta()
		changed, err := o.changed(ctx, d.ModifiedIn(inputs))
		if err != nil {
			return d, err
		}
		d.Reordered = rowset.Union(d.Reordered, changed)
		return d, o.update(ctx, rowset.Union(d.Removed, d.Reordered), rowset.Union(d.Added, d.Reordered))
	}}, parent), nil
}

func (o *liveOrder) tie(a, b int64) int {
	if len(o.undecided) > 0 {
		if c := sorting.Compare(o.scratch, o.undecided, a, b); c != 0 {
			return c
		}
	}
	return o.compareTies(a, b)
}

// changed returns the modified rows whose sort values may differ from before.
func (o *liveOrder) changed(ctx *exec.Context, modified rowset.Keys) (rowset.Keys, error) {
	var changed []int64
	err := scan.Serial(ctx, modified, func(s *vec.Scratch, c scan.Chunk) error {
		differs := vec.Take[bool](s, c.Keys.Len())
		clear(differs)
		for _, key := range o.by {
			markDifferences(s, differs, key.Column.Read(s, c.Keys, column.Previous), key.Column.Read(s, c.Keys, column.Current))
		}
		for i, differ := range differs {
			if differ {
				changed = append(changed, c.Keys.At(i))
			}
		}
		return nil
	})
	return rowset.Sorted(changed), err
}

func markDifferences(s *vec.Scratch, differs []bool, before, now vec.Vector) {
	if now.Type.Kind == dtype.Text {
		old := before.Strings(s)
		for i, text := range now.Strings(s) {
			differs[i] = differs[i] || dtype.CompareStrings(text, old[i]) != 0
		}
		return
	}
	old, codes := vec.Take[uint64](s, len(differs)), vec.Take[uint64](s, len(differs))
	sorting.Codes(s, old, before)
	sorting.Codes(s, codes, now)
	for i := range differs {
		differs[i] = differs[i] || old[i] != codes[i] || !sorting.Exact(now.Type)
	}
}

func (o *liveOrder) update(ctx *exec.Context, gone, come rowset.Keys) error {
	if changes := (gone.Len() + come.Len()) / 2; changes*rebuildShare > o.Rows.Len() && changes > rebuildShare {
		return o.rebuild(ctx)
	}
	if err := o.RemoveAll(gone); err != nil {
		return err
	}
	return o.eachEntry(ctx, come, func(entries []order.Entry) error {
		for _, e := range entries {
			if err := o.Insert(&o.Tree, e); err != nil {
				return err
			}
		}
		return nil
	})
}

func (o *liveOrder) rebuild(ctx *exec.Context) error {
	o.Clear()
	unsorted, err := listRows(ctx, o.ties, o.Rows)
	if err != nil {
		return err
	}
	sorted, err := sorting.Sort(ctx, o.by, unsorted)
	if err != nil {
		return err
	}
	defer sorted.Free()
	return o.eachEntry(ctx, rowset.List(sorted.Values), func(entries []order.Entry) error { return o.Append(&o.Tree, entries...) })
}

func (o *liveOrder) eachEntry(ctx *exec.Context, rows rowset.Keys, visit func([]order.Entry) error) error {
	first := o.by[0]
	return scan.Serial(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
		codes, entries := vec.Take[uint64](s, c.Keys.Len()), vec.Take[order.Entry](s, c.Keys.Len())
		sorting.Codes(s, codes, first.Column.Read(s, c.Keys, column.Current))
		for i, code := range codes {
			entries[i] = order.Entry{Code: code ^ first.Flip(), Key: c.Keys.At(i)}
		}
		o.scratch = s
		return visit(entries)
	})
}

// Arrange sorts by the columns, which is faster than looking up each row's rank.
func (o *liveOrder) Arrange(ctx *exec.Context, keys []int64) error {
	return o.byColumns.Arrange(ctx, keys)
}
