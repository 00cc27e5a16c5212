package join

import (
	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// WhereIn keeps the rows of the first table whose keys are in the second or, if Inverted is set, those whose keys are not.
type WhereIn struct {
	Cols     []string `json:"cols"`
	Inverted bool     `json:"inverted"`
}

// Apply implements ops.Spec.
func (w WhereIn) Apply(ctx *exec.Context, _ ops.Env, inputs ...*table.Table) (*table.Table, error) {
	on, err := parsePairs(w.Cols)
	if err != nil {
		return nil, err
	}
	m, err := newMatch(inputs, on)
	if err != nil {
		return nil, err
	}
	by, err := newByKey(ctx, m, anyMatch)
	if err != nil {
		return nil, err
	}
	f := &membership{byKey: by, not: w.Inverted, reads: table.ColumnsAt(m.leftKey...)}
	var rows rowset.Set
	words, err := f.mask(ctx, m.left.Rows)
	if err == nil {
		rows, err = rowset.Subset(ctx, m.left.Rows, words)
	}
	if err == nil && (m.left.Live() || m.right.Live()) {
		f.rows, err = rowset.LiveCopy(ctx, rows)
		rows = f.rows
	}
	if err != nil {
		by.free()
		return nil, err
	}
	m.attributes = m.left.Attributes
	shape, plan := m.shareLeft(), table.Describe("where_in", w.Cols...)
	if shape.Rows = rows; w.Inverted {
		plan = table.Describe("where_not_in", w.Cols...)
	}
	if m.right.Live() {
		shape.Traits = table.Traits{Blink: m.left.Blink, AddOnly: m.left.AddOnly && m.right.AddOnly && !w.Inverted}
	}
	return table.Derive(shape, plan, table.Operator{Update: f.follow, Close: by.free}, m.left, m.right), nil
}

type membership struct {
	*byKey
	not   bool
	reads table.ColumnSet
	rows  *rowset.Live
}

// mask returns a bit for each of the rows, set if it passes.
func (f *membership) mask(ctx *exec.Context, rows rowset.Sequence) ([]uint64, error) {
	if err := mem.Check(kernel.Words(rows.Len()), 8); err != nil {
		return nil, err
	}
	words := make([]uint64, kernel.Words(rows.Len()))
	wholeWords := ctx.WithChunkRows(kernel.Words(ctx.ChunkRows) * 64)
	return words, scan.Parallel(wholeWords, rows, func(s *vec.Scratch, c scan.Chunk) error {
		slots, answers := f.leftSlots(s, c.Keys, column.Current), f.answers.Values
		if f.rightRows != nil || f.leftIsSmaller() { // then a key may have a slot but no right rows
			for i, slot := range slots {
				slots[i] = int32(answers[slot+1])
			}
		}
		test := kernel.Ge
		if f.not {
			test = kernel.Lt
		}
		kernel.Compare(test, words[c.Start/64:kernel.Words(c.End())], slots, []int32{0})
		return nil
	})
}

func (f *membership) passing(ctx *exec.Context, rows rowset.Keys) (rowset.Keys, error) {
	if rows.Empty() {
		return rows, nil
	}
	words, err := f.mask(ctx, rows)
	passed := make([]int64, kernel.Count(words))
	kernel.Indices(passed, words, 0)
	for i, position := range passed {
		passed[i] = rows.At(int(position))
	}
	return rowset.Sorted(passed), err
}

func (f *membership) follow(ctx *exec.Context) (out table.Delta, err error) {
	in := f.left.Delta()
	suspects, _, err := f.update(ctx, rowset.Keys{})
	if err != nil {
		return out, err
	}
	judged := rowset.Union(rowset.Union(suspects, in.ModifiedIn(f.reads)), in.Added)
	var passed rowset.Keys
	err = f.finish(ctx, func(ctx *exec.Context) (err error) {
		passed, err = f.passing(ctx, judged)
		return err
	})
	out.Added, out.Columns = rowset.Minus(passed, f.rows), in.Columns
	out.Removed = rowset.Intersect(rowset.Union(in.Removed, rowset.Minus(rowset.Minus(judged, in.Added), passed)), f.rows)
	f.rows.Remove(out.Removed)
	out.Modified, out.Reordered = rowset.Intersect(in.Modified, f.rows), rowset.Intersect(in.Reordered, f.rows)
	f.rows.Insert(out.Added)
	return out, err
}
