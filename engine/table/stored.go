package table

import (
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// parallelCells is the least copying, in chunks of one column, that repays waking another thread.
const parallelCells = 16

// Stored is the rows of a live table that keeps its own copy of them. New rows get rising keys.
type Stored struct {
	Rows *rowset.Live
	// Stores go to the table's Operator.
	Stores []*column.Store
	// Next is the key of the next new row.
	Next int64
}

// NewStored returns no rows, of columns with those types.
func NewStored(types []*dtype.Type) *Stored {
	st := &Stored{Rows: new(rowset.Live)}
	for _, t := range types {
		st.Stores = append(st.Stores, column.NewStore(t))
	}
	return st
}

// Shape returns the shape of the table, with references of its own.
func (st *Stored) Shape(names []string, traits Traits) Shape {
	shape := Shape{Rows: st.Rows, Names: slices.Clone(names), Traits: traits}
	for _, store := range st.Stores {
		store.Retain()
		shape.Columns = append(shape.Columns, store)
	}
	return shape
}

// Since returns the keys handed out since Next was first.
func (st *Stored) Since(first int64) rowset.Keys { return rowset.Run(first, int(st.Next-first)) }

// Append copies rows of the columns, which match the stores, to the end.
func (st *Stored) Append(ctx *exec.Context, columns []column.Column, rows rowset.Sequence) error {
	first := st.Next
	st.Next += int64(rows.Len())
	st.Rows.Insert(st.Since(first))
	return st.write(ctx, columns, rows, first, (*column.Store).Add)
}

// Replace makes the rows a copy of those of the columns, position by position. It is for keys that start at 0.
func (st *Stored) Replace(ctx *exec.Context, columns []column.Column, rows rowset.Sequence) (Delta, error) {
	kept := min(st.Rows.Len(), rows.Len())
	d := Delta{Modified: rowset.Run(0, kept), Removed: st.Since(int64(kept)), Columns: ColumnRange(0, len(columns))}
	st.Rows.Remove(d.Removed)
	st.Next = int64(kept)
	if err := st.write(ctx, columns, rowset.Stretch(rows, 0, kept), 0, (*column.Store).Set); err != nil {
		return d, err
	}
	err := st.Append(ctx, columns, rowset.Stretch(rows, kept, rows.Len()))
	d.Added = st.Since(int64(kept))
	return d, err
}

func (st *Stored) write(ctx *exec.Context, columns []column.Column, rows rowset.Sequence, first int64,
	put func(*column.Store, *vec.Scratch, rowset.Keys, vec.Vector),
) error {
	copyColumns := func(ctx *exec.Context, lo, hi int) error {
		if rows.Len() > ctx.ChunkRows {
			ctx = ctx.WithChunkRows(ctx.ChunkRows * 16) // a page at a time, so that it is allocated once
		}
		return scan.Serial(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
			for i, mark := lo, s.Mark(); i < hi; i++ {
				put(st.Stores[i], s, rowset.Run(first+int64(c.Start), c.Keys.Len()), columns[i].Read(s, c.Keys, column.Current))
				s.Rewind(mark)
			}
			return nil
		})
	}
	if rows.Len()*len(columns) < parallelCells*ctx.ChunkRows {
		return copyColumns(ctx, 0, len(columns))
	}
	return exec.For(ctx, len(columns), func(ctx *exec.Context, _, i int) error { return copyColumns(ctx, i, i+1) })
}
