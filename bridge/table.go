package main

import (
	"deephavengo/engine"
	"deephavengo/engine/exec"
	"deephavengo/engine/graph"
	"deephavengo/engine/ops"
	"deephavengo/engine/table"
)

// updateGraph is where all live tables of the process tick.
var updateGraph = graph.New()

func init() {
	register("apply", apply)
	register("size", size)
	register("column_names", func(c *call) (any, error) {
		return describe(c, func(t *table.Table) any { return t.Names })
	})
	register("is_refreshing", func(c *call) (any, error) {
		return describe(c, func(t *table.Table) any { return t.Live() })
	})
	register("explain", func(c *call) (any, error) {
		return describe(c, func(t *table.Table) any { return t.Plan.String() })
	})
	register("snapshot", func(c *call) (any, error) { return compute(c, c.table(0).Snapshot) })
	register("shut_down", func(c *call) (any, error) {
		defer exiting.Store(true)
		return nil, c.run(updateGraph.Stop)
	})
}

func apply(c *call) (any, error) {
	name, arguments, inputs := c.text(0), c.text(1), c.tables(2)
	scope, done := newScope(c.object(3))
	defer done()
	return compute(c, func(ctx *exec.Context) (*table.Table, error) {
		spec, err := engine.Decode(name, []byte(arguments))
		if err != nil {
			return nil, err
		}
		return ops.Run(ctx, ops.Env{Graph: updateGraph, Scope: scope}, spec, inputs...)
	})
}

// describe returns something about the first argument that never changes, and so needs no lock.
func describe(c *call, property func(*table.Table) any) (any, error) {
	t := c.table(0)
	if c.err != nil {
		return nil, c.err
	}
	return property(t), nil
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
