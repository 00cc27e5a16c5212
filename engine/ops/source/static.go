// Package source makes the tables that have no parent, or none that ticks them: static ones, clocks, and those that
// a program writes to.
package source

import (
	"slices"
	"strconv"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// MostRows is the limit on a table's size. It leaves room for arithmetic on positions and byte counts.
const MostRows = 1 << 48

// Empty is a table of rows without columns.
type Empty struct {
	Size int64 `json:"size"`
}

// Apply implements ops.Spec.
func (e Empty) Apply(*exec.Context, ops.Env, ...*table.Table) (*table.Table, error) {
	if e.Size < 0 || e.Size > MostRows {
		return nil, fault.Input("a table has from 0 to %d rows, not %d", MostRows, e.Size)
	}
	return table.Flat(int(e.Size), nil, nil, table.Describe("empty_table", strconv.FormatInt(e.Size, 10))), nil
}

// New returns a static table with a copy of the vectors as its columns.
func New(ctx *exec.Context, names []string, vectors ...vec.Vector) (*table.Table, error) {
	if err := checkDefinition(names, len(vectors)); err != nil {
		return nil, err
	}
	size := 0
	for i, v := range vectors {
		if size = vectors[0].Len(); v.Len() != size {
			return nil, fault.Input("column %s has %d rows, but %s has %d", names[i], v.Len(), names[0], size)
		}
	}
	var columns []column.Column
	for _, v := range vectors {
		c, err := column.FromVector(ctx, v)
		if err != nil {
			mem.ReleaseAll(columns)
			return nil, err
		}
		columns = append(columns, c)
	}
	return table.Flat(size, slices.Clone(names), columns, table.Describe("new_table")), nil
}

func checkDefinition(names []string, columns int) error {
	if len(names) != columns {
		return fault.Input("there are %d names for %d columns", len(names), columns)
	}
	return table.CheckNames(names...)
}

// Meta is a table with a row for each column of its input.
type Meta struct{}

// Apply implements ops.Spec.
func (Meta) Apply(ctx *exec.Context, _ ops.Env, inputs ...*table.Table) (*table.Table, error) {
	t := inputs[0]
	var types []string
	for _, c := range t.Columns {
		types = append(types, c.Type().Name)
	}
	return New(ctx, []string{"Name", "DataType", "ColumnType", "IsPartitioning"},
		vec.Of(dtype.String, t.Names), vec.Of(dtype.String, types),
		vec.Of(dtype.String, slices.Repeat([]string{"Normal"}, len(types))), vec.Of(dtype.Bool, make([]int8, len(types))))
}
