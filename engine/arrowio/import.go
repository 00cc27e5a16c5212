// Package arrowio converts between tables and Arrow. Arrow's validity bitmaps become null sentinels and back, and no
// value becomes null on the way: a column that holds its type's sentinel is widened or refused.
package arrowio

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// Ownership says whether a table may keep pointing into the arrays that it is made from.
type Ownership bool

// Copy is for memory that its owner may change later.
const (
	Borrow Ownership = true
	Copy   Ownership = false
)

// chunksPerPiece keeps a worker on one stretch of memory.
const chunksPerPiece = 32

// ImportStream reads the stream to its end and imports the named columns, or all if none is named.
func ImportStream(ctx *exec.Context, stream array.RecordReader, names []string, ownership Ownership) (*table.Table, error) {
	positions, err := FindFields(stream.Schema().Fields(), names)
	if err != nil {
		return nil, err
	}
	schema := arrow.NewSchema(pick(stream.Schema().Fields(), positions), nil)
	var batches []arrow.RecordBatch
	defer func() { mem.ReleaseAll(batches) }()
	for stream.Next() {
		batch := stream.RecordBatch()
		batches = append(batches, array.NewRecordBatch(schema, pick(batch.Columns(), positions), batch.NumRows()))
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	if err := stream.Err(); errors.Is(err, fault.ErrMemory) {
		return nil, err
	} else if err != nil {
		return nil, fault.Input("cannot read the Arrow stream: %w", err)
	}
	return Import(ctx, schema, batches, ownership)
}

// FindFields returns the positions of the named fields, or of all if none is named.
func FindFields(fields []arrow.Field, names []string) ([]int, error) {
	known, positions := make([]string, len(fields)), make([]int, len(fields))
	byName := make(map[string]int, len(fields))
	for i, field := range slices.Backward(fields) {
		known[i], positions[i], byName[field.Name] = field.Name, i, i
	}
	if len(names) == 0 {
		return positions, nil
	}
	positions = positions[:0]
	for _, name := range names {
		at, found := byName[name]
		if !found {
			return nil, fault.Input("there is no column %q.%s", name, fault.DidYouMean(name, known))
		}
		positions = append(positions, at)
	}
	return positions, nil
}

func pick[T any](items []T, positions []int) []T {
	picked := make([]T, len(positions))
	for i, position := range positions {
		picked[i] = items[position]
	}
	return picked
}

// Import makes a static table of the batches, which stay the caller's to release.
func Import(ctx *exec.Context, schema *arrow.Schema, batches []arrow.RecordBatch, ownership Ownership) (*table.Table, error) {
	rows := 0
	for _, batch := range batches {
		rows += int(batch.NumRows())
	}
	columns := make([]column.Column, schema.NumFields())
	var pieces []Piece
	for c := range columns {
		var arrays []arrow.Array
		for _, batch := range batches {
			if batch.NumRows() > 0 {
				arrays = append(arrays, batch.Column(c))
			}
		}
		if ownership == Borrow {
			var err error
			if columns[c], err = borrow(ctx, arrays, rows); err != nil {
				mem.ReleaseAll(columns)
				return nil, err
			}
		}
		if columns[c] == nil {
			pieces = appendPieces(pieces, c, arrays, chunksPerPiece*ctx.ChunkRows)
		}
	}
	return assemble(ctx, schema.Fields(), rows, pieces, columns, &table.Plan{Label: "from Arrow"})
}

func appendPieces(pieces []Piece, c int, arrays []arrow.Array, pieceRows int) []Piece {
	start := 0
	for _, a := range arrays {
		for lo := 0; lo < a.Len(); lo += pieceRows {
			hi := min(lo+pieceRows, a.Len())
			pieces = append(pieces, Piece{c, start + lo, hi - lo, func(write func(arrow.Array) error) error {
				part := array.NewSlice(a, int64(lo), int64(hi))
				defer part.Release()
				return write(part)
			}})
		}
		start += a.Len()
	}
	return pieces
}

// Piece is a stretch of one column that a worker can produce alone.
type Piece struct {
	Column, Start, Rows int
	// Produce passes the stretch to write as consecutive arrays, of the field's type or a dictionary of it. It is
	// called again if the column has to be widened.
	Produce func(write func(arrow.Array) error) error
}

// Assemble makes a static table by converting the pieces, in parallel, straight into its columns. The pieces must
// cover each row of each column once.
func Assemble(ctx *exec.Context, fields []arrow.Field, rows int, pieces []Piece, plan *table.Plan) (*table.Table, error) {
	return assemble(ctx, fields, rows, pieces, make([]column.Column, len(fields)), plan)
}

// assemble fills the columns that are nil, and takes over the others.
func assemble(ctx *exec.Context, fields []arrow.Field, rows int, pieces []Piece, columns []column.Column, plan *table.Plan) (*table.Table, error) {
	for _, wide := range []bool{false, true} {
		if err := fill(ctx, fields, rows, pieces, columns, wide); err != nil {
			mem.ReleaseAll(columns)
			return nil, err
		}
	}
	names := make([]string, len(fields))
	for c, field := range fields {
		names[c] = field.Name
	}
	return table.Flat(rows, table.Legalize(names), columns, plan), nil
}

// filler is one column under construction.
type filler struct {
	*column.Builder
	target *dtype.Type
	// converters has one for each worker.
	converters []converter
	tooNarrow  atomic.Bool
}

// fill leaves nil the columns that need their wider type.
func fill(ctx *exec.Context, fields []arrow.Field, rows int, pieces []Piece, columns []column.Column, wide bool) error {
	fillers := make([]filler, len(fields))
	defer func() {
		for c := range fillers {
			fillers[c].discard()
		}
	}()
	for c, field := range fields {
		if columns[c] == nil {
			if err := fillers[c].open(ctx, field.Type, rows, wide); err != nil {
				return InColumn(field.Name, err)
			}
		}
	}
	err := exec.For(ctx, len(pieces), func(ctx *exec.Context, worker, i int) error {
		field, f := fields[pieces[i].Column], &fillers[pieces[i].Column]
		if f.Builder == nil || f.tooNarrow.Load() {
			return nil
		}
		err := f.write(ctx, worker, pieces[i])
		if errors.Is(err, errSentinel) && f.target != typeOf(field.Type, true) {
			f.tooNarrow.Store(true)
			return nil
		}
		return InColumn(field.Name, err)
	})
	if err != nil {
		return err
	}
	for c := range fillers {
		if f := &fillers[c]; f.Builder != nil && !f.tooNarrow.Load() {
			packed, err := f.Finish(ctx)
			if err != nil {
				return err
			}
			columns[c] = packed
			if dict := packed.Vector().Dict; dict != nil && !validText(dict) {
				return InColumn(fields[c].Name, fault.Input("its text is not valid UTF-8"))
			}
		}
	}
	return nil
}

func (f *filler) open(ctx *exec.Context, from arrow.DataType, rows int, wide bool) error {
	if f.target = typeOf(from, wide); f.target == nil {
		return fault.Input("no column type holds the Arrow type %s; leave the column out, or flatten it first", from)
	}
	builder, err := column.NewBuilder(ctx, f.target, rows)
	if err == nil {
		f.Builder, f.converters = builder, make([]converter, ctx.Workers)
	}
	return err
}

func (f *filler) write(ctx *exec.Context, worker int, piece Piece) error {
	done := 0
	err := piece.Produce(func(a arrow.Array) error {
		start := piece.Start + done
		if done += a.Len(); done > piece.Rows {
			return fault.Input("it has more values than the %d rows that are declared", piece.Rows)
		}
		return scan.Serial(ctx, rowset.Run(0, a.Len()), func(s *vec.Scratch, c scan.Chunk) error {
			if v := f.converters[worker].convert(s, f.target, a, c.Start, c.End()); s.Err() == nil {
				f.Write(s, worker, start+c.Start, v)
			}
			return nil
		})
	})
	if err == nil && done < piece.Rows {
		return fault.Input("it has %d values where %d rows are declared", done, piece.Rows)
	}
	return err
}

func (f *filler) discard() {
	if f.Builder != nil {
		f.Discard()
	}
	for i := range f.converters {
		f.converters[i].forget()
	}
}

// validText guards the readers of our exports, which trust that Arrow strings are UTF-8.
func validText(dict *vec.Dictionary) bool {
	offsets, bytes := dict.Layout()
	for _, offset := range offsets {
		if int(offset) < len(bytes) && !utf8.RuneStart(bytes[offset]) {
			return false
		}
	}
	return utf8.Valid(bytes)
}

// InColumn names the column in a user's error.
func InColumn(name string, err error) error {
	if errors.Is(err, fault.ErrInput) {
		return fmt.Errorf("column %q: %w", name, err)
	}
	return err
}
