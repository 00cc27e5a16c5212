package join

import (
	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/keys"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops/join/grouped"
	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

// state is what a join of two tables keeps. The left rows are grouped only if a change on the right must find them.
type state struct {
	*match
	slots               *keys.Table
	leftColumns         []column.Column
	leftRows, rightRows *grouped.Rows
}

func newState(m *match) (state, error) {
	slots, err := keys.For(m.right.At(m.rightKey))
	if err == nil && !m.left.Live() && !m.right.Live() {
		slots.ExpectRows(max(m.left.Size(), m.right.Size()))
	}
	return state{match: m, slots: slots, leftColumns: m.left.At(m.leftKey)}, err
}

// leftIsSmaller reports whether to index the left keys rather than the right ones, which are then only looked up.
func (m *match) leftIsSmaller() bool {
	return !m.left.Live() && !m.right.Live() && 2*m.left.Size() < m.right.Size()
}

// rightSlots fills the key table, and returns the slots of a static right table's rows. If the left is smaller, those
// that match nothing are keys.Absent.
func (st *state) rightSlots(ctx *exec.Context, rows rowset.Sequence) (mem.Array[int32], error) {
	if !st.leftIsSmaller() {
		return st.slots.Assign(ctx, st.right.At(st.rightKey), rows)
	}
	slots, err := st.slots.Assign(ctx, st.leftColumns, st.left.Rows)
	if slots.Free(); err != nil {
		return slots, err
	}
	return st.slots.Lookup(ctx, st.right.At(st.rightKey), rows)
}

func (st *state) sides() grouped.Sides { return grouped.Sides{st.rightRows, st.leftRows} }

func (st *state) leftSlots(s *vec.Scratch, rows rowset.Keys, when column.When) []int32 {
	return st.slots.Find(s, column.ReadAll(s, st.leftColumns, rows, when), rows.Len())
}

func (st *state) free() {
	st.leftRows.Free()
	st.rightRows.Free()
	st.slots.Free()
}

// begin takes in the deltas of a join to a live table, except for the left rows that come. Those are matched afresh,
// so no change on the right needs to find them.
func (st *state) begin(ctx *exec.Context) error {
	err := st.rightRows.Prepare(ctx)
	if err == nil {
		err = st.rightRows.Apply(ctx)
	}
	if err != nil || st.leftRows == nil {
		return err
	}
	if err := st.leftRows.Prepare(ctx); err != nil {
		return err
	}
	return st.leftRows.ApplyGone(ctx)
}

// finish groups the left rows that come, while another worker runs matchNew, and then frees the keys that left.
func (st *state) finish(ctx *exec.Context, matchNew func(ctx *exec.Context) error) error {
	const fewestParallelChunks = 2
	if st.right.Live() {
		defer st.sides().Settle()
	}
	if st.leftRows == nil {
		return matchNew(ctx)
	}
	steps := [2]func(*exec.Context) error{matchNew, st.leftRows.ApplyCome}
	if st.leftRows.Come.Keys.Len() >= fewestParallelChunks*ctx.ChunkRows {
		return exec.For(ctx, len(steps), func(ctx *exec.Context, _, i int) error { return steps[i](ctx) })
	}
	if err := matchNew(ctx); err != nil {
		return err
	}
	return st.leftRows.ApplyCome(ctx)
}
