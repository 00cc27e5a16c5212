// Package booktables runs a matching engine inside the update graph: the rows that a cycle adds to a table of orders
// show in the tables of fills, depth and rejects in that same cycle.
package booktables

import (
	"context"
	"errors"
	"slices"
	"sync"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
	"deephavengo/queue/orderbook"
)

// batchRows bounds the orders, and so their results, that are on Go's heap at once.
const batchRows = 64 << 10

// Tables is the results of matching. Their maker releases the three tables; the engine closes when all have ended.
type Tables struct {
	// Depth is in no particular order.
	Fills, Depth, Rejects *table.Table

	orders         *table.Table
	reader         *reader
	fills, rejects *journal
	depth          *depth
	items          []orderbook.Item
	sorter         orderbook.Sorter

	mutex  sync.Mutex
	engine *orderbook.Engine // nil once closed
}

// New matches the rows of a table, now and as they are added. It has the string columns Symbol, Side and Type, and
// the long columns OrderId, Price and Size.
func New(ctx *exec.Context, orders *table.Table, options orderbook.Options) (*Tables, error) {
	reader, err := newReader(orders)
	if err != nil {
		return nil, err
	}
	t := &Tables{orders: orders, reader: reader, fills: newFills(), rejects: newRejects(), depth: newDepth()}
	if err := t.start(ctx, options); err != nil {
		mem.ReleaseAll(slices.Concat(t.fills.stored.Stores, t.rejects.stored.Stores, t.depth.stored.Stores))
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

func (t *Tables) start(ctx *exec.Context, options orderbook.Options) (err error) {
	options.Restore = func(outcomes []*orderbook.Outcome) error { return t.show(ctx, outcomes) }
	if t.engine, err = orderbook.Open(context.Background(), options); err != nil {
		return err
	}
	leave, err := table.Enter(ctx, t.orders)
	if err != nil {
		return err
	}
	defer leave()
	rows, err := t.orders.InOrder(ctx)
	if err == nil {
		err = t.match(ctx, rows)
	}
	if err == nil {
		_, err = t.depth.update(ctx)
	}
	if err == nil && !t.orders.Live() {
		err = t.Close()
	}
	if err != nil {
		return err
	}
	// This table only orders the work: the matching runs before the three results, once.
	matching := table.Derive(t.orders.Share(), table.Describe("order_book"),
		table.Operator{Update: t.update, Close: func() { _ = t.Close() }}, t.orders)
	defer matching.Release()
	if matching.Live() {
		matching.Node().Observe() // a blink source would hold its rows until somebody looked
	}
	derive := func(name string, j *journal, traits table.Traits, op table.Operator) *table.Table {
		for _, store := range j.stored.Stores {
			store.Commit(rowset.Keys{})
		}
		return table.Derive(j.stored.Shape(j.names, traits), table.Describe(name), op, matching)
	}
	t.Fills = derive("fills", t.fills, table.Appending, t.fills.operator())
	t.Rejects = derive("rejects", t.rejects, table.Appending, t.rejects.operator())
	t.Depth = derive("depth", t.depth.journal, table.Traits{}, t.depth.operator())
	return nil
}

func (t *Tables) update(ctx *exec.Context) (table.Delta, error) {
	d := t.orders.Delta()
	positions, _ := t.orders.Find(orderNames...)
	if !d.ModifiedIn(table.ColumnsAt(positions...)).Empty() {
		return d, errors.Join(fault.Input("a row of the orders was modified; to change an order, add a row of Type AMEND"), t.Close())
	}
	rows, err := t.orders.Arranged(ctx, d.Added)
	if err == nil {
		err = t.match(ctx, rows)
	}
	if err != nil {
		err = errors.Join(err, t.Close())
	}
	return d, err
}

func (t *Tables) match(ctx *exec.Context, rows rowset.Sequence) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for lo := 0; lo < rows.Len() && t.engine != nil; lo += batchRows {
		n := min(batchRows, rows.Len()-lo)
		t.items = slices.Grow(t.items[:0], n)[:n]
		if err := t.reader.read(ctx, rowset.Stretch(rows, lo, lo+n), t.items); err != nil {
			return err
		}
		outcomes, err := t.engine.Match(context.Background(), t.items)
		if err == nil {
			err = t.show(ctx, outcomes)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *Tables) show(ctx *exec.Context, outcomes []*orderbook.Outcome) error {
	err := errors.Join(ctx.Err(), mem.CheckHeap())
	for i := 0; i < len(outcomes) && !t.depth.closed; i++ {
		t.depth.gather(outcomes[i])
	}
	if err == nil && !t.fills.closed {
		err = t.fills.addFills(ctx, t.sorter.Fills(outcomes))
	}
	if err == nil && !t.rejects.closed {
		err = t.rejects.addRejects(ctx, t.sorter.Rejects(outcomes))
	}
	return err
}

// Close stops the matching and frees the directory. The tables keep their rows.
func (t *Tables) Close() error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	engine := t.engine
	if t.engine = nil; engine == nil {
		return nil
	}
	return engine.Close()
}
