package derive

import (
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/formula"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// store computes a formula for all rows now, and keeps the values.
func store(ctx *exec.Context, frame *bind.Frame, f *bind.Formula) (int, error) {
	return storeFrom(ctx, frame, f, f)
}

// storeFrom is store with values that come from source, which is the formula or a cache of it.
func storeFrom(ctx *exec.Context, frame *bind.Frame, f *bind.Formula, source column.Column) (position int, err error) {
	t := frame.Table
	var rows rowset.Sequence = t.Rows
	inRowOrder := f.Program.Serial && t.Order != nil
	if inRowOrder {
		if rows, err = t.InOrder(ctx); err != nil {
			return 0, err
		}
	}
	if t.Live() {
		return storeLive(ctx, frame, f, source, rows)
	}
	values, err := collect(ctx, source, rows, f.Walker())
	if err != nil {
		return 0, err
	}
	if !inRowOrder {
		return frame.Add(values.KeyBy(t.Rows), nil), nil
	}
	defer values.Release()
	positions, err := frame.Input(ctx, formula.Input{Kind: formula.Position})
	if err != nil {
		return 0, err
	}
	return frame.Add(column.Redirect(frame.Column(positions), values), nil), nil
}

// collect returns the rows' values, with the keys 0 to n-1.
func collect(ctx *exec.Context, source column.Column, rows rowset.Sequence, walk scan.Walker) (*column.Packed, error) {
	read := func(s *vec.Scratch, c scan.Chunk) vec.Vector { return source.Read(s, c.Keys, column.Current) }
	f, isFormula := source.(*bind.Formula)
	if isFormula && f.Program.WantsLongChunks() && f.Evaluations == 1 {
		ctx = scan.Widest(ctx, rows.Len())
	}
	switch {
	case source.Type() == formula.Dynamic:
		return collectDynamic(ctx, rows, walk, read)
	case !isFormula:
		return column.Collect(ctx, source.Type(), rows, walk, read)
	}
	b, err := column.NewBuilder(ctx, f.Type(), rows.Len())
	if err != nil {
		return nil, err
	}
	defer b.Discard()
	b.SpareRareRepeats()
	if f.Type().Kind.Fixed() {
		read = func(s *vec.Scratch, c scan.Chunk) vec.Vector {
			return f.ReadInto(s, c.Keys, b.Window(c.Start, c.End()))
		}
		if !f.Program.WantsLongChunks() && f.Program.Cost < costlierThanCopy && f.Evaluations == 1 {
			ctx = scan.Widened(ctx, rows.Len())
		}
	}
	err = walk(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
		if values := read(s, c); s.Err() == nil {
			b.Write(s, c.Worker, c.Start, values)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return b.Finish(ctx)
}

// collectDynamic holds each chunk until all have told their types. Values that tell none are objects.
func collectDynamic(ctx *exec.Context, rows rowset.Sequence, walk scan.Walker, read func(*vec.Scratch, scan.Chunk) vec.Vector,
) (*column.Packed, error) {
	if err := mem.Check(rows.Len(), 2*dtype.Any.Width()); err != nil {
		return nil, err
	}
	chunks := make([]vec.Vector, (rows.Len()+ctx.ChunkRows-1)/ctx.ChunkRows)
	err := walk(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
		chunks[c.Start/ctx.ChunkRows] = read(s, c).Clone()
		return nil
	})
	if err != nil {
		return nil, err
	}
	t := formula.Null
	for _, chunk := range chunks {
		t = formula.Widen(t, chunk.Type)
	}
	if t == formula.Null {
		t = dtype.PyObject
	}
	return column.Collect(ctx, t, rowset.Run(0, rows.Len()), walk, func(s *vec.Scratch, c scan.Chunk) vec.Vector {
		return formula.Convert(s, chunks[c.Start/ctx.ChunkRows], t)
	})
}

// liveColumn keeps a formula's values in a store.
type liveColumn struct {
	parent  *table.Table
	formula *bind.Formula
	source  column.Column
	store   *column.Store
}

func storeLive(ctx *exec.Context, frame *bind.Frame, f *bind.Formula, source column.Column, rows rowset.Sequence) (int, error) {
	l := &liveColumn{parent: frame.Table, formula: f, source: source}
	if source.Type() != formula.Dynamic {
		l.store = frame.NewStore(source.Type())
		return frame.Add(mem.Retained(l.store), l.update), l.write(ctx, rows, l.store.Add)
	}
	values, err := collect(ctx, source, rows, f.Walker())
	if err != nil {
		return 0, err
	}
	defer values.Release()
	l.store = frame.NewStore(values.Type())
	return frame.Add(mem.Retained(l.store), l.update), l.store.AddAll(ctx, rows, values.Vector())
}

func (l *liveColumn) update(ctx *exec.Context, d *table.Delta) (modified bool, err error) {
	stale := d.ModifiedIn(l.formula.Reads)
	if err := l.writeInOrder(ctx, stale, l.store.Set); err != nil {
		return false, err
	}
	return !stale.Empty(), l.writeInOrder(ctx, d.Added, l.store.Add)
}

type writer func(s *vec.Scratch, keys rowset.Keys, values vec.Vector)

func (l *liveColumn) writeInOrder(ctx *exec.Context, rows rowset.Keys, write writer) (err error) {
	if l.formula.Program.Serial {
		rows, err = l.parent.Arranged(ctx, rows)
	}
	if err != nil || rows.Empty() {
		return err
	}
	return l.write(ctx, rows, write)
}

const (
	// A store has one writer, so other threads help only with formulas that cost more nanoseconds than a copy.
	costlierThanCopy = 2
	// chunksPerBatch bounds what is computed ahead of the writer.
	chunksPerBatch = 16
)

func (l *liveColumn) write(ctx *exec.Context, rows rowset.Sequence, write writer) error {
	p, batch := l.formula.Program, ctx.ChunkRows*chunksPerBatch
	if p.Serial || p.Type == formula.Dynamic || p.Cost < costlierThanCopy || rows.Len() < batch/2 {
		return scan.Serial(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
			if values := l.source.Read(s, c.Keys, column.Current); s.Err() == nil {
				write(s, c.Keys, formula.Convert(s, values, l.store.Type()))
			}
			return nil
		})
	}
	return scan.Serial(ctx.WithChunkRows(batch), rows, func(s *vec.Scratch, c scan.Chunk) error {
		values, err := collect(ctx, l.source, c.Keys, scan.Parallel)
		if err == nil {
			defer values.Release()
			write(s, c.Keys, values.Vector())
		}
		return err
	})
}
