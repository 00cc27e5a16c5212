package main

import (
	"encoding/json"
	"math"

	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/partition"
	"deephavengo/engine/ops/promise"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
)

func init() {
	register("constituents", constituents)
	register("transform", transform)
	register("legal_name", func(c *call) (any, error) { return table.Legalize([]string{c.text(0)})[0], nil })
	register("attributes", func(c *call) (any, error) {
		t := c.table(0)
		if c.err != nil {
			return nil, c.err
		}
		return json.Marshal(promise.AttributesOf(t))
	})
}

// constituents returns the tables in a column, in row order: all, or as many as a third argument says.
func constituents(c *call) (any, error) {
	t, name, most := c.table(0), c.text(1), math.MaxInt
	if len(c.args) > 2 {
		most = int(c.integer(2))
	}
	return compute(c, func(ctx *exec.Context) ([]*table.Table, error) {
		position, err := t.FindTables(name)
		if err != nil {
			return nil, err
		}
		leave, err := t.Observe(ctx)
		if err != nil {
			return nil, err
		}
		defer leave()
		rows, err := t.Between(ctx, 0, min(most, t.Size()))
		if err != nil {
			return nil, err
		}
		return table.Cells(ctx, t.Columns[position], rowset.List(rows))
	})
}

func transform(c *call) (any, error) {
	t, spec, function := c.table(0), partition.Transform{Columns: c.texts(1)}, argument(c, 2, new(callbacks).add)
	spec.Func = func(ctx *exec.Context, tables ...*table.Table) (result *table.Table, err error) {
		err = withGIL(ctx, func() error {
			arguments := make([]any, len(tables))
			for i, t := range tables {
				arguments[i] = mem.Retained(t)
			}
			result, err = function.invokeForTable(arguments...)
			return err
		})
		return result, err
	}
	return computeCalling(c, function.among, []*table.Table{t}, func(ctx *exec.Context) (*table.Table, error) {
		return ops.Run(ctx, ops.Env{Graph: updateGraph}, spec, t)
	})
}
