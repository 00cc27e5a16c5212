// Package partition makes and maps tables of tables. Such a table has a row for each constituent, and holds them.
package partition

import (
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/keys"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops"
	"deephavengo/engine/order"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// By has a row for each key, in order of first appearance, with a table of the key's rows. Those tables share the
// input's columns and order. The keys of a second input come first, even without rows.
type By struct {
	By []string `json:"by"`
	// Column names the column of tables.
	Column string `json:"column"`
	// DropKeys leaves the key columns out of the constituents.
	DropKeys bool `json:"drop_keys"`
	// DropEmpty forgets a key when its last row leaves.
	DropEmpty bool `json:"drop_empty"`
}

// List has a row for each input.
type List struct {
	Column string `json:"column"`
}

// bytesPerConstituent is about what an empty live table takes on Go's heap.
const bytesPerConstituent = 2 << 10

// splitter is what the static and the live partition share.
type splitter struct {
	parent     *table.Table
	keyColumns []column.Column
	slots      *keys.Table
	// kept has the positions of the constituents' columns.
	kept       []int
	keptNames  []string
	attributes map[string]any
	label      string
}

// Apply implements ops.Spec.
func (l List) Apply(ctx *exec.Context, _ ops.Env, inputs ...*table.Table) (*table.Table, error) {
	cells, err := column.FromVector(ctx, table.AsCells(inputs))
	if err != nil {
		return nil, err
	}
	return table.Flat(len(inputs), []string{l.Column}, []column.Column{cells}, table.Describe("constituents"), inputs...), nil
}

// Apply implements ops.Spec.
func (b By) Apply(ctx *exec.Context, _ ops.Env, inputs ...*table.Table) (*table.Table, error) {
	parent, names, plan := inputs[0], append(slices.Clone(b.By), b.Column), table.Describe("partition_by", b.By...)
	positions, err := parent.Find(b.By...)
	if err == nil {
		err = table.CheckNames(names...)
	}
	if err != nil {
		return nil, err
	}
	p := &splitter{parent: parent, keyColumns: parent.At(positions), label: "a constituent of " + plan.Label}
	for position, name := range parent.Names {
		if !b.DropKeys || !slices.Contains(positions, position) {
			p.kept, p.keptNames = append(p.kept, position), append(p.keptNames, name)
		}
	}
	p.attributes = parent.SortableAfter(p.keptNames, p.keptNames)
	if p.slots, err = keys.For(p.keyColumns); err != nil {
		return nil, err
	}
	rows, err := p.split(ctx, b.By, inputs[1:])
	if err == nil && parent.Live() {
		return newRouter(p, b.DropEmpty, table.ColumnsAt(positions...)).start(ctx, rows, names, plan)
	}
	defer p.slots.Free()
	if err != nil {
		return nil, err
	}
	return p.finishStatic(ctx, rows, names, plan)
}

// split returns the rows of each slot.
func (p *splitter) split(ctx *exec.Context, by []string, initial []*table.Table) ([]rowset.Keys, error) {
	for _, t := range initial {
		positions, err := t.Find(by...)
		if err != nil {
			return nil, err
		}
		for i, c := range t.At(positions) {
			if c.Type() != p.keyColumns[i].Type() {
				return nil, fault.Input("the key %s is %s in the initial groups, but %s in the table", by[i], c.Type(), p.keyColumns[i].Type())
			}
		}
		if err := p.number(ctx, t, t.At(positions)); err != nil {
			return nil, err
		}
	}
	if p.parent.Order != nil {
		if err := p.number(ctx, p.parent, p.keyColumns); err != nil {
			return nil, err
		}
	}
	slots, err := p.slots.Assign(ctx, p.keyColumns, p.parent.Rows)
	if err != nil {
		return nil, err
	}
	defer slots.Free()
	if err := mem.Check(len(slots.Values)+p.slots.Slots()*bytesPerConstituent/8, 8); err != nil {
		return nil, err
	}
	return gather(ctx, p.parent.Rows, slots.Values, p.slots.Slots())
}

// number gives slots to a table's keys in its row order.
func (p *splitter) number(ctx *exec.Context, t *table.Table, columns []column.Column) error {
	rows, err := t.InOrder(ctx)
	if err != nil {
		return err
	}
	slots, err := p.slots.Assign(ctx, columns, rows)
	slots.Free()
	return err
}

// gather sorts the rows by slot.
func gather(ctx *exec.Context, rows rowset.Set, slots []int32, slotCount int) ([]rowset.Keys, error) {
	stripes, err := keys.Count(ctx, slots, slotCount)
	defer stripes.Free()
	if err != nil {
		return nil, err
	}
	grouped, starts := make([]int64, len(slots)), stripes.Starts.Values
	err = stripes.Place(ctx, rows, func(s *vec.Scratch, c scan.Chunk, places []int32) {
		vec.Scatter(s, vec.Of(dtype.Long, grouped), vec.Of(dtype.Long, c.Keys.Values(s)), places)
	})
	if err != nil {
		return nil, err
	}
	groups := make([]rowset.Keys, slotCount)
	for slot := range groups {
		groups[slot] = rowset.Sorted(grouped[starts[slot]:starts[slot+1]])
	}
	return groups, nil
}

// shape returns that of a constituent.
func (p *splitter) shape(rows rowset.Set) table.Shape {
	columns := p.parent.At(p.kept)
	for _, c := range columns {
		c.Retain()
	}
	return table.Shape{
		Rows: rows, Order: order.Retained(p.parent.Order), Names: p.keptNames, Columns: columns, Traits: p.parent.Traits, Attributes: p.attributes,
	}
}

func (p *splitter) finishStatic(ctx *exec.Context, rows []rowset.Keys, names []string, plan *table.Plan) (*table.Table, error) {
	var columns []column.Column
	all := rowset.Run(0, len(rows))
	for i, key := range p.keyColumns {
		values, err := column.Collect(ctx, key.Type(), all, scan.Serial, func(s *vec.Scratch, c scan.Chunk) vec.Vector {
			slots := vec.Take[int32](s, c.Keys.Len())
			for j := range slots {
				slots[j] = int32(c.Start + j)
			}
			return p.slots.Keys(s, slots)[i]
		})
		if err != nil {
			mem.ReleaseAll(columns)
			return nil, err
		}
		columns = append(columns, values)
	}
	constituents := make([]*table.Table, 0, len(rows))
	defer func() { mem.ReleaseAll(constituents) }()
	cells, err := column.Collect(ctx, dtype.Table, all, scan.Serial, func(_ *vec.Scratch, c scan.Chunk) vec.Vector {
		for _, own := range rows[c.Start:c.End()] {
			constituents = append(constituents, table.Static(p.shape(own), &table.Plan{Label: p.label}, p.parent))
		}
		return table.AsCells(constituents[c.Start:])
	})
	if err != nil {
		mem.ReleaseAll(columns)
		return nil, err
	}
	return table.Flat(len(rows), names, append(columns, cells), plan, p.parent), nil
}
