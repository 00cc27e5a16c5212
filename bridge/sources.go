package main

import (
	"fmt"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/ops/source"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
	"deephavengo/server"
)

func init() {
	register("new_input", newInput)
	register("write_input", writeInput)
	register("new_publisher", newPublisher)
	register("set_publisher_callbacks", setPublisherCallbacks)
	register("publish", func(c *call) (any, error) {
		p, rows := publisherOf(c), c.table(1)
		return nil, c.run(func(ctx *exec.Context) error { return p.Add(ctx, rows) })
	})
	register("publish_failure", publishFailure)
	register("publisher_alive", func(c *call) (any, error) {
		p := publisherOf(c)
		return c.err == nil && p.Alive(), nil
	})
	register("new_writer", newWriter)
	register("write_row", writeRow)
	register("write_columns", writeColumns)
}

func newInput(c *call) (any, error) {
	initial, keys := c.table(0), c.texts(1)
	return compute(c, func(ctx *exec.Context) (tuple, error) {
		in, err := source.NewInputFrom(ctx, updateGraph, initial, keys)
		if err != nil {
			return nil, err
		}
		return tuple{tableHandle(in.Table), handle{value: in}}, nil
	})
}

func writeInput(c *call) (any, error) {
	in, rows, write, waits := argument(c, 0, valueOf[server.Writer]), c.table(1), server.Writer.Add, c.flag(3)
	shown := c.table(4)
	if c.flag(2) {
		write = server.Writer.Delete
	}
	return nil, c.run(func(ctx *exec.Context) error {
		if err := write(in, ctx, rows); err != nil || !waits {
			return err
		}
		return flushInto(ctx, shown)
	})
}

// flushInto waits until what was written has reached t, which may be nil.
func flushInto(ctx *exec.Context, t *table.Table) error {
	if err := updateGraph.Flush(ctx); err != nil || t == nil || !t.Live() {
		return err
	}
	return t.Node().Err()
}

func publisherOf(c *call) *source.Publisher { return argument(c, 0, valueOf[*source.Publisher]) }

func newPublisher(c *call) (any, error) {
	name, like := c.text(0), c.table(1)
	return compute(c, func(*exec.Context) (tuple, error) {
		p, err := source.NewPublisher(updateGraph, name, like.Names, like.Types())
		if err != nil {
			return nil, err
		}
		return tuple{p.Table, handle{value: p}}, nil
	})
}

func setPublisherCallbacks(c *call) (any, error) {
	p, all := publisherOf(c), new(callbacks)
	onFlush, onShutdown := argument(c, 1, all.add), argument(c, 2, all.add)
	if c.err != nil {
		return nil, c.err
	}
	callBack := func(ctx *exec.Context, function callback) error {
		return withGIL(ctx, func() error { return discard(function.invoke()) })
	}
	p.OnShutdown(func() {
		// The graph is locked now, and may be in the middle of freeing tables.
		go func() {
			logFailure("a publisher's shutdown callback", callBack(nil, onShutdown))
			_ = withGIL(nil, func() error { onFlush.set(none); onShutdown.set(none); return nil }) // fails only at exit
		}()
	})
	if c.object(1) != none {
		p.OnFlush(func(ctx *exec.Context) error { return callBack(ctx, onFlush) })
	}
	all.usedBy(p.Table)
	return nil, nil
}

func publishFailure(c *call) (any, error) {
	p := publisherOf(c)
	if c.err == nil {
		p.Fail(errorOf(c.object(1)))
	}
	return nil, nil
}

func newWriter(c *call) (any, error) {
	like, capacity := c.table(0), c.integer(1)
	return compute(c, func(*exec.Context) (tuple, error) {
		w, err := source.NewRingWriter(updateGraph, like.Names, like.Types(), int(capacity))
		if err != nil {
			return nil, err
		}
		return tuple{w.Table, handle{value: w}}, nil
	})
}

// writeRow keeps the GIL, which a busy thread would not give back for milliseconds.
func writeRow(c *call) (any, error) {
	w, values, neverWaits := argument(c, 0, valueOf[*source.Writer]), c.object(1), c.flag(2)
	row := make([]any, argument(c, 1, lengthOf))
	if c.err != nil {
		return nil, c.err
	}
	if len(row) != len(w.Types) {
		return nil, fault.Input("the row has %d values, but the table has %d columns", len(row), len(w.Types))
	}
	s := vec.NewScratch(exec.New(nil))
	defer s.Close()
	for i, t := range w.Types {
		v, err := vectorFromPython(s, values, i, i+1, t)
		if err != nil {
			return nil, fmt.Errorf("column %s: %w", w.Table.Names[i], err)
		}
		row[i] = v.Get(0)
	}
	if full, err := w.Write(row...); !full || neverWaits {
		return nil, err
	}
	return nil, c.run(updateGraph.Flush)
}

// writeColumns writes rows that are given as a list of values for each column: all of them, or none. It never waits.
func writeColumns(c *call) (any, error) {
	w, n := argument(c, 0, valueOf[*source.Writer]), int(c.integer(1))
	lists := argument(c, 2, listOf(func(o object) (object, error) { return o, nil }))
	if c.err != nil {
		return nil, c.err
	}
	if len(lists) != len(w.Types) {
		return nil, fault.Input("there are %d columns, but the table has %d", len(lists), len(w.Types))
	}
	s := vec.NewScratch(exec.New(nil))
	defer s.Close()
	columns := make([]vec.Vector, len(lists))
	for i, t := range w.Types {
		var err error
		if columns[i], err = vectorFromPython(s, lists[i], 0, n, t); err != nil {
			return nil, fmt.Errorf("column %s: %w", w.Table.Names[i], err)
		}
	}
	if s.Err() != nil {
		return nil, s.Err()
	}
	_, err := w.WriteColumns(n, columns)
	return nil, err
}
