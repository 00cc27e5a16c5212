package main

import (
	"slices"

	"deephavengo/engine"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/ops"
	"deephavengo/engine/table"
)

func init() {
	register("apply", apply)
	register("size", size)
	register("column_names", property(func(t *table.Table) any { return t.Names }))
	register("column_types", property(columnTypes))
	register("is_refreshing", property(func(t *table.Table) any { return t.Live() }))
	register("is_blink", property(func(t *table.Table) any { return t.Blink }))
	register("is_flat", property(func(t *table.Table) any { return t.IsFlat() }))
	register("is_failed", property(func(t *table.Table) any { return t.Live() && t.Node().Err() != nil }))
	register("entry_id", property(func(t *table.Table) any {
		if !t.Live() {
			return nil
		}
		return t.Node().ID
	}))
	register("explain", property(func(t *table.Table) any { return t.Plan.String() }))
	register("snapshot", func(c *call) (any, error) { return compute(c, c.table(0).Snapshot) })
}

func apply(c *call) (any, error) {
	name, arguments, inputs := c.text(0), c.text(1), c.tables(2)
	scope, done := newScope(c.object(3))
	defer done()
	result, err := computeCalling(c, scope.callbacks, inputs, func(ctx *exec.Context) (*table.Table, error) {
		leave, err := table.Enter(ctx, inputs...)
		if err != nil {
			return nil, err
		}
		defer leave()
		scope.noRows.Store(len(inputs) > 0 && inputs[0].Size() == 0)
		for {
			spec, err := engine.Decode(name, []byte(arguments))
			if err != nil {
				return nil, err
			}
			result, err := spec.Apply(ctx, ops.Env{Graph: updateGraph, Scope: scope}, inputs...)
			if !scope.deservesRetry(err) {
				return result, err
			}
		}
	})
	if err != nil || len(scope.untyped) == 0 || !result.Live() {
		return result, err
	}
	return warnOfObjects(scope, result, inputs[0])
}

// warnOfObjects tells the caller of new columns that hold objects only because no row could show their type.
func warnOfObjects(scope *pythonScope, result, input *table.Table) (object, error) {
	var names []string
	for i, c := range result.Columns {
		if c.Type() == dtype.PyObject && !slices.Contains(input.Columns, c) {
			names = append(names, result.Names[i])
		}
	}
	wrapped, err := toPython(result)
	if err != nil || len(names) == 0 {
		return wrapped, err
	}
	if err := discard(callPython(callsModule, "warn_of_objects", borrowed{scope.variables}, names, scope.untyped)); err != nil {
		decref(wrapped)
		return nil, err
	}
	return wrapped, nil
}

// property returns the entry for something about a table that needs no lock.
func property(of func(*table.Table) any) entry {
	return func(c *call) (any, error) {
		t := c.table(0)
		if c.err != nil {
			return nil, c.err
		}
		return of(t), nil
	}
}

func columnTypes(t *table.Table) any {
	described := make([]any, len(t.Names))
	for i, kind := range t.Types() {
		element := ""
		if kind.Elem != nil {
			element = kind.Elem.Name
		}
		described[i] = tuple{t.Names[i], kind.Name, element}
	}
	return described
}

func size(c *call) (any, error) {
	t := c.table(0)
	if c.err == nil && !t.Live() {
		return t.Size(), nil
	}
	return compute(c, func(ctx *exec.Context) (int, error) {
		leave, err := t.Observe(ctx)
		if err != nil {
			return 0, err
		}
		defer leave()
		return t.Size(), nil
	})
}
