package filter

import (
	"sync/atomic"

	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// sieve finds the rows that pass a condition, trying its tests in the order that it measured to be fastest.
type sieve struct {
	parent    *table.Table
	condition *bind.Condition
	// measured is empty until enough rows have come.
	measured []measurement
	// fastest has the leading tests, those that may move, in their best order.
	fastest []bind.Test
	// guarded is set once a test failed out of its place: an earlier one was there to protect it.
	guarded atomic.Bool

	rowsSeen, measureAt int
}

func newSieve(parent *table.Table, condition *bind.Condition) *sieve {
	return &sieve{parent: parent, condition: condition}
}

// subset returns the static set of the rows that pass.
func (v *sieve) subset(ctx *exec.Context, rows rowset.Set) (rowset.Set, error) {
	if v.needsRowOrder() {
		ordered, err := v.parent.InOrder(ctx)
		if err != nil {
			return nil, err
		}
		return v.passInOrder(ctx, ordered)
	}
	words, err := mem.Make[uint64](kernel.Words(rows.Len()))
	defer words.Free()
	if err == nil {
		err = v.mask(ctx, rows, words.Values)
	}
	if err != nil {
		return nil, err
	}
	return rowset.Subset(ctx, rows, words.Values)
}

// keys returns those of a delta's rows that pass.
func (v *sieve) keys(ctx *exec.Context, rows rowset.Keys) (rowset.Keys, error) {
	if rows.Empty() {
		return rows, nil
	}
	if v.needsRowOrder() {
		ordered, err := v.parent.Arranged(ctx, rows)
		if err != nil {
			return rows, err
		}
		return v.passInOrder(ctx, ordered)
	}
	s := vec.NewScratch(ctx)
	defer s.Close()
	words := vec.Take[uint64](s, kernel.Words(rows.Len()))
	err := v.mask(ctx, rows, words)
	count := kernel.Count(words)
	if err != nil || count == rows.Len() {
		return rows, err
	}
	passed := make([]int64, count)
	first, isRun := rows.AsRun()
	kernel.Indices(passed, words, first)
	if !isRun {
		for i, position := range passed {
			passed[i] = rows.At(int(position - first))
		}
	}
	return rowset.Sorted(passed), nil
}

func (v *sieve) needsRowOrder() bool { return v.condition.Serial && v.parent.Order != nil }

func (v *sieve) passInOrder(ctx *exec.Context, rows rowset.Sequence) (rowset.Keys, error) {
	var passed []int64
	err := scan.Serial(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
		positions := vec.Take[int32](s, c.Keys.Len())
		count := kernel.Indices(positions, v.condition.Mask(s, c.Keys, column.Current), 0)
		passed = c.Keys.Pick(s, positions[:count]).AppendTo(passed)
		return mem.Check(len(passed), 8)
	})
	if err == nil {
		err = rowset.Sort(ctx, passed)
	}
	return rowset.Sorted(passed), err
}

// mask writes a bit for each of the rows, set if it passes.
func (v *sieve) mask(ctx *exec.Context, rows rowset.Sequence, words []uint64) error {
	v.measureIfDue(ctx, rows)
	if ctx.ChunkRows%64 != 0 { // so that no two chunks share a word
		ctx = ctx.WithChunkRows(kernel.Words(ctx.ChunkRows) * 64)
	}
	if !v.condition.Foreign {
		ctx = scan.Widened(ctx, rows.Len())
	}
	return v.condition.Walker()(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
		mask := words[c.Start/64 : kernel.Words(c.End())]
		tests := v.condition.Tests
		if v.fastest != nil && !v.guarded.Load() && v.tryFastest(s.Ctx, c.Keys, mask) {
			tests = tests[len(v.fastest):]
		} else {
			kernel.MaskAll(mask, c.Keys.Len())
		}
		bind.Narrow(s, tests, c.Keys, column.Current, mask)
		return nil
	})
}

func (v *sieve) tryFastest(ctx *exec.Context, keys rowset.Keys, mask []uint64) bool {
	s := vec.NewScratch(ctx)
	defer s.Close()
	kernel.MaskAll(mask, keys.Len())
	bind.Narrow(s, v.fastest, keys, column.Current, mask)
	if s.Err() != nil {
		v.guarded.Store(true)
	}
	return s.Err() == nil
}
