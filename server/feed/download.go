package feed

import (
	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
	"deephavengo/server/records"
	"deephavengo/server/wire"
)

// stretchRows is how many rows of a static table are packed at a time.
const stretchRows = 1 << 20

// Send sends one frame, and blocks while the client is behind.
type Send func(frame *wire.Outgoing) error

// Download sends the table's rows, as they are now, as plain record batches.
func Download(ctx *exec.Context, t *table.Table, send Send) error {
	if t.Live() {
		frozen, err := t.Snapshot(ctx)
		if err != nil {
			return err
		}
		defer frozen.Release()
		t = frozen
	}
	rows, err := t.InOrder(ctx)
	for lo := 0; err == nil && lo < rows.Len(); lo += stretchRows {
		err = sendRows(ctx, t.Columns, rowset.Stretch(rows, lo, min(lo+stretchRows, rows.Len())), send)
	}
	return err
}

func sendRows(ctx *exec.Context, columns []column.Column, rows rowset.Sequence, send Send) error {
	packed, err := column.Pack(ctx, columns, rows, column.Current)
	if err != nil {
		return err
	}
	defer mem.ReleaseAll(packed)
	return records.Split(ctx, packed, rows.Len(), records.Format{}, func(batch records.Batch) error {
		defer batch.Release()
		return send(&wire.Outgoing{Header: batch.Header, Body: batch.Body})
	})
}
