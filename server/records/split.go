package records

import (
	"cmp"

	"deephavengo/engine/column"
	"deephavengo/engine/exec"
)

const (
	// batchBytes keeps a message under gRPC's default limit of 4 MiB, and a batch in the cache while it is sent.
	batchBytes = 2 << 20
	// firstGuess is the bytes assumed of a cell before any is encoded.
	firstGuess = 64
)

// Format is what a reader asks of its record batches. Zero sizes leave the choice to us.
type Format struct {
	AsLists             bool
	MostRows, MostBytes int
}

// Split encodes packed columns, the longest of which has that many rows, as at least one batch. It hands each to take,
// which releases it. Only a batch of a single row can pass the format's size.
func Split(ctx *exec.Context, columns []column.Column, rows int, format Format, take func(Batch) error) error {
	limit := min(cmp.Or(max(format.MostBytes, 0), batchBytes), batchBytes)
	step := limit / (firstGuess * max(len(columns), 1))
	if len(columns) == 0 {
		step = 1 << 30
	}
	for lo := 0; ; {
		n := min(max(step, 1), cmp.Or(max(format.MostRows, 0), rows), rows-lo)
		batch, err := Encode(ctx, columns, rows, lo, lo+n, format.AsLists)
		if err != nil {
			return err
		}
		size := batch.Body.Len() + len(batch.Header)
		if len(columns) > 0 {
			step = min(n*(limit-limit/8)/size, 4*n)
		}
		if size > limit && n > 1 {
			batch.Release()
			continue
		}
		if err := take(batch); err != nil {
			return err
		}
		if lo += n; lo == rows {
			return nil
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
}
