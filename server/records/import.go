package records

import (
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/arrow"

	"deephavengo/engine/arrowio"
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/table"
)

// ReadTable reads the rest of a stream into a static table. It calls each after every batch, with the bytes so far.
func (r *Reader) ReadTable(ctx *exec.Context, schema *arrow.Schema, each func(bytes int) error) (*table.Table, error) {
	var batches []arrow.RecordBatch
	defer func() { mem.ReleaseAll(batches) }()
	for bytes := 0; ; {
		batch, err := r.Next()
		if errors.Is(err, io.EOF) {
			return Import(ctx, schema, batches)
		} else if err != nil {
			return nil, err
		}
		batches, bytes = append(batches, batch), bytes+int(r.messages.current.BodyLen())
		if err := each(bytes); err != nil {
			return nil, err
		}
	}
}

// Import makes a static table of the batches, with the types that TypeOf gives or wider ones.
func Import(ctx *exec.Context, schema *arrow.Schema, batches []arrow.RecordBatch) (*table.Table, error) {
	t, err := arrowio.Import(ctx, schema, batches, arrowio.Copy)
	if err != nil {
		return nil, err
	}
	for c, field := range schema.Fields() {
		if t.Columns[c].Type() != arrowio.TypeOf(field.Type) {
			continue // widened
		}
		if err := retype(ctx, &t.Columns[c], TypeOf(field)); err != nil {
			t.Release()
			return nil, arrowio.InColumn(field.Name, err)
		}
	}
	return t, nil
}

// ImportColumn makes a packed column of the arrays of a field, in exactly the type that TypeOf gives.
func ImportColumn(ctx *exec.Context, field arrow.Field, arrays []arrow.Array) (column.Column, error) {
	rows, pieces := 0, make([]arrowio.Piece, len(arrays))
	for i, values := range arrays {
		pieces[i] = arrowio.Piece{Start: rows, Rows: values.Len(), Produce: func(sink *arrowio.Sink) error { return sink.Array(values) }}
		rows += values.Len()
	}
	columns, err := arrowio.Assemble(ctx, []arrowio.Target{{Name: field.Name, Type: arrowio.TypeOf(field.Type), Fixed: true}}, rows, pieces)
	if err != nil {
		return nil, err
	}
	if err := retype(ctx, &columns[0], TypeOf(field)); err != nil {
		columns[0].Release()
		return nil, arrowio.InColumn(field.Name, err)
	}
	return columns[0], nil
}

func retype(ctx *exec.Context, c *column.Column, t *dtype.Type) error {
	if (*c).Type() == t {
		return nil
	}
	values, err := restore(t, (*c).(*column.Packed).Vector())
	if err != nil {
		return err
	}
	restored, err := column.FromVector(ctx, values)
	if err == nil {
		(*c).Release()
		*c = restored
	}
	return err
}
