package aggregate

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

// static returns the result for a static parent.
func (g *groups) static(ctx *exec.Context) (*table.Table, error) {
	shape := table.Shape{Rows: g.occupied(), Names: g.names()}
	var err error
	if shape.Columns, err = g.staticColumns(ctx); err != nil {
		shape.Release()
		return nil, err
	}
	return table.Static(shape, g.plan, g.parent), nil
}

// isOneGroup reports whether all rows of a static parent are one group, which then needs no layout.
func (g *groups) isOneGroup() bool { return len(g.keyColumns) == 0 && g.parent.Size() > 0 }

func oneValue(ctx *exec.Context, t *dtype.Type, compute func(*vec.Scratch) vec.Vector) (column.Column, error) {
	packed, err := column.Collect(ctx, t, rowset.Run(0, 1), scan.Serial, func(s *vec.Scratch, _ scan.Chunk) vec.Vector { return compute(s) })
	if err != nil {
		return nil, err
	}
	return packed, nil
}

// occupied returns the slots of the groups that the result shows.
func (g *groups) occupied() rowset.Keys {
	if g.preserveEmpty || !slices.Contains(g.sizes.Values, 0) {
		return rowset.Run(0, len(g.sizes.Values))
	}
	var slots []int64
	for slot, size := range g.sizes.Values {
		if size > 0 {
			slots = append(slots, int64(slot))
		}
	}
	return rowset.Sorted(slots)
}

func (g *groups) staticColumns(ctx *exec.Context) ([]column.Column, error) {
	var types []*dtype.Type
	for _, c := range g.keyColumns {
		types = append(types, c.Type())
	}
	for _, out := range g.outputs {
		if out.build == nil {
			types = append(types, out.typ)
		}
	}
	columns, err := g.collect(ctx, types)
	for i, out := range g.outputs {
		if err == nil && out.build != nil {
			var built column.Column
			if built, err = out.build(ctx); err == nil {
				columns = slices.Insert(columns, len(g.keyColumns)+i, built)
			}
		}
	}
	return columns, err
}

// groupsAt returns the slots and keys of a chunk of the result's rows.
func (g *groups) groupsAt(s *vec.Scratch, c scan.Chunk) (slots []int32, key []vec.Vector) {
	slots = slotsOf(s, c)
	if len(g.firstRows.Values) == 0 {
		return slots, g.keysOf(s, slots)
	}
	return slots, column.ReadAll(s, g.keyColumns, g.inParentOrder(g.firstRows.Values[c.Start:c.End()]), column.Current)
}

// inParentOrder views keys that follow the parent's order.
func (g *groups) inParentOrder(keys []int64) rowset.Keys {
	if g.parent.Order != nil {
		return rowset.List(keys)
	}
	return rowset.Sorted(keys)
}

// collect stores the keys, and the outputs that are computed by chunks.
func (g *groups) collect(ctx *exec.Context, types []*dtype.Type) ([]column.Column, error) {
	slots, builders := rowset.Run(0, len(g.sizes.Values)), make([]*column.Builder, len(types))
	for i, t := range types {
		b, err := column.NewBuilder(ctx, t, slots.Len())
		if err != nil {
			return nil, err
		}
		defer b.Discard()
		builders[i] = b
	}
	if len(g.keyColumns) == 1 {
		builders[0].ExpectDistinct()
	}
	walk := scan.Parallel
	if g.serial {
		walk = scan.Serial
	}
	err := walk(ctx, slots, func(s *vec.Scratch, c scan.Chunk) error {
		slots, vectors := g.groupsAt(s, c)
		for _, out := range g.outputs {
			if out.picker != nil {
				vectors = append(vectors, g.parent.Columns[out.source].Read(s, rowset.List(out.picker.picked(s, slots)), column.Current))
			} else if out.read != nil {
				vectors = append(vectors, out.read(s, slots))
			}
		}
		for i := 0; i < len(vectors) && s.Err() == nil; i++ {
			builders[i].Write(s, c.Worker, c.Start, vectors[i])
		}
		return nil
	})
	var columns []column.Column
	for _, b := range builders {
		var packed *column.Packed
		if err == nil {
			packed, err = b.Finish(ctx)
		}
		if err != nil {
			mem.ReleaseAll(columns)
			return nil, err
		}
		columns = append(columns, packed)
	}
	return columns, nil
}
