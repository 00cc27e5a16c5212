package derive

import (
	"errors"
	"sync/atomic"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// mostEvaluations bounds the programs that one read of a view runs. Views that each read two earlier ones would
// otherwise double the work at every step.
const mostEvaluations = 256

// view recomputes a formula on every read if that gives the same values, and otherwise keeps them.
func view(ctx *exec.Context, frame *bind.Frame, f *bind.Formula) (int, error) {
	p := f.Program
	switch {
	case p.Type == formula.Dynamic:
		return store(ctx, frame, f)
	case p.Pure && !p.Serial && f.Evaluations <= mostEvaluations:
		return frame.Add(mem.Retained(f), follow(f)), nil
	case frame.Table.Live():
		return store(ctx, frame, f)
	}
	rows, err := frame.Table.InOrder(ctx)
	if err != nil {
		return 0, err
	}
	positions, err := frame.Input(ctx, formula.Input{Kind: formula.Position})
	if err != nil {
		return 0, err
	}
	return frame.Add(newKept(f, frame.Table, rows, frame.Column(positions)), nil), nil
}

// follow is the step of a column that stores nothing by row.
func follow(f *bind.Formula) bind.Step {
	return func(_ *exec.Context, d *table.Delta) (bool, error) { return d.Columns.Intersects(f.Reads), nil }
}

// prefixGrowth is how much longer each computed prefix is than the last. The shorter ones stay, since readers may
// still look at them, and together add a fifteenth.
const prefixGrowth = 16

// kept is a static column that is computed in row order, as far as it has been read.
type kept struct {
	mem.Ref
	formula   *bind.Formula
	rows      rowset.Sequence
	positions column.Column
	held      []mem.Counted
	longest   atomic.Pointer[column.Packed]

	growing  *exec.Turn
	prefixes []*column.Packed
	failure  error
}

func newKept(f *bind.Formula, parent *table.Table, rows rowset.Sequence, positions column.Column) *kept {
	k := &kept{formula: f, rows: rows, positions: positions, growing: exec.NewTurn()}
	k.held = []mem.Counted{mem.Retained(f), mem.Retained(positions), mem.Retained(parent)} // the parent owns rows
	k.OnFree(func() {
		mem.ReleaseAll(k.held)
		mem.ReleaseAll(k.prefixes)
	})
	return k
}

func (k *kept) Holds() []mem.Counted { return k.held }

func (k *kept) Type() *dtype.Type { return k.formula.Type() }

func (k *kept) Read(s *vec.Scratch, keys rowset.Keys, when column.When) vec.Vector {
	positions, needed := column.AsKeys(s, k.positions.Read(s, keys, when)), 0
	for _, position := range positions.Values(s) {
		needed = max(needed, int(position)+1)
	}
	if needed > k.computed() {
		s.Fail(k.grow(s.Ctx, needed))
	}
	if needed == 0 || s.Err() != nil {
		return s.Nulls(k.Type(), keys.Len())
	}
	return k.longest.Load().Read(s, positions, when)
}

func (k *kept) computed() int {
	if values := k.longest.Load(); values != nil {
		return values.Vector().Len()
	}
	return 0
}

func (k *kept) grow(ctx *exec.Context, needed int) error {
	if err := k.growing.Take(ctx); err != nil {
		return err
	}
	defer k.growing.Give(ctx)
	computed := k.computed()
	if needed <= computed || k.failure != nil {
		return k.failure
	}
	n := k.rows.Len()
	for n/prefixGrowth >= max(needed, ctx.ChunkRows) {
		n /= prefixGrowth
	}
	b, err := column.NewBuilder(ctx, k.Type(), n)
	if err != nil {
		return err
	}
	defer b.Discard()
	err = scan.Range(ctx, k.rows, 0, computed, 0, func(s *vec.Scratch, c scan.Chunk) error {
		b.Write(s, 0, c.Start, k.longest.Load().Vector().Slice(c.Start, c.End()))
		return nil
	})
	if err == nil {
		err = scan.Range(ctx, k.rows, computed, n, 0, func(s *vec.Scratch, c scan.Chunk) error {
			b.Write(s, 0, c.Start, k.formula.Read(s, c.Keys, column.Current))
			return nil
		})
	}
	if errors.Is(err, fault.ErrInput) { // another try would repeat the side effects
		k.failure = err
	}
	if err != nil {
		return err
	}
	values, err := b.Finish(ctx)
	if err == nil {
		k.prefixes = append(k.prefixes, values)
		k.longest.Store(values)
	}
	return err
}
