package updateby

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

// compute adds a column for each output of a pass over a static table. The caller releases them, also on failure.
func (p *pass) compute(ctx *exec.Context, computed map[*output]column.Column) error {
	rows, err := p.parent.InOrder(ctx)
	if err != nil {
		return err
	}
	keyed, release, err := keying(ctx, p.parent, rows)
	if err != nil {
		return err
	}
	defer release()
	keep := func(o *output, inRowOrder *column.Packed) { computed[o] = keyed(inRowOrder) }
	steppers := slices.DeleteFunc(slices.Clone(p.outputs), func(o *output) bool { return o.running == nil })
	if len(steppers) > 0 {
		if err := p.computeRunning(ctx, rows, steppers, keep); err != nil {
			return err
		}
	}
	if len(steppers) == len(p.outputs) {
		return nil
	}
	return p.computeWindows(ctx, rows, keep)
}

// keying returns the function that takes over a column in row order, and gives it the table's keys.
func keying(ctx *exec.Context, t *table.Table, rows rowset.Sequence) (keyed func(*column.Packed) column.Column, release func(), err error) {
	if t.Order == nil {
		return func(c *column.Packed) column.Column { return c.KeyBy(t.Rows) }, func() {}, nil
	}
	positions, err := mem.Make[int64](rows.Len())
	if err != nil {
		return nil, nil, err
	}
	err = scan.Parallel(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
		for i, rank := range rowset.Ranks(s, t.Rows, c.Keys) {
			positions.Values[rank] = int64(c.Start + i)
		}
		return nil
	})
	if err != nil {
		positions.Free()
		return nil, nil, err
	}
	index := column.Adopt(dtype.Long, positions).KeyBy(t.Rows)
	return func(c *column.Packed) column.Column {
		defer c.Release()
		return column.Redirect(index, c)
	}, index.Release, nil
}

// chunksPerBlock makes a block long enough to repay a hand-over between cores, while its slots stay in the cache.
const chunksPerBlock = 64

// computeRunning steps through the table block by block. Each output is a task, and one more finds the slots of the
// next block meanwhile.
func (p *pass) computeRunning(ctx *exec.Context, rows rowset.Sequence, outputs []*output, keep func(*output, *column.Packed)) error {
	groups, err := p.newGrouper()
	if err != nil {
		return err
	}
	defer groups.free()
	n, blockRows := rows.Len(), chunksPerBlock*ctx.ChunkRows
	slots, err := mem.Make[int32](min(n, 2*blockRows))
	if err != nil {
		return err
	}
	defer slots.Free()
	slotsOf := func(c scan.Chunk) []int32 { return slots.Values[c.Start%(2*blockRows):][:c.Keys.Len()] }

	builders, all := make([]*column.Builder, len(outputs)), make([]states, len(outputs))
	for i, o := range outputs {
		if builders[i], err = column.NewBuilder(ctx, o.typ, n); err != nil {
			return err
		}
		defer builders[i].Discard()
		all[i].output = o
	}
	inTurn := n < blockRows/4 || slices.ContainsFunc(outputs, func(o *output) bool { return o.foreign })
	for lo := -blockRows; lo < n; lo += blockRows {
		count := groups.count()
		err := forEach(ctx, len(outputs)+1, inTurn, func(ctx *exec.Context, _, task int) error {
			if task == len(outputs) {
				return scan.Range(ctx, rows, lo+blockRows, min(n, lo+2*blockRows), 0, func(s *vec.Scratch, c scan.Chunk) error {
					copy(slotsOf(c), groups.assign(s, c.Keys))
					return nil
				})
			}
			return scan.Range(ctx, rows, max(lo, 0), min(n, lo+blockRows), 0, func(s *vec.Scratch, c scan.Chunk) error {
				if parts := all[task].extend(s, c.Keys, slotsOf(c), count, room(s, builders[task], outputs[task].typ, c)); s.Err() == nil {
					builders[task].Write(s, 0, c.Start, parts[0])
				}
				return nil
			})
		})
		if err != nil {
			return err
		}
	}
	for i, b := range builders {
		packed, err := b.Finish(ctx)
		if err != nil {
			return err
		}
		keep(outputs[i], packed)
	}
	return nil
}

// forEach is exec.For, unless the tasks must run in turn on this goroutine.
func forEach(ctx *exec.Context, n int, inTurn bool, task exec.Task) (err error) {
	if !inTurn {
		return exec.For(ctx, n, task)
	}
	for i := 0; i < n && err == nil; i++ {
		err = task(ctx, 0, i)
	}
	return err
}
