// Package table defines a table: a row set, an order and named columns. A live table is also a node of the update
// graph, and publishes one Delta per cycle in which it changed. Whoever is handed a new table must release it.
package table

import (
	"slices"
	"sync"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/graph"
	"deephavengo/engine/mem"
	"deephavengo/engine/order"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
)

// Traits are promises about a live table's deltas.
type Traits struct {
	// AddOnly: rows are never removed, modified or reordered.
	AddOnly bool
	// AppendOnly: AddOnly, and new rows come after all others.
	AppendOnly bool
	// Blink: a cycle that changes the table removes all of its earlier rows, and modifies none.
	Blink bool
}

// Appending is the traits of an append-only table. Static tables have them too.
var Appending = Traits{AddOnly: true, AppendOnly: true}

// Shape is what a table is made of. A table takes over one reference to each column and to the order.
type Shape struct {
	// Rows is a *rowset.Live, or a static set, and is the same object for the table's whole life.
	Rows    rowset.Set
	Order   order.Order
	Names   []string
	Columns []column.Column
	Traits
	// Flattened marks a live table whose rows formulas number by position, though their keys never move.
	Flattened bool
	// Attributes is never changed once a table has it.
	Attributes map[string]any
}

// Release drops the shape's references, for when no table is made of it.
func (s Shape) Release() {
	mem.ReleaseAll(s.Columns)
	if s.Order != nil {
		s.Order.Release()
	}
}

// Table is immutable, apart from the rows and values of a live one, which may be read only after Enter.
type Table struct {
	Shape
	Plan *Plan

	ref   *mem.Ref
	node  *graph.Node
	delta Delta

	index     sync.Once
	positions map[string]int
	// listed caches a static table's rows in row order.
	listing sync.Mutex
	listed  rowset.Sequence
}

// Static makes a table that never changes. Its parents serve only to explain it.
func Static(shape Shape, plan *Plan, parents ...*Table) *Table {
	shape.Traits = Appending
	t := &Table{Shape: shape, Plan: plan.after(parents), ref: new(mem.Ref)}
	t.ref.OnFree(shape.Release)
	return t
}

// Flat makes a static table of n rows from columns with the keys 0 to n-1.
func Flat(n int, names []string, columns []column.Column, plan *Plan, parents ...*Table) *Table {
	return Static(Shape{Rows: rowset.Run(0, n), Names: names, Columns: columns}, plan, parents...)
}

// Retain adds a reference.
func (t *Table) Retain() { t.ref.Retain() }

// Release drops a reference. The last one frees the table's memory, and stops a live table. It never blocks.
func (t *Table) Release() { t.ref.Release() }

// Count implements mem.Holder.
func (t *Table) Count() int { return t.ref.Count() }

// Holds implements mem.Holder. A live table's node is a holder of its own.
func (t *Table) Holds() (held []mem.Counted) {
	for _, c := range t.Columns {
		held = append(held, c)
	}
	return held
}

// Share returns the table's shape, with references and slices of its own, for a derived table to change.
func (t *Table) Share() Shape {
	shape := Shape{Rows: t.Rows, Order: order.Retained(t.Order), Names: slices.Clone(t.Names), Columns: slices.Clone(t.Columns), Traits: t.Traits}
	for _, c := range shape.Columns {
		c.Retain()
	}
	return shape
}

// Live reports whether the table can change.
func (t *Table) Live() bool { return t.node != nil }

// IsFlat reports whether each row's k is its position.
func (t *Table) IsFlat() bool {
	if !t.Live() {
		return t.Order == nil && (t.Size() == 0 || t.Rows.At(t.Size()-1) == int64(t.Size()-1))
	}
	return t.Flattened
}

// Node returns the table's node, or nil if it is static.
func (t *Table) Node() *graph.Node { return t.node }

// Size is the number of rows.
func (t *Table) Size() int { return t.Rows.Len() }

// Delta is what the running cycle did to the table. It is empty if the cycle did nothing to it.
func (t *Table) Delta() Delta { return t.delta }

// Lookup returns the position of a column.
func (t *Table) Lookup(name string) (position int, ok bool) {
	const scanned = 16 // so few names are found faster than a map is built
	if len(t.Names) <= scanned {
		position = slices.Index(t.Names, name)
		return position, position >= 0
	}
	t.index.Do(func() {
		t.positions = make(map[string]int, len(t.Names))
		for i, name := range t.Names {
			t.positions[name] = i
		}
	})
	position, ok = t.positions[name]
	return position, ok
}

// Find returns the position of each column, or an error that names the first unknown one.
func (t *Table) Find(names ...string) ([]int, error) {
	positions := make([]int, len(names))
	for i, name := range names {
		var ok bool
		if positions[i], ok = t.Lookup(name); !ok {
			return nil, fault.Input("there is no column %q.%s The columns are %s", name, fault.DidYouMean(name, t.Names), listNames(t.Names))
		}
	}
	return positions, nil
}

// At returns the columns at the positions, borrowed from the table.
func (t *Table) At(positions []int) []column.Column {
	columns := make([]column.Column, len(positions))
	for i, position := range positions {
		columns[i] = t.Columns[position]
	}
	return columns
}

// Types returns the type of each column.
func (s Shape) Types() []*dtype.Type {
	types := make([]*dtype.Type, len(s.Columns))
	for i, c := range s.Columns {
		types[i] = c.Type()
	}
	return types
}

// InOrder returns all rows in row order. The result is valid while the table is held, and until its next cycle.
func (t *Table) InOrder(ctx *exec.Context) (rowset.Sequence, error) {
	if t.Order == nil || t.Live() {
		return order.All(ctx, t.Order, t.Rows)
	}
	t.listing.Lock()
	listed := t.listed
	t.listing.Unlock()
	if listed != nil {
		return listed, nil
	}
	listed, err := order.All(ctx, t.Order, t.Rows)
	if err != nil {
		return nil, err
	}
	t.listing.Lock()
	defer t.listing.Unlock()
	t.listed = listed
	return listed, nil
}

// Between returns the keys of the rows at the positions from lo up to hi, in row order.
func (t *Table) Between(ctx *exec.Context, lo, hi int) ([]int64, error) {
	if slicer, ok := t.Order.(order.Slicer); ok {
		if keys, err := slicer.Slice(ctx, t.Rows, lo, hi); keys != nil || err != nil {
			return keys, err
		}
	}
	rows, err := t.InOrder(ctx)
	if err != nil {
		return nil, err
	}
	return scan.Keys(ctx, rows, lo, hi)
}

// Arranged returns ascending keys of existing rows in row order.
func (t *Table) Arranged(ctx *exec.Context, keys rowset.Keys) (rowset.Keys, error) {
	return order.Arranged(ctx, t.Order, keys)
}

// Enter makes the tables safe to read and to build on until leave is called. It fails if one of them has failed.
// Operations expect their caller to have entered their inputs.
func Enter(ctx *exec.Context, tables ...*Table) (leave func(), err error) {
	nodes := nodesOf(tables)
	if len(nodes) == 0 {
		return func() {}, nil
	}
	for _, n := range nodes {
		if n.Graph() != nodes[0].Graph() {
			return nil, fault.Input("the tables belong to different update graphs")
		}
	}
	if leave, err = nodes[0].Graph().Enter(ctx, nodes...); err != nil {
		return nil, err
	}
	for _, n := range nodes {
		if err := n.Err(); err != nil {
			leave()
			return nil, err
		}
	}
	return leave, nil
}

// Observe is Enter for a user who looks at the rows, as opposed to building on them.
func (t *Table) Observe(ctx *exec.Context) (leave func(), err error) {
	if !t.Live() {
		return Enter(ctx, t)
	}
	t.node.Observe()
	if leave, err = Enter(ctx, t); err == nil {
		t.node.MarkSeen(ctx)
	}
	return leave, err
}

// Snapshot returns a static table, with packed columns and the keys 0 to n-1, of t's rows now. It enters t.
func (t *Table) Snapshot(ctx *exec.Context) (*Table, error) {
	leave, err := t.Observe(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	rows, err := t.InOrder(ctx)
	if err != nil {
		return nil, err
	}
	return t.Copy(ctx, rows, column.Current)
}

// Copy is Snapshot for some rows of a table that the caller has entered.
func (t *Table) Copy(ctx *exec.Context, rows rowset.Sequence, when column.When) (*Table, error) {
	columns, err := column.Pack(ctx, t.Columns, rows, when)
	if err != nil {
		return nil, err
	}
	return Flat(rows.Len(), t.Names, columns, &Plan{Label: "snapshot"}, t), nil
}
