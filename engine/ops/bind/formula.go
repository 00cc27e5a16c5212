// Package bind joins formulas to a table's columns. Every input of a formula is a column here, positions and
// neighbouring rows included, so a formula can be read at any rows, now or as they were before the cycle.
package bind

import (
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/formula"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// Formula is a column that computes its values on every read. It holds its inputs.
type Formula struct {
	mem.Ref
	Program *formula.Program
	// Inputs has a column for each of the program's inputs.
	Inputs []column.Column
	// Reads has the positions of the columns whose changes change the result.
	Reads table.ColumnSet
	// Evaluations is how many programs one read runs, those of the views below it included.
	Evaluations int
}

func newFormula(program *formula.Program, inputs []column.Column, reads table.ColumnSet) *Formula {
	f := &Formula{Program: program, Inputs: inputs, Reads: reads, Evaluations: 1}
	for _, input := range inputs {
		input.Retain()
		if view, ok := input.(*Formula); ok {
			f.Evaluations += view.Evaluations
		}
	}
	f.OnFree(func() { mem.ReleaseAll(inputs) })
	return f
}

// Holds implements mem.Holder.
func (f *Formula) Holds() (held []mem.Counted) {
	for _, input := range f.Inputs {
		held = append(held, input)
	}
	return held
}

// Type implements column.Column. It is formula.Dynamic if only the values can tell.
func (f *Formula) Type() *dtype.Type {
	if f.Program.Type == formula.Null {
		return dtype.Object
	}
	return f.Program.Type
}

// Read implements column.Column.
func (f *Formula) Read(s *vec.Scratch, keys rowset.Keys, when column.When) vec.Vector {
	if f.Program.Type == formula.Null {
		return s.Nulls(dtype.Object, keys.Len())
	}
	return column.SkipMissing(s, keys, func(present rowset.Keys) vec.Vector {
		return f.Program.Eval(s, &chunk{f.Inputs, present, when})
	})
}

// ReadInto leaves the current values of existing rows in dst, which has the formula's type, of a fixed kind.
func (f *Formula) ReadInto(s *vec.Scratch, keys rowset.Keys, dst vec.Vector) vec.Vector {
	return f.Program.EvalInto(s, &chunk{f.Inputs, keys, column.Current}, dst)
}

// Walker is scan.Parallel, unless the formula needs one goroutine.
func (f *Formula) Walker() scan.Walker { return walker(f.Program.Serial) }

func walker(serial bool) scan.Walker {
	if serial {
		return scan.Serial
	}
	return scan.Parallel
}

type chunk struct {
	inputs []column.Column
	keys   rowset.Keys
	when   column.When
}

func (c *chunk) Len() int { return c.keys.Len() }

func (c *chunk) Input(s *vec.Scratch, index int) vec.Vector {
	return c.inputs[index].Read(s, c.keys, c.when)
}

// Stored reports whether a column holds its values, so that reading it is cheap and cannot fail.
func Stored(c column.Column) bool {
	switch c.(type) {
	case *column.Packed, *column.Store:
		return true
	default:
		return false
	}
}
