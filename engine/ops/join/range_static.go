package join

import (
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

// staticRanges is a range join to a static table, whose buckets lie end to end.
type staticRanges struct {
	mem.Ref
	*rangeJoin
	flat grouped.Flat
}

// sliced is a vector column whose cells are views of one copy of a right column, so their lengths cost nothing.
type sliced struct {
	*staticRanges
	values vec.Vector
}

func (c sliced) Type() *dtype.Type { return dtype.VectorOf(c.values.Type) }

func (c sliced) Read(s *vec.Scratch, rows rowset.Keys, when column.When) vec.Vector {
	cells := vec.Take[any](s, rows.Len())
	for i, r := range c.ranges(s, rows, when) {
		if cells[i] = nil; r.lo != noRange {
			start := c.flat.Span(r.slot).Start
			cells[i] = c.values.Slice(start+r.lo, start+r.hi)
		}
	}
	return vec.Of(c.Type(), cells)
}

// sliceOnRead takes over the join.
func (j *rangeJoin) sliceOnRead(ctx *exec.Context, plan *table.Plan) (*table.Table, error) {
	m, r := j.match, &staticRanges{rangeJoin: j}
	held := append(slices.Clone(j.leftColumns), j.start.Column, j.end.Column, j.rightRows.StampColumn())
	for _, c := range held {
		c.Retain()
	}
	r.OnFree(func() {
		j.free()
		r.flat.Free()
		mem.ReleaseAll(held)
	})
	defer r.Release()
	var err error
	if r.flat, err = j.rightRows.Flatten(ctx); err != nil {
		return nil, err
	}
	defer r.flat.Keys.Free()
	var vectors []column.Column
	for _, source := range m.right.At(m.added) {
		values, err := copyValues(ctx, source, r.flat.Keys.Values, column.Current)
		if err != nil {
			mem.ReleaseAll(vectors)
			return nil, err
		}
		vectors = append(vectors, sliced{mem.Retained(r), values})
	}
	shape, added := j.shape(vectors)
	return followLeft(m, shape, plan, j.leftReads, added), nil
}

// copyValues reads a column into a vector that may be kept.
func copyValues(ctx *exec.Context, source column.Column, rows []int64, when column.When) (vec.Vector, error) {
	if err := mem.Check(len(rows), source.Type().Kind.Width()); err != nil {
		return vec.Vector{}, err
	}
	values := vec.Make(source.Type(), len(rows))
	return values, scan.Serial(ctx, rowset.List(rows), func(s *vec.Scratch, c scan.Chunk) error {
		chunk := source.Read(s, c.Keys, when)
		if chunk.Type.Kind == dtype.Text {
			chunk = chunk.Clone()
		}
		vec.Copy(values.Slice(c.Start, c.End()), chunk)
		return nil
	})
}
