// Package arrowio converts between tables and Arrow. Arrow's validity bitmaps become null sentinels and back, and no
// value becomes null on the way: a column that holds its type's sentinel is widened or refused.
package arrowio

import (
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/table"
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
	positions = make([]int, len(names))
	for i, name := range names {
		at, found := byName[name]
		if !found {
			return nil, fault.Input("there is no column %q.%s", name, fault.DidYouMean(name, known))
		}
		positions[i] = at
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
	targets, names := make([]Target, len(columns)), make([]string, len(columns))
	var pieces []Piece
	for c, field := range schema.Fields() {
		targets[c], names[c] = Target{Name: field.Name, Type: typeOfField(field)}, field.Name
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
	columns, err := assemble(ctx, targets, rows, pieces, columns)
	if err != nil {
		return nil, err
	}
	return table.Flat(rows, table.Legalize(names), columns, &table.Plan{Label: "from Arrow"}), nil
}

func appendPieces(pieces []Piece, c int, arrays []arrow.Array, pieceRows int) []Piece {
	start := 0
	for _, a := range arrays {
		for lo := 0; lo < a.Len(); lo += pieceRows {
			hi := min(lo+pieceRows, a.Len())
			pieces = append(pieces, Piece{c, start + lo, hi - lo, func(sink *Sink) error {
				part := array.NewSlice(a, int64(lo), int64(hi))
				defer part.Release()
				return sink.Array(part)
			}})
		}
		start += a.Len()
	}
	return pieces
}

// InColumn names the column in a user's error.
func InColumn(name string, err error) error {
	if errors.Is(err, fault.ErrInput) {
		return fmt.Errorf("column %q: %w", name, err)
	}
	return err
}
