// Package preview spells out the first and last rows of a table, and reads no others.
package preview

import (
	"fmt"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

const (
	mostElements = 10  // as many as a vector spells
	bytesPerCell = 256 // a cell's text in Go, in Python and in the joined result
)

// Column has a string for each cell, or nil for a null.
type Column struct {
	Name  string
	Type  *dtype.Type
	Cells []any
}

// Ends returns the size of t and some of its first and last rows, all from one cycle. No names stands for all columns.
func Ends(ctx *exec.Context, t *table.Table, names []string, first, last int) (size int, columns []Column, err error) {
	if first < 0 || last < 0 {
		return 0, nil, fault.Input("the number of rows cannot be negative")
	}
	if len(names) == 0 {
		names = t.Names
	}
	positions, err := t.Find(names...)
	if err != nil {
		return 0, nil, err
	}
	leave, err := t.Observe(ctx)
	if err != nil {
		return 0, nil, err
	}
	defer leave()
	size, first = t.Size(), min(first, t.Size())
	if err := mem.Check(first+last, len(names)*bytesPerCell); err != nil {
		return 0, nil, err
	}
	for c, source := range t.At(positions) {
		columns = append(columns, Column{Name: names[c], Type: source.Type()})
	}
	for _, span := range [][2]int{{0, first}, {max(first, size-last), size}} {
		if err := appendRows(ctx, t, columns, t.At(positions), span[0], span[1]); err != nil {
			return 0, nil, err
		}
	}
	return size, columns, nil
}

func appendRows(ctx *exec.Context, t *table.Table, columns []Column, sources []column.Column, lo, hi int) error {
	if lo == hi {
		return nil
	}
	keys, err := t.Between(ctx, lo, hi)
	if err != nil {
		return err
	}
	return scan.Serial(ctx, rowset.List(keys), func(s *vec.Scratch, chunk scan.Chunk) error {
		for c, values := range column.ReadAll(s, sources, chunk.Keys, column.Current) {
			for i := range values.Len() {
				columns[c].Cells = append(columns[c].Cells, Spell(values, i))
			}
		}
		return nil
	})
}

// Spell returns the text of a cell, with a long array cut short, or nil for a null.
func Spell(values vec.Vector, i int) any {
	switch cell := values.Get(i).(type) {
	case nil:
		return nil
	case *table.Table:
		return "Table"
	case vec.Vector:
		if cell.Len() > mostElements {
			text := library.Format(vec.Of(values.Type, []any{cell.Slice(0, mostElements)}), 0)
			return fmt.Sprintf("%s, ... %d more]", text[:len(text)-1], cell.Len()-mostElements)
		}
	}
	return library.Format(values, i)
}
