package main

// #include "bridge.h"
import "C"

import (
	"deephavengo/engine"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/table"
)

// call is one call from Python. Its argument readers need the GIL. After a wrong argument they return zero values
// and set err, which makes run do nothing and the call raise.
type call struct {
	args   []object
	err    error
	locked C.int
	thread uint64
}

// run does the work without the GIL. Its context stops on Ctrl-C, and knows whether the thread has the graph's lock.
func (c *call) run(work func(ctx *exec.Context) error) error {
	if c.err != nil {
		return c.err
	}
	poll := checkExit
	if c.thread == mainThread {
		poll = checkSignals
	}
	ctx := exec.New(poll)
	ctx.Locked, ctx.Reader, ctx.Turn = c.locked != 0, c.thread, lentTurns[c.thread]
	return withoutGIL(func() error { return work(ctx) })
}

// compute is run for work with a result.
func compute[T any](c *call, work func(ctx *exec.Context) (T, error)) (result T, err error) {
	err = c.run(func(ctx *exec.Context) (err error) {
		result, err = work(ctx)
		return err
	})
	return result, err
}

// argument converts argument i.
func argument[T any](c *call, i int, convert func(object) (T, error)) (value T) {
	if c.err == nil {
		value, c.err = convert(c.object(i))
	}
	return value
}

// object borrows argument i. An absent one is None.
func (c *call) object(i int) object {
	if i >= len(c.args) {
		return none
	}
	return c.args[i]
}

func (c *call) text(i int) string    { return argument(c, i, textOf) }
func (c *call) integer(i int) int64  { return argument(c, i, integerOf) }
func (c *call) flag(i int) bool      { return argument(c, i, truthOf) }
func (c *call) texts(i int) []string { return argument(c, i, listOf(textOf)) }

// table borrows the table of argument i, for the length of the call.
func (c *call) table(i int) *table.Table { return argument(c, i, tableOf) }

// tables borrows the tables of a list or tuple, which the caller must not share with other threads.
func (c *call) tables(i int) []*table.Table { return argument(c, i, listOf(tableOf)) }

// decode reads argument i, the text that _base.encode makes, into a struct.
func (c *call) decode(i int, into any) {
	if text := c.text(i); c.err == nil {
		if err := engine.DecodeArguments([]byte(text), into); err != nil {
			c.err = fault.Input("wrong arguments: %w", err)
		}
	}
}
