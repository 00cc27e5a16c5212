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

// spreader ungroups a static table.
type spreader struct {
	parent *table.Table
	rows   rowset.Sequence
	// starts has the result's first position for each of rows, and then its size.
	starts mem.Array[int]
	// cells has, by the parent's column, the arrays in row order, unless they are Lazy.
	cells   map[int][]any
	indexes map[Members]column.Column
	held    []column.Column
}

func static(ctx *exec.Context, parent *table.Table, arrays []int, nullFill bool, plan *table.Plan) (*table.Table, error) {
	rows, err := parent.InOrder(ctx)
	if err != nil {
		return nil, err
	}
	sp := &spreader{parent: parent, rows: rows, cells: map[int][]any{}, indexes: map[Members]column.Column{}}
	defer func() {
		sp.starts.Free()
		mem.ReleaseAll(sp.held)
	}()
	if err := sp.measure(ctx, arrays, nullFill); err != nil {
		return nil, err
	}
	columns := make([]column.Column, len(parent.Columns))
	for i := 0; i < len(arrays) && err == nil; i++ {
		columns[arrays[i]], err = sp.spread(ctx, arrays[i])
	}
	for i := 0; i < len(columns) && err == nil; i++ {
		if columns[i] == nil {
			columns[i], err = sp.redirect(ctx, nil, parent.Columns[i])
		}
	}
	if err != nil {
		mem.ReleaseAll(columns)
		return nil, err
	}
	return table.Flat(sp.starts.Values[rows.Len()], parent.Names, columns, plan, parent), nil
}

func (sp *spreader) measure(ctx *exec.Context, arrays []int, nullFill bool) error {
	if err := sp.starts.Grow(sp.rows.Len()+1, 0); err != nil {
		return err
	}
	lengths := sp.starts.Values[1:]
	for _, position := range arrays {
		length, err := sp.lengths(ctx, position)
		if err != nil {
			return err
		}
		err = scan.Parallel(ctx, sp.rows, func(_ *vec.Scratch, c scan.Chunk) error {
			for i := c.Start; i < c.End(); i++ {
				if n := length(i, c.Keys.At(i-c.Start)); position == arrays[0] || nullFill {
					lengths[i] = max(lengths[i], n)
				} else if n != lengths[i] {
					return unequal(sp.parent, arrays[0], position, lengths[i], n)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	for i := range lengths {
		lengths[i] += sp.starts.Values[i]
	}
	return nil
}

// lengths returns the function that measures a column's cell, given its row's position and key.
func (sp *spreader) lengths(ctx *exec.Context, position int) (func(at int, key int64) int, error) {
	if lazy, ok := sp.parent.Columns[position].(Lazy); ok {
		members := lazy.Members()
		return func(_ int, key int64) int { return len(members.Rows(key)) }, members.Prepare(ctx)
	}
	packed, err := column.Pack(ctx, sp.parent.Columns[position:position+1], sp.rows, column.Current)
	if err != nil {
		return nil, err
	}
	cells := vec.Values[any](packed[0].(*column.Packed).Vector())
	sp.held, sp.cells[position] = append(sp.held, packed...), cells
	return func(at int, _ int64) int { return lengthOf(cells[at]) }, nil
}

// eachPiece visits, for a chunk of the result, each stretch that comes from one of the parent's rows: the row's
// position, where in its arrays the stretch starts, and where it lies in the chunk.
func (sp *spreader) eachPiece(c scan.Chunk, visit func(row, skip, lo, hi int)) {
	starts := sp.starts.Values
	row, _ := slices.BinarySearch(starts, c.Start+1)
	for row--; starts[row] < c.End(); row++ {
		if lo, hi := max(starts[row], c.Start), min(starts[row+1], c.End()); lo < hi {
			visit(row, lo-starts[row], lo-c.Start, hi-c.Start)
		}
	}
}

func (sp *spreader) collect(ctx *exec.Context, t *dtype.Type, fill func(values vec.Vector, row, skip int)) (column.Column, error) {
	size := sp.starts.Values[sp.rows.Len()]
	packed, err := column.Collect(ctx, t, rowset.Run(0, size), scan.Parallel, func(s *vec.Scratch, c scan.Chunk) vec.Vector {
		values := s.New(t, c.Keys.Len())
		sp.eachPiece(c, func(row, skip, lo, hi int) { fill(values.Slice(lo, hi), row, skip) })
		return values
	})
	if err != nil {
		return nil, err
	}
	return packed, nil
}

func (sp *spreader) spread(ctx *exec.Context, position int) (column.Column, error) {
	c, cells := sp.parent.Columns[position], sp.cells[position]
	if lazy, ok := c.(Lazy); ok {
		return sp.redirect(ctx, lazy.Members(), lazy.Source())
	}
	return sp.collect(ctx, c.Type().Elem, func(values vec.Vector, row, skip int) {
		copyElements(values, cells[row], skip)
	})
}

// redirect reads source at the rows that members has, or without members at the parent's rows.
func (sp *spreader) redirect(ctx *exec.Context, members Members, source column.Column) (column.Column, error) {
	if sp.indexes[members] == nil {
		keys, err := scan.Keys(ctx, sp.rows, 0, sp.rows.Len())
		if err != nil {
			return nil, err
		}
		index, err := sp.collect(ctx, dtype.Long, func(values vec.Vector, row, skip int) {
			if members == nil {
				mem.Fill(vec.Values[int64](values), keys[row])
			} else {
				index, rows := vec.Values[int64](values), members.Rows(keys[row])
				mem.Fill(index[copy(index, rows[min(skip, len(rows)):]):], rowset.NoKey)
			}
		})
		if err != nil {
			return nil, err
		}
		sp.indexes[members], sp.held = index, append(sp.held, index)
	}
	return column.Redirect(sp.indexes[members], source), nil
}
