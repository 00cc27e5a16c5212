// Package ungroup turns each row into one row per element of its arrays. Its other columns are not copied: they are
// read through an index of the parent's rows.
package ungroup

import (
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/ops"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// Ungroup spreads the listed columns, or all that hold arrays or vectors. A null cell has no elements.
type Ungroup struct {
	Columns []string `json:"columns"`
	// NullFill pads a row's shorter arrays with nulls. Otherwise unequal lengths are an error.
	NullFill bool `json:"null_fill"`
}

// Lazy is a static column whose vectors are rows of another column, which ungrouping then need not copy.
type Lazy interface {
	Source() column.Column
	Members() Members
}

// Members has the rows behind each vector of a Lazy column. Equal values stand for the same rows.
type Members interface {
	// Prepare must succeed before Rows is called.
	Prepare(ctx *exec.Context) error
	Rows(key int64) []int64
}

// Apply implements ops.Spec.
func (u Ungroup) Apply(ctx *exec.Context, _ ops.Env, inputs ...*table.Table) (*table.Table, error) {
	parent, plan := inputs[0], table.Describe("ungroup", u.Columns...)
	named, err := parent.Find(u.Columns...)
	if err != nil {
		return nil, err
	}
	var arrays []int
	for i, c := range parent.Columns {
		switch isArray, isNamed := c.Type().Elem != nil, slices.Contains(named, i); {
		case isArray && (isNamed || len(named) == 0):
			arrays = append(arrays, i)
		case isNamed:
			return nil, fault.Input("the column %s cannot be ungrouped: its type, %s, is not an array or a vector", parent.Names[i], c.Type())
		}
	}
	switch {
	case len(arrays) == 0:
		return table.Follow(parent.Share(), plan, parent, nil), nil
	case parent.Live():
		return newLive(ctx, parent, arrays, u.NullFill, plan)
	default:
		return static(ctx, parent, arrays, u.NullFill, plan)
	}
}

func lengthOf(cell any) int {
	array, _ := cell.(vec.Vector)
	return array.Len()
}

// copyElements fills values with a cell's elements from skip on, and with nulls past their end.
func copyElements(values vec.Vector, cell any, skip int) {
	n := min(max(lengthOf(cell)-skip, 0), values.Len())
	if n > 0 {
		vec.Copy(values, cell.(vec.Vector).Slice(skip, skip+n))
	}
	if n < values.Len() {
		values.Slice(n, values.Len()).FillNull()
	}
}

func unequal(parent *table.Table, first, other, firstLength, otherLength int) error {
	return fault.Input("cannot ungroup a row in which %s has %d elements and %s has %d",
		parent.Names[first], firstLength, parent.Names[other], otherLength)
}
