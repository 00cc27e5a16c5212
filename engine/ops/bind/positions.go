package bind

import (
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
	"deephavengo/engine/order"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

type longColumn struct{ mem.Ref }

func (*longColumn) Type() *dtype.Type { return dtype.Long }

func longs(values []int64) vec.Vector {
	v := vec.Of(dtype.Long, values)
	v.NoNulls = true
	return v
}

func countFrom(s *vec.Scratch, first int64, n int) []int64 {
	values := vec.Take[int64](s, n)
	kernel.Iota(values, first)
	return values
}

// keyColumn is k.
type keyColumn struct{ longColumn }

func (*keyColumn) Read(s *vec.Scratch, keys rowset.Keys, _ column.When) vec.Vector {
	return column.SkipMissing(s, keys, func(present rowset.Keys) vec.Vector { return longs(present.Values(s)) })
}

// positionColumn is ii, for rows that keep their positions.
type positionColumn struct {
	longColumn
	ranking order.Ranking
}

func (p *positionColumn) Read(s *vec.Scratch, keys rowset.Keys, _ column.When) vec.Vector {
	return column.SkipMissing(s, keys, func(present rowset.Keys) vec.Vector {
		if first, ok := stretch(p.ranking, present); ok {
			return longs(countFrom(s, int64(first), present.Len()))
		}
		return longs(positionsOf(s, p.ranking, present))
	})
}

// positionsOf ranks rows that the table has.
func positionsOf(s *vec.Scratch, ranking order.Ranking, keys rowset.Keys) []int64 {
	if l, isListing := ranking.(*listing); isListing {
		ranks := rowset.Ranks(s, l.rows, keys)
		vec.GatherValues(ranks, l.positions, ranks, 0)
		return ranks
	}
	ranks := vec.Take[int64](s, keys.Len())
	for i := range ranks {
		ranks[i] = int64(ranking.Rank(keys.At(i)))
	}
	return ranks
}

// stretch returns the first row's position if it can tell cheaply that the others follow it.
func stretch(ranking order.Ranking, keys rowset.Keys) (first int, ok bool) {
	if _, inKeyOrder := ranking.(rowset.Set); !inKeyOrder || !keys.Ascending() || keys.Empty() {
		return 0, false
	}
	first = ranking.Rank(keys.At(0))
	return first, ranking.Rank(keys.At(keys.Len()-1))-first == keys.Len()-1
}

// listing ranks a static table that is not in key order.
type listing struct {
	rowset.Sequence
	keys      []int64
	rows      rowset.Set
	positions []int64 // by rank in rows
}

func (l *listing) At(rank int) int64 { return l.keys[rank] }

func (l *listing) Rank(key int64) int { return int(l.positions[l.rows.Rank(key)]) }

// fixedRanking ranks a table that is static, or append-only and in key order.
func (f *Frame) fixedRanking(ctx *exec.Context) (order.Ranking, error) {
	t := f.Table
	if t.Order == nil {
		return t.Rows, nil
	}
	if f.ranking != nil {
		return f.ranking, nil
	}
	keys, err := t.Between(ctx, 0, t.Size())
	if err == nil {
		err = mem.Check(len(keys), 8)
	}
	if err != nil {
		return nil, err
	}
	l := &listing{Sequence: rowset.List(keys), keys: keys, rows: t.Rows, positions: make([]int64, len(keys))}
	f.ranking = l
	return f.ranking, scan.Parallel(ctx, l, func(s *vec.Scratch, c scan.Chunk) error {
		for i, rank := range rowset.Ranks(s, t.Rows, c.Keys) {
			l.positions[rank] = int64(c.Start + i)
		}
		return nil
	})
}

func (f *Frame) keepsPositions() bool {
	return !f.Table.Live() || f.Table.AppendOnly && f.Table.Order == nil
}

func (f *Frame) addPositions(ctx *exec.Context) (int, error) {
	t := f.Table
	if f.keepsPositions() {
		ranking, err := f.fixedRanking(ctx)
		return f.Add(&positionColumn{ranking: ranking}, nil), err
	}
	store := f.NewStore(dtype.Long)
	numberLast := func(ctx *exec.Context, rows rowset.Sequence) error {
		return scan.Serial(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
			store.Add(s, c.Keys, longs(countFrom(s, int64(t.Size()-rows.Len()+c.Start), c.Keys.Len())))
			return nil
		})
	}
	position := f.Add(mem.Retained(store), func(ctx *exec.Context, d *table.Delta) (bool, error) {
		added, err := t.Arranged(ctx, d.Added)
		if err != nil {
			return false, err
		}
		return false, numberLast(ctx, added)
	})
	rows, err := t.InOrder(ctx)
	if err != nil {
		return 0, err
	}
	return position, numberLast(ctx, rows)
}

// wholeColumn has the same cell, a vector of all of a column's values, in every row.
type wholeColumn struct {
	mem.Ref
	cell vec.Vector
}

func (w *wholeColumn) Type() *dtype.Type { return w.cell.Type }

func (w *wholeColumn) Read(*vec.Scratch, rowset.Keys, column.When) vec.Vector { return w.cell }

func (f *Frame) addWhole(ctx *exec.Context, source int) (int, error) {
	values := f.Column(source)
	cell, err := cloneAll(ctx, f.Table, values)
	if err != nil || !f.Table.Live() {
		return f.Add(&wholeColumn{cell: cell}, nil), err
	}
	// The table is blink, so all rows that exist at one time came together and share a cell.
	cells := &blinkCells{store: f.NewStore(cell.Type)}
	cells.OnFree(mem.Retained(cells.store).Release)
	position := f.Add(cells, func(ctx *exec.Context, d *table.Delta) (bool, error) {
		cell, err := cloneAll(ctx, f.Table, values)
		if err != nil {
			return false, err
		}
		return false, cells.fill(ctx, d.Added, cell)
	})
	return position, cells.fill(ctx, f.Table.Rows, cell)
}

type blinkCells struct {
	mem.Ref
	store *column.Store
}

func (b *blinkCells) Type() *dtype.Type { return b.store.Type() }

func (b *blinkCells) Read(s *vec.Scratch, keys rowset.Keys, when column.When) vec.Vector {
	return b.store.Read(s, keys.Slice(0, 1), when)
}

func (b *blinkCells) fill(ctx *exec.Context, rows rowset.Sequence, cell vec.Vector) error {
	return scan.Serial(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
		b.store.Add(s, c.Keys, vec.Repeat(s, cell, c.Keys.Len()))
		return nil
	})
}

// cloneAll returns one cell with all of a column's values, in row order.
func cloneAll(ctx *exec.Context, t *table.Table, c column.Column) (vec.Vector, error) {
	rows, err := t.InOrder(ctx)
	if err == nil {
		err = mem.Check(rows.Len(), c.Type().Kind.Width())
	}
	if err != nil {
		return vec.Vector{}, err
	}
	packed, err := column.Pack(ctx, []column.Column{c}, rows, column.Current)
	if err != nil {
		return vec.Vector{}, err
	}
	defer mem.ReleaseAll(packed)
	cell := vec.Of(dtype.VectorOf(c.Type()), []any{packed[0].(*column.Packed).Vector().Clone()})
	cell.NoNulls = true
	return cell, nil
}
