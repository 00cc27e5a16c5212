package source

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/graph"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
)

// A writer waits for a cycle once this much is queued, so that a slow graph slows it instead of filling memory.
const (
	mostQueuedRows    = 4 << 20
	mostQueuedBatches = 64 << 10
)

// batch is rows that a program wrote: packed columns in the order of the source's own.
type batch struct {
	columns []column.Column
	rows    rowset.Keys
	deletes bool
}

func releaseBatches(batches []batch) {
	for _, b := range batches {
		mem.ReleaseAll(b.columns)
	}
}

// definition is the columns that a source takes.
type definition struct {
	names []string
	types []*dtype.Type
}

// take copies t's rows now. Unless others are allowed, t has the definition's columns, in any order, and no more.
func (def definition) take(ctx *exec.Context, t *table.Table, allowOthers bool) (batch, error) {
	columns := make([]column.Column, len(def.names))
	for i, name := range def.names {
		at, found := t.Lookup(name)
		if !found {
			return batch{}, fault.Input("the rows lack the column %s; they need %s", name, strings.Join(def.names, ", "))
		}
		if columns[i] = t.Columns[at]; columns[i].Type() != def.types[i] {
			return batch{}, fault.Input("column %s has the type %v, but the table needs %v", name, columns[i].Type(), def.types[i])
		}
	}
	if !allowOthers && len(t.Names) > len(def.names) {
		extra := slices.IndexFunc(t.Names, func(name string) bool { return !slices.Contains(def.names, name) })
		return batch{}, fault.Input("the table has no column %s; it has %s", t.Names[extra], strings.Join(def.names, ", "))
	}
	leave, err := t.Observe(ctx)
	if err != nil {
		return batch{}, err
	}
	defer leave()
	rows, err := t.InOrder(ctx)
	if err != nil {
		return batch{}, err
	}
	packed, err := column.Pack(ctx, columns, rows, column.Current)
	return batch{columns: packed, rows: rowset.Run(0, rows.Len())}, err
}

// queue carries batches from any goroutine to a node's next update.
type queue struct {
	node *graph.Node
	// draining is set when drain is about to be called, so that a push need not ask for another cycle.
	draining atomic.Bool

	mutex   sync.Mutex
	batches []batch
	rows    int
	closed  bool
}

// push owns the batch. After close it drops it, as no table is left to show it.
func (q *queue) push(ctx *exec.Context, b batch) error {
	q.mutex.Lock()
	closed, draining := q.closed, q.draining.Load()
	if !closed {
		q.batches, q.rows = append(q.batches, b), q.rows+b.rows.Len()
	}
	full := len(q.batches) > 1 && q.rows > mostQueuedRows || len(q.batches) > mostQueuedBatches
	q.mutex.Unlock()
	if closed {
		mem.ReleaseAll(b.columns)
		return nil
	}
	if !draining {
		q.node.Wake()
	}
	if full {
		return q.node.Graph().Flush(ctx)
	}
	return nil
}

// drain hands over all batches.
func (q *queue) drain() []batch {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	batches := q.batches
	q.batches, q.rows = nil, 0
	q.draining.Store(false)
	return batches
}

func (q *queue) close() {
	q.mutex.Lock()
	q.closed = true
	q.mutex.Unlock()
	releaseBatches(q.drain())
}
