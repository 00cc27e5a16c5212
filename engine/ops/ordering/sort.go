// Package ordering changes the order of rows, and picks rows by position. Its results share their parent's columns.
package ordering

import (
	"slices"
	"strings"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops"
	"deephavengo/engine/order"
	"deephavengo/engine/sorting"
	"deephavengo/engine/table"
)

// Sort orders rows by columns. Rows that tie keep their parent's order.
type Sort struct {
	By []string `json:"order_by"`
	// Descending is empty, or has a value for each column.
	Descending []bool `json:"descending"`
}

// Apply implements ops.Spec.
func (spec Sort) Apply(ctx *exec.Context, _ ops.Env, inputs ...*table.Table) (*table.Table, error) {
	parent := inputs[0]
	if len(spec.Descending) > 0 && len(spec.Descending) != len(spec.By) {
		return nil, fault.Input("there are %d directions for %d columns to sort by", len(spec.Descending), len(spec.By))
	}
	positions, err := parent.Find(spec.By...)
	if err != nil {
		return nil, err
	}
	if len(positions) == 0 {
		return mem.Retained(parent), nil
	}
	by, labels := make([]sorting.Key, len(positions)), slices.Clone(spec.By)
	for i, position := range positions {
		allowed, restricted := parent.Attributes[table.SortableAttribute].(string)
		if restricted && !slices.Contains(strings.Split(allowed, ","), spec.By[i]) {
			return nil, fault.Input("this table may not be sorted by %s, only by: %s", spec.By[i], allowed)
		}
		if by[i].Column = parent.Columns[position]; len(spec.Descending) > 0 && spec.Descending[i] {
			by[i].Descending, labels[i] = true, labels[i]+" descending"
		}
	}
	if parent.Live() {
		return liveSort(ctx, parent, by, table.ColumnsAt(positions...), table.Describe("sort", labels...))
	}
	return staticSort(ctx, parent, by, table.Describe("sort", labels...))
}

// byColumns is what the static and the live order share. It holds the columns and the parent's order.
type byColumns struct {
	by   []sorting.Key
	ties order.Order
}

func holdColumns(parent *table.Table, by []sorting.Key) byColumns {
	for _, key := range by {
		key.Column.Retain()
	}
	return byColumns{by, order.Retained(parent.Order)}
}

func (o *byColumns) release() {
	for _, key := range o.by {
		key.Column.Release()
	}
	if o.ties != nil {
		o.ties.Release()
	}
}

func (o *byColumns) Arrange(ctx *exec.Context, keys []int64) error {
	if o.ties != nil {
		if err := o.ties.Arrange(ctx, keys); err != nil {
			return err
		}
	}
	return sorting.Arrange(ctx, o.by, keys)
}

// reordered returns the parent's shape in another order, which it takes over.
func reordered(parent *table.Table, o order.Order) table.Shape {
	shape := parent.Share()
	shape.Attributes = parent.AttributesInAnyOrder()
	if shape.Order != nil {
		shape.Order.Release()
	}
	shape.Order, shape.AppendOnly = o, false
	return shape
}

// Reverse turns a table upside down.
type Reverse struct{}

// Apply implements ops.Spec.
func (Reverse) Apply(_ *exec.Context, _ ops.Env, inputs ...*table.Table) (*table.Table, error) {
	parent := inputs[0]
	return table.Follow(reordered(parent, order.Reverse(parent.Order)), table.Describe("reverse"), parent, nil), nil
}
