package ungroup

import (
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// live keeps the elements of a live table in stores. Its row keys come from a counter.
type live struct {
	*families
	arrays  []int
	sources []column.Column
	// elements has a store for each of arrays, and index has each row's parent row.
	elements []*column.Store
	index    *column.Store
	// spread has the positions of arrays, and others those of the remaining columns.
	spread, others table.ColumnSet
	// ordered is unset if new rows come last, so that key order will do and the families need not be kept.
	ordered  bool
	nullFill bool
	next     int64

	removed, modified, reordered []int64
}

func newLive(ctx *exec.Context, parent *table.Table, arrays []int, nullFill bool, plan *table.Plan) (*table.Table, error) {
	l := &live{
		families: newFamilies(parent), arrays: arrays, sources: parent.At(arrays), index: column.NewStore(dtype.Long),
		spread: table.ColumnsAt(arrays...), ordered: !parent.AppendOnly && !parent.Blink, nullFill: nullFill,
	}
	shape := table.Shape{Rows: &l.rows, Names: parent.Names, Traits: parent.Traits}
	if l.ordered {
		shape.Order = mem.Retained(l.families)
	}
	for i, c := range parent.Columns {
		if l.spread.Has(i) {
			store := column.NewStore(c.Type().Elem)
			l.elements, shape.Columns = append(l.elements, store), append(shape.Columns, mem.Retained(store))
		} else {
			l.others, shape.Columns = l.others.Union(table.ColumnsAt(i)), append(shape.Columns, column.Redirect(l.index, c))
		}
	}
	op := table.Operator{Update: l.update, Stores: append(slices.Clone(l.elements), l.index), Close: l.Release}
	rows, err := parent.InOrder(ctx)
	if err == nil {
		err = scan.Serial(ctx, rows, l.enter)
	}
	if err != nil {
		shape.Release()
		op.Release()
		return nil, err
	}
	l.rows.Insert(rowset.Run(0, int(l.next)))
	return table.Derive(shape, plan, op, parent), nil
}

func (l *live) update(ctx *exec.Context) (table.Delta, error) {
	changes, first := l.parent.Delta(), l.next
	l.removed, l.modified, l.reordered = l.removed[:0], l.modified[:0], l.reordered[:0]
	added, err := l.parent.Arranged(ctx, changes.Added)
	if err == nil {
		err = scan.Serial(ctx, changes.ModifiedIn(l.spread), l.revise)
	}
	if err == nil {
		err = scan.Serial(ctx, added, l.enter)
	}
	if err != nil {
		return table.Delta{}, err
	}
	d := table.Delta{Added: rowset.Run(first, int(l.next-first)), Columns: changes.Columns}
	if l.parent.Blink {
		d.Removed = rowset.Run(first-int64(l.rows.Len()), l.rows.Len())
	} else if l.ordered {
		l.removed = l.childrenOf(l.removed, changes.Removed)
		l.modified = l.childrenOf(l.modified, changes.ModifiedIn(l.others))
		l.reordered = l.childrenOf(l.reordered, changes.Reordered)
		d.Removed, d.Modified, d.Reordered = older(l.removed, first), older(l.modified, first), older(l.reordered, first)
		l.children.Delete(changes.Removed)
		l.parentOf.Delete(d.Removed)
	}
	l.rows.Remove(d.Removed)
	l.rows.Insert(d.Added)
	return d, nil
}

// older returns the keys below limit as a set.
func older(keys []int64, limit int64) rowset.Keys {
	slices.Sort(keys)
	end, _ := slices.BinarySearch(keys, limit)
	return rowset.Sorted(slices.Compact(keys[:end]))
}

// piece is a stretch of the arrays of one of a chunk's rows.
type piece struct{ row, lo, hi int }

// read returns the chunk's cells in each array column, and how many rows each becomes.
func (l *live) read(s *vec.Scratch, rows rowset.Keys) (cells []vec.Vector, lengths []int) {
	cells, lengths = column.ReadAll(s, l.sources, rows, column.Current), vec.Take[int](s, rows.Len())
	for j := 0; j < len(cells) && s.Err() == nil; j++ {
		for i, cell := range vec.Values[any](cells[j]) {
			if n := lengthOf(cell); j == 0 || l.nullFill && n > lengths[i] {
				lengths[i] = n
			} else if n != lengths[i] && !l.nullFill {
				s.Fail(unequal(l.parent, l.arrays[0], l.arrays[j], lengths[i], n))
			}
		}
	}
	return cells, lengths
}

func (l *live) enter(s *vec.Scratch, c scan.Chunk) error {
	cells, lengths := l.read(s, c.Keys)
	pieces := vec.Take[piece](s, len(lengths))
	for i := 0; i < len(lengths) && s.Err() == nil; i++ {
		if pieces[i] = (piece{i, 0, lengths[i]}); l.ordered {
			s.Fail(l.children.AddOne(c.Keys.At(i), new([]int64)))
		}
	}
	if s.Err() == nil {
		l.add(s, c.Keys, cells, pieces)
	}
	return nil
}

// revise keeps the rows whose elements the new arrays still have, and adds or removes the rest.
func (l *live) revise(s *vec.Scratch, c scan.Chunk) error {
	cells, lengths := l.read(s, c.Keys)
	previous := column.ReadAll(s, l.sources, c.Keys, column.Previous)
	if s.Err() != nil {
		return s.Err()
	}
	grown, rewritten, start := vec.Take[piece](s, len(lengths))[:0], vec.Take[piece](s, len(lengths))[:0], len(l.modified)
	for i, length := range lengths {
		children := l.children.Get(c.Keys.At(i))
		kept := min(length, len(*children))
		l.removed, *children = append(l.removed, (*children)[kept:]...), (*children)[:kept]
		if grown = append(grown, piece{i, kept, length}); kept > 0 && !sameStart(previous, cells, i, kept) {
			rewritten, l.modified = append(rewritten, piece{i, 0, kept}), append(l.modified, *children...)
		}
	}
	for j, store := range l.elements {
		if l.parent.Delta().Columns.Has(l.arrays[j]) {
			keys := l.modified[start:]
			store.Set(s, rowset.List(keys), joined(s, cells[j], rewritten, len(keys)))
		}
	}
	l.add(s, c.Keys, cells, grown)
	return nil
}

// sameStart reports whether the first n elements of a row's arrays are the same memory as before, as those of a group
// that grew are.
func sameStart(before, after []vec.Vector, row, n int) bool {
	return slices.EqualFunc(before, after, func(a, b vec.Vector) bool {
		x, _ := vec.Values[any](a)[row].(vec.Vector)
		y, _ := vec.Values[any](b)[row].(vec.Vector)
		return vec.SameMemory(x, y) && min(x.Len(), n) == min(y.Len(), n)
	})
}

// add gives new rows to the pieces.
func (l *live) add(s *vec.Scratch, parents rowset.Keys, cells []vec.Vector, pieces []piece) {
	n := 0
	for _, p := range pieces {
		n += p.hi - p.lo
	}
	if s.Fail(mem.Check(n, 32)); n == 0 || s.Err() != nil {
		return
	}
	keys, index, at := rowset.Run(l.next, n), vec.Take[int64](s, n), 0
	for _, p := range pieces {
		end := at + p.hi - p.lo
		if mem.Fill(index[at:end], parents.At(p.row)); l.ordered {
			children := l.children.Get(parents.At(p.row))
			*children = keys.Slice(at, end).AppendTo(*children)
		}
		at = end
	}
	if l.next += int64(n); l.ordered {
		s.Fail(l.parentOf.Add(keys, index))
	}
	l.index.Add(s, keys, vec.Of(dtype.Long, index))
	for j, store := range l.elements {
		store.Add(s, keys, joined(s, cells[j], pieces, n))
	}
}

// joined returns the n elements of the pieces.
func joined(s *vec.Scratch, cells vec.Vector, pieces []piece, n int) vec.Vector {
	values, at := s.New(cells.Type.Elem, n), 0
	for _, p := range pieces {
		if p.lo < p.hi {
			copyElements(values.Slice(at, at+p.hi-p.lo), vec.Values[any](cells)[p.row], p.lo)
			at += p.hi - p.lo
		}
	}
	return values
}
