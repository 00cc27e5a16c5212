package feed

import (
	"slices"

	"deephavengo/engine/exec"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
	"deephavengo/server/barrage"
)

// edit is what some cycles did to a table, in the keys that subscribers know. Those must ascend in row order, so for a
// table with an order of its own they are positions: removed from before the edit, and the others from after it. A row
// that moves is removed and added.
type edit struct {
	removed, added, modified barrage.Ranges
	columns                  table.ColumnSet
}

func (e edit) weight() int { return len(e.removed) + len(e.added) + len(e.modified) }

// then returns the edit that does e and then next.
func (e edit) then(next edit, positional bool) edit {
	carried := func(rows, deleted, inserted barrage.Ranges) barrage.Ranges {
		if positional {
			return rows.Closing(deleted).Opening(inserted)
		}
		return rows.Minus(deleted)
	}
	added := carried(e.added, next.removed, next.added).Union(next.added)
	return edit{
		removed:  carried(next.removed, e.added, e.removed).Union(e.removed),
		added:    added,
		modified: carried(e.modified, next.removed, next.added).Union(next.modified).Minus(added),
		columns:  e.columns.Union(next.columns),
	}
}

// edits is a list of edits of falling weight. Merging only those of like weight keeps the work of a cycle in proportion
// to its own change, however far a subscriber is behind, and the memory in proportion to the table.
type edits []edit

func (es edits) with(e edit, positional bool) edits {
	for ; len(es) > 0 && es[len(es)-1].weight() <= 2*e.weight(); es = es[:len(es)-1] {
		e = es[len(es)-1].then(e, positional)
	}
	return append(es, e)
}

func (es edits) merged(positional bool) edit {
	e := es[len(es)-1]
	for _, earlier := range slices.Backward(es[:len(es)-1]) {
		e = earlier.then(e, positional)
	}
	return e
}

func (f *feed) positional() bool { return f.table.Order != nil }

func (f *feed) noteEdit(d table.Delta) error {
	e := edit{columns: d.Columns}
	if f.positional() {
		e.removed = positionsOf(f.trail, rowset.Union(d.Removed, d.Reordered))
		if err := f.trail.Update(); err != nil {
			return err
		}
		e.added = positionsOf(f.trail, rowset.Union(d.Added, d.Reordered))
		e.modified = positionsOf(f.trail, rowset.Minus(d.Modified, d.Reordered))
	} else {
		e.removed, e.added, e.modified = appendKeys(nil, d.Removed), appendKeys(nil, d.Added), appendKeys(nil, d.Modified)
	}
	for c := range f.cursors {
		c.edits = c.edits.with(e, f.positional())
	}
	return nil
}

func positionsOf(ranks *table.Ranks, keys rowset.Keys) barrage.Ranges {
	positions := make([]int64, keys.Len())
	for i := range positions {
		positions[i] = int64(ranks.Rank(keys.At(i)))
	}
	slices.Sort(positions)
	return appendKeys(nil, rowset.Sorted(positions))
}

func appendKeys(ranges barrage.Ranges, keys rowset.Keys) barrage.Ranges {
	if first, ok := keys.AsRun(); ok {
		return ranges.With(first, first+int64(keys.Len()))
	}
	for i := range keys.Len() {
		ranges = ranges.With(keys.At(i), keys.At(i)+1)
	}
	return ranges
}

func rangesOf(ctx *exec.Context, rows rowset.Set) (ranges barrage.Ranges, err error) {
	err = scan.Serial(ctx, rows, func(_ *vec.Scratch, c scan.Chunk) error {
		ranges = appendKeys(ranges, c.Keys)
		return nil
	})
	return ranges, err
}

// keysIn returns the ranges as row keys.
func keysIn(ranges barrage.Ranges) rowset.Keys {
	if len(ranges) == 1 {
		return rowset.Run(ranges[0].Lo, int(ranges.Count()))
	}
	return rowset.Sorted(slices.AppendSeq(make([]int64, 0, ranges.Count()), ranges.All))
}

// keysAt returns the keys at some positions of a sequence.
func keysAt(ctx *exec.Context, rows rowset.Sequence, positions barrage.Ranges) rowset.Keys {
	s := vec.NewScratch(ctx)
	defer s.Close()
	keys := make([]int64, 0, positions.Count())
	for _, r := range positions {
		for lo := int(r.Lo); lo < int(r.Hi); lo += ctx.ChunkRows {
			keys = rows.Chunk(s, lo, min(lo+ctx.ChunkRows, int(r.Hi))).AppendTo(keys)
			s.Reset()
		}
	}
	return rowset.List(keys)
}
