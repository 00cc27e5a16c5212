package table

import (
	"cmp"
	"sync/atomic"

	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/graph"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
)

// Operator keeps a live table up to date.
type Operator struct {
	// Update reads the parents' deltas, brings the table's rows, order and stores up to date, and returns its delta.
	// Removed rows stay readable, as previous values, until the cycle ends.
	Update func(ctx *exec.Context) (Delta, error)
	// Stores are keyed by the table's rows and written by Update. The table commits them, which drops the removed
	// rows. It takes over one reference to each, apart from any in its shape.
	Stores []*column.Store
	// Commit, if set, ends each cycle in which Update ran.
	Commit func()
	// Close, if set, frees the operator's other state.
	Close func()
	// Alone is set when Update calls foreign code, builds tables or changes the node's parents.
	Alone bool
	// Kept tallies the tables that the operator retains, if it retains any.
	Kept *graph.Kept
}

// Release frees the operator's state, for when no table is made with it.
func (op Operator) Release() {
	if op.Close != nil {
		op.Close()
	}
	mem.ReleaseAll(op.Stores)
}

// Derive makes the result of an operation, whose shape already reflects the parents' current rows. If no parent is
// live it is static and op is released at once. Otherwise it holds its parents.
func Derive(shape Shape, plan *Plan, op Operator, parents ...*Table) *Table {
	for _, parent := range parents {
		if parent.Live() {
			return Source(parent.node.Graph(), shape, plan, op, parents...)
		}
	}
	op.Release()
	return Static(shape, plan, parents...)
}

// Source makes a live table that also updates when its node is woken.
func Source(g *graph.Graph, shape Shape, plan *Plan, op Operator, parents ...*Table) *Table {
	t := &Table{Shape: shape, Plan: plan.after(parents)}
	b := &behaviour{table: t, op: op}
	for _, parent := range parents {
		if !parent.Live() {
			b.statics = append(b.statics, mem.Retained(parent))
		}
	}
	role := graph.Parallel
	if op.Alone {
		role = graph.Alone
	}
	t.Plan.Live = true
	t.node = g.Attach(plan.Label, role, b, nodesOf(parents)...)
	t.ref, t.node.Kept = &t.node.Ref, op.Kept
	return t
}

// Follow makes a table with its parent's rows, whose column i changes when one of the parent's columns inputs[i] does.
// With nil inputs the columns are the parent's.
func Follow(shape Shape, plan *Plan, parent *Table, inputs []ColumnSet) *Table {
	return Derive(shape, plan, Operator{Update: func(*exec.Context) (Delta, error) {
		d := parent.Delta()
		if inputs != nil {
			d.Columns = d.Columns.Affected(inputs)
		}
		return d, nil
	}}, parent)
}

// Of returns the table that a node belongs to.
func Of(n *graph.Node) *Table { return n.Behaviour.(*behaviour).table }

func nodesOf(tables []*Table) []*graph.Node {
	var nodes []*graph.Node
	for _, t := range tables {
		if t.Live() {
			nodes = append(nodes, t.node)
		}
	}
	return nodes
}

type behaviour struct {
	table   *Table
	op      Operator
	statics []*Table
	usage   Usage
}

func (b *behaviour) Update(ctx *exec.Context) (int, error) {
	d, err := b.op.Update(ctx)
	if err != nil {
		return 0, err
	}
	if d.Modified.Empty() || d.Columns.Empty() {
		d.Modified, d.Columns = rowset.Keys{}, ColumnSet{}
	}
	b.table.delta = d
	b.usage.count(d)
	return d.Size(), nil
}

func (b *behaviour) Failed(*exec.Context, error) {}

func (b *behaviour) Commit() {
	if b.table.node.Err() == nil {
		for _, store := range b.op.Stores {
			store.Commit(b.table.delta.Removed)
		}
		if b.op.Commit != nil {
			b.op.Commit()
		}
	}
	b.table.delta = Delta{}
}

func (b *behaviour) Close() {
	b.op.Release()
	b.table.Shape.Release()
	mem.ReleaseAll(b.statics)
}

// Listener is told of changes to some tables, after all tables are up to date.
type Listener struct {
	// Label, if set, names the listener in reports.
	Label string
	// OnStart, if set, is given the listener's node before any other call.
	OnStart func(n *graph.Node)
	// OnUpdate reads the tables' deltas. An error ends the listener, and nothing else.
	OnUpdate func(ctx *exec.Context) error
	// OnError, if set, is told once that OnUpdate or a table failed.
	OnError func(ctx *exec.Context, err error)
	// Close, if set, is called when nothing else will be.
	Close func()
}

// Listen starts a listener on tables that the caller has entered, at least one of them live. It holds the live ones
// until stop is called. Stop never blocks, and no call begins after it.
func Listen(l Listener, tables ...*Table) (stop func()) {
	nodes, b := nodesOf(tables), &listening{Listener: l}
	n := nodes[0].Graph().Attach(cmp.Or(l.Label, "listener"), graph.Listener, b, nodes...)
	if l.OnStart != nil {
		l.OnStart(n)
	}
	n.Observe()
	return func() {
		if !b.stopped.Swap(true) {
			n.Release()
		}
	}
}

type listening struct {
	Listener
	stopped atomic.Bool
}

func (l *listening) Update(ctx *exec.Context) (int, error) {
	if l.stopped.Load() {
		return 0, nil
	}
	return 0, l.OnUpdate(ctx)
}

func (l *listening) Failed(ctx *exec.Context, err error) {
	if l.OnError != nil && !l.stopped.Load() {
		l.OnError(ctx, err)
	}
}

func (l *listening) Commit() {}

func (l *listening) Close() {
	if l.Listener.Close != nil {
		l.Listener.Close()
	}
}
