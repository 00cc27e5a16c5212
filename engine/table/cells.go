package table

import (
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// TryRetain adds a reference unless the table was freed. It is for cells of the type Table, which only a packed
// column and the live table that made them keep alive.
func (t *Table) TryRetain() bool { return t.ref.TryRetain() }

// String describes the table as a cell, without reading what a cycle may be changing.
func (t *Table) String() string { return "Table" + listNames(t.Names) }

// FindTables returns the position of a column of tables.
func (t *Table) FindTables(name string) (int, error) {
	found, err := t.Find(name)
	if err != nil {
		return 0, err
	}
	if held := t.Columns[found[0]].Type(); held != dtype.Table {
		return 0, fault.Input("the column %s holds %s, not tables", name, held)
	}
	return found[0], nil
}

// Cells returns the tables that a column has in the rows, for the caller to release.
func Cells(ctx *exec.Context, c column.Column, rows rowset.Sequence) (tables []*Table, err error) {
	err = scan.Serial(ctx, rows, func(s *vec.Scratch, chunk scan.Chunk) error {
		for _, cell := range vec.Values[any](c.Read(s, chunk.Keys, column.Current)) {
			t, ok := cell.(*Table)
			if !ok {
				return fault.Input("a constituent is null")
			}
			if !t.TryRetain() {
				return fault.Input("a constituent was freed when it left its partitioned table")
			}
			tables = append(tables, t)
		}
		return nil
	})
	if err != nil {
		mem.ReleaseAll(tables)
		return nil, err
	}
	return tables, nil
}

// AsCells returns a vector that borrows the tables.
func AsCells(tables []*Table) vec.Vector {
	cells := make([]any, len(tables))
	for i, t := range tables {
		cells[i] = t
	}
	return vec.Of(dtype.Table, cells)
}
