package source

import (
	"slices"
	"sync"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/graph"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// mostWrittenRows is how many rows a Writer holds for one cycle before its callers should wait.
const mostWrittenRows = 64 << 10

// Writer feeds a table a row at a time. It does not hold the table, so rows written after the table's end
// go nowhere.
type Writer struct {
	// Table is for the writer's maker to release.
	Table *table.Table
	Types []*dtype.Type

	stored   *table.Stored
	capacity int
	// taken is the buffer of the last cycle, for reuse.
	taken []vec.Vector

	mutex  sync.Mutex
	buffer []vec.Vector
	rows   int
	closed bool
}

// NewWriter returns a writer and its empty append-only table.
func NewWriter(g *graph.Graph, names []string, types []*dtype.Type) (*Writer, error) {
	return NewRingWriter(g, names, types, 0)
}

// NewRingWriter returns a writer whose table keeps only the last capacity rows, or all if that is not positive.
func NewRingWriter(g *graph.Graph, names []string, types []*dtype.Type, capacity int) (*Writer, error) {
	if err := checkDefinition(names, len(types)); err != nil {
		return nil, err
	}
	w := &Writer{Types: slices.Clone(types), stored: table.NewStored(types), capacity: capacity}
	traits := table.Appending
	if capacity > 0 {
		traits = table.Traits{}
	}
	w.buffer, w.taken = make([]vec.Vector, len(types)), make([]vec.Vector, len(types))
	op := table.Operator{Update: w.update, Stores: w.stored.Stores, Close: w.close}
	w.Table = table.Source(g, w.stored.Shape(names, traits), table.Describe("DynamicTableWriter"), op)
	return w, nil
}

// Write queues a row, with a value for each column in the form that vec.Vector.Get returns. It never blocks. When it
// reports full, the caller should wait for Graph.Flush, so that a slow graph slows it instead of filling memory.
func (w *Writer) Write(row ...any) (full bool, err error) {
	if len(row) != len(w.Types) {
		return false, fault.Input("the row has %d values, but the table has %d columns", len(row), len(w.Types))
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if err := w.Table.Node().Err(); err != nil || w.closed {
		return false, err
	}
	for i, value := range row {
		w.room(i, 1).Set(0, value)
	}
	return w.added(1), nil
}

// WriteColumns is Write for n rows, given as a vector of each column's type.
func (w *Writer) WriteColumns(n int, columns []vec.Vector) (full bool, err error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if err := w.Table.Node().Err(); err != nil || w.closed || n == 0 {
		return false, err
	}
	for i, values := range columns {
		vec.Copy(w.room(i, n), values.Clone())
	}
	return w.added(n), nil
}

// room returns the place of a column's next n values.
func (w *Writer) room(column, n int) vec.Vector {
	buffer := &w.buffer[column]
	if buffer.Len() < w.rows+n {
		grown := vec.Make(w.Types[column], max(16, 2*w.rows, w.rows+n))
		if w.rows > 0 {
			vec.Copy(grown, buffer.Slice(0, w.rows))
		}
		*buffer = grown
	}
	return buffer.Slice(w.rows, w.rows+n)
}

func (w *Writer) added(n int) (full bool) {
	if w.rows += n; w.rows == n {
		w.Table.Node().Wake()
	}
	return w.rows >= mostWrittenRows
}

func (w *Writer) update(ctx *exec.Context) (table.Delta, error) {
	w.mutex.Lock()
	rows := w.rows
	w.buffer, w.taken, w.rows = w.taken, w.buffer, 0
	w.mutex.Unlock()
	if rows == 0 {
		return table.Delta{}, nil
	}
	columns := make([]column.Column, len(w.taken))
	for i, values := range w.taken {
		columns[i] = &buffered{values: values}
		defer values.Slice(0, rows).FillNull()
	}
	first, kept := w.stored.Next, rows
	var dropped rowset.Keys
	if held := w.stored.Rows.Len(); w.capacity > 0 && held+rows > w.capacity {
		kept = min(rows, w.capacity)
		dropped = rowset.Run(first-int64(held), held+kept-w.capacity)
		w.stored.Rows.Remove(dropped)
	}
	err := w.stored.Append(ctx, columns, rowset.Run(int64(rows-kept), kept))
	return table.Delta{Added: w.stored.Since(first), Removed: dropped}, err
}

func (w *Writer) close() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.closed, w.buffer = true, nil
}

// buffered lets a buffer be read, in runs, as a column.
type buffered struct {
	mem.Ref
	values vec.Vector
}

func (b *buffered) Type() *dtype.Type { return b.values.Type }

func (b *buffered) Read(_ *vec.Scratch, keys rowset.Keys, _ column.When) vec.Vector {
	first, _ := keys.AsRun()
	return b.values.Slice(int(first), int(first)+keys.Len())
}
