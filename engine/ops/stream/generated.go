package stream

import (
	"slices"
	"sync/atomic"
	"time"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/graph"
	"deephavengo/engine/table"
)

// Generator makes the content of a generated table.
type Generator struct {
	// Generate returns a table, which is then released. It has the same columns each time.
	Generate func(ctx *exec.Context) (*table.Table, error)
	// Every, if positive, is the time from one call to the next. A change to a source also causes one.
	Every   time.Duration
	Sources []*table.Table
}

// Table returns a table that holds the latest result. It is static if nothing would cause a second call.
func (gen Generator) Table(ctx *exec.Context, g *graph.Graph) (*table.Table, error) {
	leave, err := table.Enter(ctx, gen.Sources...)
	if err != nil {
		return nil, err
	}
	defer leave()
	first, err := gen.take(ctx)
	if err != nil || gen.Every <= 0 && !slices.ContainsFunc(gen.Sources, (*table.Table).Live) {
		return first, err
	}
	defer first.Release()
	names, types := first.Names, first.Types()
	stored := table.NewStored(types)
	var node atomic.Pointer[graph.Node]
	op := table.Operator{Stores: stored.Stores, Alone: true, Update: func(ctx *exec.Context) (table.Delta, error) {
		if gen.Every > 0 {
			node.Load().WakeIn(gen.Every)
		}
		next, err := gen.take(ctx)
		if err != nil {
			return table.Delta{}, err
		}
		defer next.Release()
		positions, err := next.Find(names...)
		columns := table.Shape{Columns: next.At(positions)}
		if err != nil || len(next.Names) != len(names) || !slices.Equal(columns.Types(), types) {
			return table.Delta{}, fault.Input("the function gave the columns %v %v, but at first %v %v", next.Names, next.Types(), names, types)
		}
		return stored.Replace(ctx, columns.Columns, next.Rows)
	}}
	if err := stored.Append(ctx, first.Columns, first.Rows); err != nil {
		op.Release()
		return nil, err
	}
	result := table.Source(g, stored.Shape(names, table.Traits{}), table.Describe("function_generated_table"), op, gen.Sources...)
	if node.Store(result.Node()); gen.Every > 0 {
		result.Node().WakeIn(gen.Every)
	}
	return result, nil
}

func (gen Generator) take(ctx *exec.Context) (*table.Table, error) {
	t, err := gen.Generate(ctx)
	if err != nil {
		return nil, err
	}
	defer t.Release()
	return t.Snapshot(ctx)
}
