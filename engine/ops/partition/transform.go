package partition

import (
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// Transform replaces the first of some columns of tables by a function of them all, row by row.
type Transform struct {
	Columns []string
	// Func borrows its arguments, and returns a table that the caller releases. It may use any live table: that is
	// brought up to date first.
	Func func(ctx *exec.Context, constituents ...*table.Table) (*table.Table, error)
}

type transformer struct {
	Transform
	holder
	parent    *table.Table
	positions []int
	store     *column.Store
}

// Apply implements ops.Spec.
func (t Transform) Apply(ctx *exec.Context, _ ops.Env, inputs ...*table.Table) (*table.Table, error) {
	x := &transformer{Transform: t, parent: inputs[0], store: column.NewStore(dtype.Table)}
	op := table.Operator{Update: x.update, Stores: []*column.Store{x.store}, Commit: x.commit, Alone: true, Kept: &x.kept, Close: x.close}
	results, err := x.start(ctx)
	if err != nil {
		op.Release()
		return nil, err
	}
	shape := x.parent.Share()
	shape.Columns[x.positions[0]].Release()
	shape.Columns[x.positions[0]] = results
	return table.Derive(shape, table.Describe("transform", t.Columns...), op, x.parent), nil
}

func (x *transformer) start(ctx *exec.Context) (column.Column, error) {
	for _, name := range x.Columns {
		position, err := x.parent.FindTables(name)
		if err != nil {
			return nil, err
		}
		x.positions = append(x.positions, position)
	}
	rows, err := x.parent.InOrder(ctx)
	if err == nil {
		err = x.call(ctx, rows, x.store.Add)
	}
	if err != nil {
		return nil, err
	}
	if x.parent.Live() {
		return mem.Retained(x.store), nil
	}
	packed, err := column.Pack(ctx, []column.Column{x.store}, x.parent.Rows, column.Current)
	if err != nil {
		return nil, err
	}
	return packed[0].(*column.Packed).KeyBy(x.parent.Rows), nil
}

func (x *transformer) update(ctx *exec.Context) (table.Delta, error) {
	d := x.parent.Delta()
	replaced := d.ModifiedIn(table.ColumnsAt(x.positions...))
	x.drop(rowset.Union(d.Removed, replaced))
	if !replaced.Empty() {
		d.Columns = d.Columns.Union(table.ColumnsAt(x.positions[0]))
	}
	added, err := x.parent.Arranged(ctx, d.Added)
	if err == nil {
		err = x.call(ctx, replaced, x.store.Set)
	}
	if err != nil {
		return d, err
	}
	return d, x.call(ctx, added, x.store.Add)
}

func (x *transformer) call(ctx *exec.Context, rows rowset.Sequence, write func(*vec.Scratch, rowset.Keys, vec.Vector)) error {
	return scan.Serial(ctx.WithChunkRows(1), rows, func(s *vec.Scratch, c scan.Chunk) error {
		var arguments []*table.Table
		defer func() { mem.ReleaseAll(arguments) }()
		for _, source := range x.parent.At(x.positions) {
			cell, err := table.Cells(ctx, source, c.Keys)
			if err != nil {
				return err
			}
			arguments = slices.Concat(arguments, cell)
		}
		result, err := x.Func(ctx, arguments...)
		if err != nil {
			return err
		}
		x.hold(c.Keys.At(0), result)
		write(s, c.Keys, table.AsCells([]*table.Table{result}))
		return nil
	})
}
