package join

import (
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

// matcher gives each left row at most one right row.
type matcher interface {
	// find writes the right key of each left row, or NoKey. Different workers may call it at once.
	find(s *vec.Scratch, worker int, rows rowset.Keys, matches []int64)
	// update begins a cycle. It returns the left rows that the right's delta may have given another match, and any
	// others whose match is among the modified right rows. Both leave out the rows that the left's delta adds or moves.
	update(ctx *exec.Context, modified rowset.Keys) (suspects, changed rowset.Keys, err error)
	finish(ctx *exec.Context, matchNew func(ctx *exec.Context) error) error
	free()
}

// lookup is a join that keeps the left table's rows and order.
type lookup struct {
	*match
	matcher matcher
	// leftReads has the left columns that decide a match, and rightReads the right ones that the result shows.
	leftReads, rightReads table.ColumnSet
	index                 *column.Store
	matches               []int64
}

// lookupJoin takes over the matcher.
func lookupJoin(ctx *exec.Context, m *match, by matcher, leftReads table.ColumnSet, plan *table.Plan) (*table.Table, error) {
	l := &lookup{match: m, matcher: by, leftReads: leftReads, rightReads: table.ColumnsAt(m.added...)}
	matches, err := mem.Make[int64](m.left.Size())
	if err == nil {
		err = l.findAll(ctx, m.left.Rows, matches.Values)
	}
	if err != nil {
		matches.Free()
		by.free()
		return nil, err
	}
	values := vec.Of(dtype.Long, matches.Values)
	if !m.left.Live() && !m.right.Live() {
		by.free()
		return m.staticLookup(matches, plan), nil
	}
	defer matches.Free()
	l.index = column.NewStore(dtype.Long)
	op := table.Operator{Update: l.update, Stores: []*column.Store{l.index}, Close: by.free}
	if err := l.index.AddAll(ctx, m.left.Rows, values); err != nil {
		op.Release()
		return nil, err
	}
	shape := m.extend(m.shareLeft(), l.index)
	if m.right.Live() {
		shape.Traits = table.Traits{}
	}
	return table.Derive(shape, plan, op, m.left, m.right), nil
}

// staticLookup takes over the right key of each left row.
func (m *match) staticLookup(matches mem.Array[int64], plan *table.Plan) *table.Table {
	index := adoptIndex(matches).KeyBy(m.left.Rows)
	defer index.Release()
	return table.Static(m.extend(m.shareLeft(), index), plan, m.left, m.right)
}

func (l *lookup) findAll(ctx *exec.Context, rows rowset.Sequence, matches []int64) error {
	return scan.Parallel(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
		l.matcher.find(s, c.Worker, c.Keys, matches[c.Start:c.End()])
		return nil
	})
}

func (l *lookup) update(ctx *exec.Context) (table.Delta, error) {
	d, rightModified := l.left.Delta(), l.right.Delta().ModifiedIn(l.rightReads)
	suspects, changed, err := l.matcher.update(ctx, rightModified)
	if err != nil {
		return d, err
	}
	if err := l.matcher.finish(ctx, l.matchAdded); err != nil {
		return d, err
	}
	moved, stale, err := l.rematch(ctx, rowset.Union(suspects, d.ModifiedIn(l.leftReads)), rightModified)
	if stale = rowset.Union(stale, changed); !moved.Empty() {
		d.Columns = d.Columns.Union(l.addedColumns())
	} else if !stale.Empty() {
		d.Columns = d.Columns.Union(changedColumns(l.right.Delta().Columns, l.added, len(l.left.Names)))
	}
	if len(l.added) > 0 {
		d.Modified = rowset.Union(d.Modified, rowset.Union(moved, stale))
	}
	return d, err
}

func (l *lookup) matchAdded(ctx *exec.Context) error {
	added := l.left.Delta().Added
	l.matches = grouped.Resized(l.matches, added.Len())
	if err := l.findAll(ctx, added, l.matches); err != nil {
		return err
	}
	return l.index.AddAll(ctx, added, vec.Of(dtype.Long, l.matches))
}

// rematch returns the rows that now have another match, and those whose match is the same but was modified.
func (l *lookup) rematch(ctx *exec.Context, rows, rightModified rowset.Keys) (moved, stale rowset.Keys, err error) {
	var movedKeys, staleKeys []int64
	err = scan.Serial(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
		matches, start := vec.Take[int64](s, c.Keys.Len()), len(movedKeys)
		l.matcher.find(s, 0, c.Keys, matches)
		news := matches[:0]
		for i, old := range vec.Values[int64](l.index.Read(s, c.Keys, column.Current)) {
			if matches[i] != old {
				movedKeys, news = append(movedKeys, c.Keys.At(i)), append(news, matches[i])
			} else if rightModified.Contains(old) {
				staleKeys = append(staleKeys, c.Keys.At(i))
			}
		}
		l.index.Set(s, rowset.Sorted(movedKeys[start:]), vec.Of(dtype.Long, news))
		return nil
	})
	return rowset.Sorted(movedKeys), rowset.Sorted(staleKeys), err
}
