package block

import (
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

const (
	// usualBytes keeps a block in the cache while it is checksummed and copied.
	usualBytes = 1 << 20
	// guessedCell is the bytes assumed of a value before any is encoded.
	guessedCell = 8
)

// ColumnsOf lists a table's columns, and refuses those that cannot be stored.
func ColumnsOf(t *table.Table) ([]Column, error) {
	columns := make([]Column, len(t.Names))
	for i, kind := range t.Types() {
		if columns[i] = (Column{t.Names[i], kind}); !Storable(kind) {
			return nil, fault.Input("column %s cannot be stored: it has the type %v; convert it, to a String for example", t.Names[i], kind)
		}
	}
	return columns, nil
}

// Encode hands t's rows now to each, in order. The blocks are the callee's to keep.
func Encode(ctx *exec.Context, t *table.Table, each func(Block) error) error {
	columns, err := ColumnsOf(t)
	if err != nil {
		return err
	}
	if t, err = t.Snapshot(ctx); err != nil {
		return err
	}
	defer t.Release()
	s := vec.NewScratch(ctx)
	defer s.Close()
	vectors, rowBytes := make([]vec.Vector, len(columns)), guessedCell*len(columns)
	for lo := 0; lo < t.Size(); s.Reset() {
		n := min(max(usualBytes/(rowBytes+1), 1), t.Size()-lo)
		for i, c := range t.Columns {
			vectors[i] = c.(*column.Packed).Vector().Slice(lo, lo+n)
		}
		b := build(s, columns, vectors, n, n*rowBytes)
		if s.Fail(ctx.Err()); s.Err() != nil {
			return s.Err()
		}
		if rowBytes = len(b)/n + 1; len(b) > MostBytes-sourceRoom && n == 1 {
			return fault.Input("row %d has more than %d bytes, the limit on a stored row", lo, MostBytes)
		} else if len(b) > 8*usualBytes && n > 1 {
			continue
		}
		if err := each(b); err != nil {
			return err
		}
		lo += n
	}
	return nil
}

func build(s *vec.Scratch, columns []Column, vectors []vec.Vector, rows, expected int) Block {
	const columnBytes = 48
	b := make([]byte, headerBytes, headerBytes+expected+columnBytes*len(columns)+sourceRoom)
	little.PutUint32(b, version)
	little.PutUint32(b[rowsAt:], uint32(rows))
	little.PutUint32(b[columnsAt:], uint32(len(columns)))
	for i, c := range columns {
		b = appendSized(appendText(appendText(b, c.Name), c.Type.Name), func(out []byte) []byte { return appendValues(s, out, vectors[i]) })
	}
	return b
}

// Read returns the values of a column, which point into the block, or nulls if it has no such column. It fails
// through the scratch.
func (b Block) Read(s *vec.Scratch, c Column) vec.Vector {
	for p := range b.parts() {
		if string(p.name) != c.Name {
			continue
		}
		if string(p.typeName) == c.Type.Name {
			return readValues(s, c.Type, p.values, b.Rows())
		}
		s.Fail(fault.Input("column %s was stored as %s, but the table needs %v", c.Name, p.typeName, c.Type))
	}
	return s.Nulls(c.Type, b.Rows())
}

// Slice returns the rows from lo up to hi, at their own positions. Only a slice that reaches the end keeps the source.
func (b Block) Slice(lo, hi int) (Block, error) {
	if lo == 0 && hi == b.Rows() {
		return b, nil
	}
	s := vec.NewScratch(exec.New(nil))
	defer s.Close()
	columns := b.Columns()
	vectors := make([]vec.Vector, len(columns))
	for i, c := range columns {
		vectors[i] = b.Read(s, c).Slice(lo, hi)
	}
	source := b.Source()
	if hi < b.Rows() {
		source = nil
	}
	slice := build(s, columns, vectors, hi-lo, len(b)/b.Rows()*(hi-lo))
	slice[flagsAt] = b[flagsAt]
	return slice.Stamp(b.First()+int64(lo), source), s.Err()
}

// Between is Slice for positions in the location. The block must have a row between them.
func (b Block) Between(from, to int64) (Block, error) {
	return b.Slice(int(max(from, b.First())-b.First()), int(min(to, b.End())-b.First()))
}

// Builder fills packed columns from blocks, on several workers. Defer Discard.
type Builder struct {
	columns  []Column
	builders []*column.Builder
}

// NewBuilder allocates rows, all of which must then be written.
func NewBuilder(ctx *exec.Context, columns []Column, rows int) (*Builder, error) {
	b := &Builder{columns: columns}
	for _, c := range columns {
		builder, err := column.NewBuilder(ctx, c.Type, rows)
		if err != nil {
			b.Discard()
			return nil, err
		}
		b.builders = append(b.builders, builder)
	}
	return b, nil
}

// Write stores rows from the position start on. values gives each column's.
func (b *Builder) Write(ctx *exec.Context, worker, start int, values func(*vec.Scratch, Column) vec.Vector) error {
	s := vec.NewScratch(ctx)
	defer s.Close()
	for i, c := range b.columns {
		if v := values(s, c); s.Err() == nil {
			b.builders[i].Write(s, worker, start, v)
		}
	}
	return s.Err()
}

// Finish returns the columns, for the caller to release.
func (b *Builder) Finish(ctx *exec.Context) (columns []column.Column, err error) {
	for _, builder := range b.builders {
		packed, err := builder.Finish(ctx)
		if err != nil {
			table.Shape{Columns: columns}.Release()
			return nil, err
		}
		columns = append(columns, packed)
	}
	return columns, nil
}

// Discard frees what Finish has not handed over.
func (b *Builder) Discard() {
	for _, builder := range b.builders {
		builder.Discard()
	}
}

// Table returns a static table of the blocks' rows. A column that a block lacks is null there.
func Table(ctx *exec.Context, columns []Column, blocks ...Block) (*table.Table, error) {
	starts := make([]int, len(blocks)+1)
	for i, b := range blocks {
		starts[i+1] = starts[i] + b.Rows()
	}
	builder, err := NewBuilder(ctx, columns, starts[len(blocks)])
	if err != nil {
		return nil, err
	}
	defer builder.Discard()
	err = exec.For(ctx, len(blocks), func(ctx *exec.Context, worker, i int) error {
		return builder.Write(ctx, worker, starts[i], blocks[i].Read)
	})
	if err != nil {
		return nil, err
	}
	packed, err := builder.Finish(ctx)
	if err != nil {
		return nil, err
	}
	return table.Flat(starts[len(blocks)], Names(columns), packed, table.Describe("stored rows")), nil
}

// Names lists the columns' names. It is never nil.
func Names(columns []Column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return names
}

// Types lists the columns' types.
func Types(columns []Column) []*dtype.Type {
	types := make([]*dtype.Type, len(columns))
	for i, c := range columns {
		types[i] = c.Type
	}
	return types
}
