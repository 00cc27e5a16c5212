// Package compare tells how two tables differ.
package compare

import (
	"bytes"
	"errors"
	"fmt"
	"math"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/ops"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// Diff has a row of text for each way in which the first input differs from the second, which is the expected one:
// in size or columns, or else in the first row at which each column does.
type Diff struct {
	MaxDiffs int `json:"max_diffs"`
	// Floating is "exact", or "absolute" or "relative" to allow 1e-4 between doubles and 5e-3 between floats.
	Floating          string `json:"floating_comparison"`
	IgnoreColumnOrder bool   `json:"ignore_column_order"`
}

// Apply implements ops.Spec.
func (d Diff) Apply(ctx *exec.Context, _ ops.Env, inputs ...*table.Table) (*table.Table, error) {
	if d.MaxDiffs < 1 {
		return nil, fault.Input("max_diffs must be at least 1")
	}
	if d.Floating != "exact" && d.Floating != "absolute" && d.Floating != "relative" {
		return nil, fault.Input("floating_comparison is 'exact', 'absolute' or 'relative', not %q", d.Floating)
	}
	lines := d.inShape(inputs[0], inputs[1])
	if len(lines) == 0 {
		var err error
		if lines, err = d.inValues(ctx, inputs[0], inputs[1]); err != nil {
			return nil, err
		}
	}
	lines = lines[:min(len(lines), d.MaxDiffs)]
	texts, err := column.FromVector(ctx, vec.Of(dtype.String, lines))
	if err != nil {
		return nil, err
	}
	return table.Flat(len(lines), []string{"Difference"}, []column.Column{texts}, table.Describe("table_diff"), inputs...), nil
}

func (d Diff) inShape(got, want *table.Table) (lines []string) {
	if got.Size() != want.Size() {
		lines = append(lines, fmt.Sprintf("The table has %d rows, but %d are expected", got.Size(), want.Size()))
	}
	for _, name := range got.Names {
		if _, expected := want.Lookup(name); !expected {
			lines = append(lines, fmt.Sprintf("Column %s is not expected", name))
		}
	}
	for i, name := range want.Names {
		switch position, found := got.Lookup(name); {
		case !found:
			lines = append(lines, fmt.Sprintf("Column %s is missing", name))
		case got.Columns[position].Type() != want.Columns[i].Type():
			lines = append(lines, fmt.Sprintf("Column %s is %s, but %s is expected", name, got.Columns[position].Type(), want.Columns[i].Type()))
		case position != i && !d.IgnoreColumnOrder:
			lines = append(lines, fmt.Sprintf("Column %s is at position %d, but %d is expected", name, position, i))
		}
	}
	return lines
}

// difference ends a scan. The one of the earliest chunk wins.
type difference struct{ error }

func (d Diff) inValues(ctx *exec.Context, got, want *table.Table) (lines []string, err error) {
	var rows [2]rowset.Sequence
	for i, t := range []*table.Table{got, want} {
		if rows[i], err = t.InOrder(ctx); err != nil {
			return nil, err
		}
	}
	for i := 0; i < len(got.Names) && len(lines) < d.MaxDiffs; i++ {
		position, _ := want.Lookup(got.Names[i])
		err := scan.Parallel(ctx, rows[0], func(s *vec.Scratch, c scan.Chunk) error {
			a := got.Columns[i].Read(s, c.Keys, column.Current).Flat(s)
			b := want.Columns[position].Read(s, rows[1].Chunk(s, c.Start, c.End()), column.Current).Flat(s)
			if row := d.firstDifference(a, b); row >= 0 {
				return difference{fmt.Errorf("%s first differs at row %d: it has %s, but %s is expected",
					got.Names[i], c.Start+row, library.Format(a, row), library.Format(b, row))}
			}
			return nil
		})
		if found, ok := errors.AsType[difference](err); ok {
			lines = append(lines, "Column "+found.Error())
		} else if err != nil {
			return nil, err
		}
	}
	return lines, nil
}

// firstDifference returns -1 if two vectors of one type and length, without codes, are the same.
func (d Diff) firstDifference(a, b vec.Vector) int {
	if a.Kind().Fixed() && bytes.Equal(a.Bytes(), b.Bytes()) {
		return -1
	}
	for row := range a.Len() {
		if !d.same(a, b, row) {
			return row
		}
	}
	return -1
}

func (d Diff) same(a, b vec.Vector, row int) bool {
	switch a.Kind() {
	case dtype.Float64:
		return d.near(vec.Values[float64](a)[row], vec.Values[float64](b)[row], dtype.NullDouble, 1e-4)
	case dtype.Float32:
		return d.near(float64(vec.Values[float32](a)[row]), float64(vec.Values[float32](b)[row]), float64(dtype.NullFloat), 5e-3)
	case dtype.Text:
		x, y := vec.Values[string](a)[row], vec.Values[string](b)[row]
		return x == y && dtype.IsNullString(x) == dtype.IsNullString(y)
	case dtype.Any:
		return d.sameObject(a.Get(row), b.Get(row))
	default:
		return bytes.Equal(a.Slice(row, row+1).Bytes(), b.Slice(row, row+1).Bytes())
	}
}

func (d Diff) sameObject(a, b any) bool {
	x, y := library.Unbox(a), library.Unbox(b)
	switch first := a.(type) {
	case nil, *table.Table:
		return a == b
	case vec.Vector:
		second, ok := b.(vec.Vector)
		return ok && first.Type == second.Type && first.Len() == second.Len() && d.firstDifference(first, second) < 0
	default:
		return b != nil && x.Type == y.Type && library.Format(expr.Scalar(dtype.Object, a), 0) == library.Format(expr.Scalar(dtype.Object, b), 0)
	}
}

func (d Diff) near(a, b, null, tolerance float64) bool {
	switch {
	case a == b || math.IsNaN(a) && math.IsNaN(b):
		return true
	case d.Floating == "exact" || a == null || b == null:
		return false
	case d.Floating == "relative":
		tolerance *= min(math.Abs(a), math.Abs(b))
	}
	return math.Abs(a-b) <= tolerance && !math.IsInf(a-b, 0)
}
