// Package merge stacks tables with the same columns. A result has keys of its own, and reads its values from the
// inputs.
package merge

import (
	"maps"
	"reflect"
	"slices"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
)

// Merge puts the rows of each input after those of the one before. The columns come in the first one's order.
type Merge struct{}

// Constituents merges the tables in a column of the first input, in its row order, as they come and go. The second
// input has the columns that they must have.
type Constituents struct {
	Column string `json:"column"`
	// CheckOnly returns the first input if its tables could be merged now.
	CheckOnly bool `json:"check_only"`
}

// Flatten makes k each row's position. Where positions never change, the rows get the keys 0 to n-1.
type Flatten struct{}

// Apply implements ops.Spec.
func (Merge) Apply(ctx *exec.Context, _ ops.Env, inputs ...*table.Table) (*table.Table, error) {
	if len(inputs) == 0 {
		return nil, fault.Input("merge needs at least one table")
	}
	return stack(ctx, inputs[0], inputs, table.Describe("merge"), inputs...)
}

// Apply implements ops.Spec.
func (Flatten) Apply(ctx *exec.Context, _ ops.Env, inputs ...*table.Table) (*table.Table, error) {
	t, plan := inputs[0], table.Describe("flatten")
	if t.IsFlat() {
		return mem.Retained(t), nil
	}
	if !t.AppendOnly {
		shape := t.Share()
		shape.Flattened, shape.AddOnly, shape.Attributes = true, false, t.Attributes
		return table.Follow(shape, plan, t, nil), nil
	}
	result, err := stack(ctx, t, inputs, plan, t)
	if err == nil {
		result.Flattened, result.Attributes = true, t.Attributes
	}
	return result, err
}

// Apply implements ops.Spec.
func (c Constituents) Apply(ctx *exec.Context, _ ops.Env, inputs ...*table.Table) (*table.Table, error) {
	list, like, plan := inputs[0], inputs[1], table.Describe("merge", c.Column)
	position, err := list.FindTables(c.Column)
	if err != nil {
		return nil, err
	}
	rows, err := list.InOrder(ctx)
	if err != nil {
		return nil, err
	}
	tables, err := table.Cells(ctx, list.Columns[position], rows)
	if err != nil {
		return nil, err
	}
	defer mem.ReleaseAll(tables)
	if c.CheckOnly {
		for _, t := range tables {
			if _, err := align(like, t); err != nil {
				return nil, err
			}
		}
		return mem.Retained(list), nil
	}
	leave, err := table.Enter(ctx, tables...)
	if err != nil {
		return nil, err
	}
	defer leave()
	if !list.Live() {
		return stack(ctx, like, tables, plan, list)
	}
	places, err := scan.Keys(ctx, rows, 0, rows.Len())
	if err != nil {
		return nil, err
	}
	u := newUnion(like, table.Traits{Blink: like.Blink && !slices.ContainsFunc(tables, lasts)})
	u.list, u.listColumn = list, position
	return u.start(ctx, tables, rowset.List(places), plan, list)
}

func lasts(t *table.Table) bool { return !t.Blink }

// stack merges a fixed list of tables.
func stack(ctx *exec.Context, like *table.Table, tables []*table.Table, plan *table.Plan, parents ...*table.Table) (*table.Table, error) {
	firstLive := slices.IndexFunc(tables, (*table.Table).Live)
	if firstLive < 0 {
		shape, err := concatenate(ctx, like, tables)
		if err != nil {
			return nil, err
		}
		shape.Attributes = commonAttributes(tables)
		return table.Static(shape, plan, parents...), nil
	}
	u := newUnion(like, table.Traits{
		AddOnly:    !slices.ContainsFunc(tables, func(t *table.Table) bool { return !t.AddOnly }),
		AppendOnly: firstLive == len(tables)-1 && tables[firstLive].AppendOnly,
		Blink:      !slices.ContainsFunc(tables, lasts),
	})
	return u.start(ctx, tables, rowset.Run(0, len(tables)), plan, parents...)
}

// align returns the position in t of each of like's columns.
func align(like, t *table.Table) (positions []int, err error) {
	if slices.Equal(like.Names, t.Names) {
		positions = make([]int, len(t.Names))
		for i := range positions {
			positions[i] = i
		}
	} else if positions, err = t.Find(like.Names...); err == nil && len(t.Names) > len(like.Names) {
		_, err = like.Find(t.Names...)
	}
	if err != nil {
		return nil, fault.Input("the tables to merge have different columns: in one of them %w", err)
	}
	for i, position := range positions {
		if want, got := like.Columns[i].Type(), t.Columns[position].Type(); want != got {
			return nil, fault.Input("the column %s is %s in one of the tables to merge, and %s in another", like.Names[i], want, got)
		}
	}
	return positions, nil
}

func commonAttributes(tables []*table.Table) (common map[string]any) {
	for i, t := range tables {
		if i == 0 {
			common = t.AttributesInAnyOrder()
		}
		maps.DeleteFunc(common, func(name string, value any) bool { return !reflect.DeepEqual(t.Attributes[name], value) })
	}
	return common
}
