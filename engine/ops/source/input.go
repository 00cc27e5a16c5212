package source

import (
	"slices"

	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/graph"
	"deephavengo/engine/table"
)

// Input is a table that a program writes to: append-only, or with one row per key. Writes show in the next cycle,
// which Graph.Flush waits for.
type Input struct {
	// Table is for the input's maker to release.
	Table *table.Table

	definition
	keys   definition
	queue  queue
	stored *table.Stored
	keyed  *keyedRows
}

// NewInput returns an empty input table. Without key columns it is append-only.
func NewInput(ctx *exec.Context, g *graph.Graph, names []string, types []*dtype.Type, keyColumns []string) (*Input, error) {
	return newInput(ctx, g, definition{slices.Clone(names), slices.Clone(types)}, keyColumns, nil)
}

// NewInputFrom returns an input table that starts with t's columns and rows.
func NewInputFrom(ctx *exec.Context, g *graph.Graph, t *table.Table, keyColumns []string) (*Input, error) {
	def := definition{t.Names, t.Types()}
	first, err := def.take(ctx, t, false)
	if err != nil {
		return nil, err
	}
	defer releaseBatches([]batch{first})
	return newInput(ctx, g, def, keyColumns, []batch{first})
}

func newInput(ctx *exec.Context, g *graph.Graph, def definition, keyColumns []string, initial []batch) (*Input, error) {
	if err := checkDefinition(def.names, len(def.types)); err != nil {
		return nil, err
	}
	if err := table.CheckNames(keyColumns...); err != nil {
		return nil, err
	}
	in, traits := &Input{definition: def}, table.Appending
	var positions []int
	for _, name := range keyColumns {
		at := slices.Index(def.names, name)
		if at < 0 {
			return nil, fault.Input("there is no key column %q.%s", name, fault.DidYouMean(name, def.names))
		}
		positions, in.keys = append(positions, at), definition{append(in.keys.names, name), append(in.keys.types, def.types[at])}
	}
	in.stored = table.NewStored(def.types)
	op := table.Operator{Update: in.update, Stores: in.stored.Stores, Close: in.close}
	var err error
	if len(positions) > 0 {
		in.keyed, err = newKeyedRows(in.stored, positions, in.keys.types)
		op.Commit, traits = in.keyed.commit, table.Traits{}
	}
	if err == nil {
		_, err = in.apply(ctx, initial)
	}
	if err != nil {
		op.Release()
		return nil, err
	}
	if in.keyed != nil {
		in.keyed.commit()
	}
	in.Table = table.Source(g, in.stored.Shape(def.names, traits), table.Describe("input_table", keyColumns...), op)
	in.queue.node = in.Table.Node()
	return in, nil
}

// KeyColumns is empty for an append-only table.
func (in *Input) KeyColumns() []string { return in.keys.names }

// Add queues t's rows as they are now. A row with the key of an existing one replaces it.
func (in *Input) Add(ctx *exec.Context, t *table.Table) error {
	b, err := in.take(ctx, t, false)
	if err != nil {
		return err
	}
	return in.push(ctx, b)
}

// Delete queues the removal of the rows with the keys of t's rows. Unknown keys are ignored.
func (in *Input) Delete(ctx *exec.Context, t *table.Table) error {
	if in.keyed == nil {
		return fault.Input("rows cannot be deleted from an append-only input table; give it key columns")
	}
	b, err := in.keys.take(ctx, t, true)
	if err != nil {
		return err
	}
	b.deletes = true
	return in.push(ctx, b)
}

func (in *Input) push(ctx *exec.Context, b batch) error {
	if err := in.queue.node.Err(); err != nil {
		releaseBatches([]batch{b})
		return err
	}
	return in.queue.push(ctx, b)
}

func (in *Input) update(ctx *exec.Context) (table.Delta, error) {
	batches := in.queue.drain()
	defer releaseBatches(batches)
	return in.apply(ctx, batches)
}

func (in *Input) apply(ctx *exec.Context, batches []batch) (table.Delta, error) {
	if in.keyed != nil {
		return in.keyed.apply(ctx, batches)
	}
	first := in.stored.Next
	for _, b := range batches {
		if err := in.stored.Append(ctx, b.columns, b.rows); err != nil {
			return table.Delta{}, err
		}
	}
	return table.Delta{Added: in.stored.Since(first)}, nil
}

func (in *Input) close() {
	in.queue.close()
	if in.keyed != nil {
		in.keyed.free()
	}
}
