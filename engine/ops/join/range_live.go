package join

import (
	"math"
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops/join/grouped"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

var keyLists = dtype.VectorOf(dtype.Long)

// liveRanges is a range join to a live table. It stores each left row's list of right keys.
type liveRanges struct {
	*rangeJoin
	lists  *column.Store
	added  table.ColumnSet
	widths widths
}

// follow takes over the join.
func (j *rangeJoin) follow(ctx *exec.Context, plan *table.Plan) (*table.Table, error) {
	l := &liveRanges{rangeJoin: j, lists: column.NewStore(keyLists)}
	op := table.Operator{Update: l.update, Stores: []*column.Store{l.lists}, Close: j.free}
	if err := scan.Serial(ctx, j.left.Rows, l.addRows); err != nil {
		op.Release()
		return nil, err
	}
	var vectors []column.Column
	for _, source := range j.right.At(j.added) {
		vectors = append(vectors, gatherLists(l.lists, source))
	}
	shape, added := j.shape(vectors)
	l.added, shape.Traits = added, table.Traits{}
	return table.Derive(shape, plan, op, j.left, j.right), nil
}

func (l *liveRanges) addRows(s *vec.Scratch, c scan.Chunk) error {
	l.lists.Add(s, c.Keys, vec.Of(keyLists, l.listsOf(s, c.Keys)))
	return nil
}

func (l *liveRanges) listsOf(s *vec.Scratch, rows rowset.Keys) []any {
	starts := grouped.StampsOf(s, l.start.Read(s, rows, column.Current)).Codes
	ends := grouped.StampsOf(s, l.end.Read(s, rows, column.Current)).Codes
	lists, ranges, total := vec.Take[any](s, rows.Len()), l.ranges(s, rows, column.Current), 0
	for _, r := range ranges {
		total += r.hi - r.lo
	}
	s.Fail(mem.Check(total, 8))
	for i, r := range ranges {
		if lists[i] = nil; r.lo != noRange && s.Err() == nil {
			lists[i] = vec.Of(dtype.Long, l.rightRows.Bucket(r.slot).AppendKeys(nil, r.lo, r.hi))
			l.widths.note(starts[i], ends[i])
			s.Fail(s.Ctx.Err())
		}
	}
	return lists
}

// reach is a reacher.
func (l *liveRanges) reach(s *vec.Scratch, rows rowset.Keys, when column.When, reached []stretch) []stretch {
	stamps := l.rightRows.Stamps(s, rows, when)
	for row, slot := range l.rightRows.Find(s, rows, when) {
		low, high := l.around(s, slot, stamps.At(row))
		reached = l.widths.overlapping(reached, l.leftRows.Bucket(slot), slot, low, high)
	}
	return reached
}

// around returns the codes between which a range must reach to hold the stamp, or to be widened to it.
func (l *liveRanges) around(s *vec.Scratch, slot int32, stamp grouped.Stamp) (low, high uint64) {
	right := l.rightRows.Bucket(slot)
	low, high = stamp.Code, stamp.Code
	if l.end.widened {
		low = 0
		if earlier := l.rightRows.Count(s, right, stamp, false); earlier > 0 {
			low = right.At(earlier - 1).Code
		}
	}
	if l.start.widened {
		high = math.MaxUint64
		if later := l.rightRows.Count(s, right, stamp, true); later < right.Len() {
			high = right.At(later).Code
		}
	}
	return low, high
}

func (l *liveRanges) update(ctx *exec.Context) (table.Delta, error) {
	d, rightModified := l.left.Delta(), l.right.Delta().ModifiedIn(table.ColumnsAt(l.rangeJoin.added...))
	suspects, err := l.followRight(ctx, rightModified, l.reach)
	if err != nil {
		return d, err
	}
	if err := l.finish(ctx, func(ctx *exec.Context) error { return scan.Serial(ctx, d.Added, l.addRows) }); err != nil {
		return d, err
	}
	var changed []int64
	err = scan.Serial(ctx, rowset.Union(suspects, d.ModifiedIn(l.leftReads)), func(s *vec.Scratch, c scan.Chunk) error {
		lists, start := l.listsOf(s, c.Keys), len(changed)
		news := lists[:0]
		for i, old := range vec.Values[any](l.lists.Read(s, c.Keys, column.Current)) {
			now := keysIn(lists[i])
			if (old == nil) != (lists[i] == nil) || !slices.Equal(keysIn(old), now) || !rightModified.Empty() && slices.ContainsFunc(now, rightModified.Contains) {
				changed, news = append(changed, c.Keys.At(i)), append(news, lists[i])
			}
		}
		l.lists.Set(s, rowset.Sorted(changed[start:]), vec.Of(keyLists, news))
		return nil
	})
	if len(changed) > 0 && !l.added.Empty() {
		d.Modified, d.Columns = rowset.Union(d.Modified, rowset.Sorted(changed)), d.Columns.Union(l.added)
	}
	return d, err
}

func keysIn(list any) []int64 {
	if list == nil {
		return nil
	}
	return vec.Values[int64](list.(vec.Vector))
}

// gathered is a vector column that reads a source column at each row's list of keys.
type gathered struct {
	mem.Ref
	lists, source column.Column
}

func gatherLists(lists, source column.Column) *gathered {
	g := &gathered{lists: mem.Retained(lists), source: mem.Retained(source)}
	g.OnFree(func() { mem.ReleaseAll([]column.Column{lists, source}) })
	return g
}

func (g *gathered) Type() *dtype.Type { return dtype.VectorOf(g.source.Type()) }

func (g *gathered) Read(s *vec.Scratch, rows rowset.Keys, when column.When) vec.Vector {
	cells := vec.Take[any](s, rows.Len())
	for i, list := range vec.Values[any](g.lists.Read(s, rows, when)) {
		if cells[i] = nil; list != nil && s.Err() == nil {
			values, err := copyValues(s.Ctx, g.source, keysIn(list), when)
			cells[i] = values
			s.Fail(err)
		}
	}
	return vec.Of(g.Type(), cells)
}
