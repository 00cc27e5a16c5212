package kafka

import (
	"context"
	"fmt"

	"deephavengo/engine/exec"
	"deephavengo/engine/table"
)

// Taker borrows a static table of packed columns, in which each partition's rows are in order. skipped says why
// other records gave no row.
type Taker func(ctx *exec.Context, rows *table.Table, skipped []error) error

// Divert is Run for a caller that keeps rows and offsets itself: it hands each batch to take, and commits nothing.
func (c *Consumer) Divert(ctx context.Context, take Taker) error {
	defer c.Close()
	c.taker, c.commits = take, false
	return c.poll(ctx)
}

func (c *Consumer) divert(ctx *exec.Context, rows *table.Table, problems []problem) error {
	var skipped []error
	for _, p := range problems {
		skipped = append(skipped, fmt.Errorf("partition %d, offset %d: %w", p.record.Partition, p.record.Offset, p.cause))
	}
	return c.taker(ctx, rows, skipped)
}
