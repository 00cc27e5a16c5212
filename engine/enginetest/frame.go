package enginetest

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// Row has a value per column in the form of vec.Vector.Get, except that an array is a Row.
type Row []any

// Frame is a table's rows, in order.
type Frame struct {
	Names []string
	Rows  []Row
}

// Index returns the position of a column.
func (f Frame) Index(name string) int { return slices.Index(f.Names, name) }

// Read returns the table's rows now.
func (w *World) Read(t *table.Table) Frame {
	w.T.Helper()
	leave, err := t.Observe(w.Ctx)
	w.Must(err)
	defer leave()
	sequence, err := t.InOrder(w.Ctx)
	w.Must(err)
	rows, err := readRows(w.Ctx, t, sequence, column.Current)
	w.Must(err)
	return Frame{slices.Clone(t.Names), rows}
}

func readRows(ctx *exec.Context, t *table.Table, sequence rowset.Sequence, when column.When) (rows []Row, err error) {
	err = scan.Serial(ctx, sequence, func(s *vec.Scratch, c scan.Chunk) error {
		vectors := column.ReadAll(s, t.Columns, c.Keys, when)
		for i := 0; i < c.Keys.Len() && s.Err() == nil; i++ {
			row := make(Row, len(vectors))
			for j, v := range vectors {
				if row[j] = cell(v, i); row[j] == nil && v.NoNulls || v.Type != t.Columns[j].Type() || v.Len() != c.Keys.Len() {
					return fmt.Errorf("column %s gave a vector with the wrong type, length or NoNulls", t.Names[j])
				}
			}
			rows = append(rows, row)
		}
		return nil
	})
	return rows, err
}

func cell(v vec.Vector, i int) any {
	value := v.Get(i)
	array, isArray := value.(vec.Vector)
	if !isArray {
		return value
	}
	row := make(Row, array.Len())
	for j := range row {
		row[j] = cell(array, j)
	}
	return row
}

// Table returns a static table of the rows, which is released when the test ends.
func (w *World) Table(names []string, types []*dtype.Type, rows ...Row) *table.Table {
	columns := make([]column.Column, len(names))
	for j, t := range types {
		var err error
		columns[j], err = column.FromVector(w.Ctx, vectorOf(t, rows, j))
		w.Must(err)
	}
	return w.Keep(table.Flat(len(rows), names, columns, table.Describe("test table")), nil)
}

func vectorOf(t *dtype.Type, rows []Row, position int) vec.Vector {
	v := vec.Make(t, len(rows))
	for i, row := range rows {
		v.Set(i, row[position])
	}
	return v
}

// Canonical returns the rows in an order that depends only on their values.
func (f Frame) Canonical() Frame {
	f.Rows = slices.SortedStableFunc(slices.Values(f.Rows), func(a, b Row) int { return Compare(a, b) })
	return f
}

// Compare orders two values of one column: null first and NaN last.
func Compare(a, b any) int {
	if a == nil || b == nil {
		return cmp.Compare(count(a != nil), count(b != nil))
	}
	x, y := reflect.ValueOf(a), reflect.ValueOf(b)
	switch {
	case x.CanInt():
		return cmp.Compare(x.Int(), y.Int())
	case x.CanUint():
		return cmp.Compare(x.Uint(), y.Uint())
	case x.CanFloat():
		return cmp.Compare(-y.Float(), -x.Float()) // cmp puts NaN first
	case x.Kind() == reflect.Slice:
		return slices.CompareFunc(a.(Row), b.(Row), Compare)
	case x.Kind() == reflect.String:
		return strings.Compare(x.String(), y.String())
	default:
		return strings.Compare(fmt.Sprint(a), fmt.Sprint(b))
	}
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// Diff describes the first difference, or returns "". Floating values may differ by rounding.
func (f Frame) Diff(want Frame) string {
	if !slices.Equal(f.Names, want.Names) {
		return fmt.Sprintf("columns %v, want %v", f.Names, want.Names)
	}
	for i := range min(len(f.Rows), len(want.Rows)) {
		for j, name := range f.Names {
			if a, b := f.Rows[i][j], want.Rows[i][j]; !same(a, b) {
				return fmt.Sprintf("row %d of %d has %s = %T(%v), want %T(%v) of %d rows\n got %v\nwant %v",
					i, len(f.Rows), name, a, a, b, b, len(want.Rows), f.Rows[i], want.Rows[i])
			}
		}
	}
	if len(f.Rows) != len(want.Rows) {
		return fmt.Sprintf("%d rows, want %d", len(f.Rows), len(want.Rows))
	}
	return ""
}

func same(a, b any) bool {
	if reflect.TypeOf(a) != reflect.TypeOf(b) {
		return false
	}
	switch x := a.(type) {
	case float64:
		return near(x, b.(float64), 1e-10)
	case float32:
		return near(float64(x), float64(b.(float32)), 1e-5)
	case Row:
		return slices.EqualFunc(x, b.(Row), same)
	case nil, int8, uint16, int16, int32, int64, string, *table.Table:
		return a == b
	default:
		return reflect.DeepEqual(a, b)
	}
}

func near(a, b, tolerance float64) bool {
	return a == b || math.IsNaN(a) && math.IsNaN(b) || math.Abs(a-b) <= tolerance*max(1, min(math.Abs(a), math.Abs(b)))
}
