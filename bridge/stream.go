package main

import (
	"time"

	"deephavengo/engine/exec"
	"deephavengo/engine/ops/stream"
	"deephavengo/engine/table"
)

func init() {
	register("generated_table", generatedTable)
	register("new_replayer", newReplayer)
	register("replay", func(c *call) (any, error) {
		r, t, column := c.replayer(), c.table(1), c.text(2)
		return compute(c, func(ctx *exec.Context) (*table.Table, error) { return r.Add(ctx, t, column) })
	})
	register("start_replay", func(c *call) (any, error) {
		r := c.replayer()
		return nil, c.run(func(*exec.Context) error { return r.Start() })
	})
	register("stop_replay", func(c *call) (any, error) {
		r := c.replayer()
		return nil, c.run(func(*exec.Context) error { r.Stop(); return nil })
	})
	register("await_replay", func(c *call) (any, error) { return nil, c.run(c.replayer().Wait) })
	register("replay_clock", func(c *call) (any, error) {
		r := c.replayer()
		return compute(c, func(*exec.Context) (int64, error) { return r.Clock(), nil })
	})
}

func (c *call) replayer() *stream.Replayer { return argument(c, 0, valueOf[*stream.Replayer]) }

func newReplayer(c *call) (any, error) {
	var settings struct {
		Start, End int64
		Speed      float64
	}
	c.decode(0, &settings)
	return compute(c, func(*exec.Context) (handle, error) {
		r, err := stream.NewReplayer(updateGraph, settings.Start, settings.End, settings.Speed)
		return handle{value: r, release: r.Release}, err
	})
}

func generatedTable(c *call) (any, error) {
	function := argument(c, 0, new(callbacks).add)
	generator := stream.Generator{Every: time.Duration(c.integer(1)), Sources: c.tables(2)}
	generator.Generate = func(ctx *exec.Context) (t *table.Table, err error) {
		err = withGIL(ctx, func() error {
			t, err = function.invokeForTable()
			return err
		})
		return t, err
	}
	return computeCalling(c, function.among, nil, func(ctx *exec.Context) (*table.Table, error) { return generator.Table(ctx, updateGraph) })
}
