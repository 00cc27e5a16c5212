package main

import (
	"context"
	"os"

	"deephavengo/engine/exec"
	"deephavengo/engine/waits"
	"deephavengo/routing/admin"
	"deephavengo/routing/binlog"
	"deephavengo/routing/service"
	"deephavengo/routing/store"
)

func init() {
	register("routing_command", func(c *call) (any, error) {
		var request admin.Request
		c.decode(0, &request)
		refreshEnvironment(routingVariables)
		var printed string
		err := c.runInterruptibly(func(ctx context.Context) (err error) {
			printed, err = admin.Run(ctx, request)
			return err
		})
		return printed, err
	})
	register("routing_serve", func(c *call) (any, error) {
		var options service.Options
		c.decode(0, &options)
		refreshEnvironment(routingVariables)
		return nil, c.runInterruptibly(func(ctx context.Context) error {
			return service.Run(ctx, options, service.Logger(os.Stderr, options.LogFormat))
		})
	})
	register("binary_log_open", func(c *call) (any, error) {
		folder, location := c.text(0), store.Location{Namespace: c.text(1), Table: c.text(2), Partition: c.text(3), Internal: c.text(4)}
		return compute(c, func(*exec.Context) (handle, error) {
			w, err := binlog.Open(folder, location)
			return handle{value: w, release: func() { logFailure("closing a binary log", w.Close()) }}, err
		})
	})
	register("binary_log_append", func(c *call) (any, error) {
		w, t, wait := binaryLogOf(c), c.table(1), c.flag(2)
		return nil, c.run(func(ctx *exec.Context) error { return w.Append(ctx, t, wait) })
	})
	register("binary_log_flush", func(c *call) (any, error) {
		w := binaryLogOf(c)
		return nil, c.run(func(*exec.Context) error { return w.Flush() })
	})
	register("binary_log_close", func(c *call) (any, error) {
		w := binaryLogOf(c)
		return nil, c.run(func(*exec.Context) error { return w.Close() })
	})
}

func binaryLogOf(c *call) *binlog.Writer { return argument(c, 0, valueOf[*binlog.Writer]) }

// runInterruptibly is run for work that stops through a context.Context. After Ctrl-C it waits for the work to end.
func (c *call) runInterruptibly(work func(context.Context) error) error {
	return c.run(func(ctx *exec.Context) error { return waits.Join(ctx, work) })
}
