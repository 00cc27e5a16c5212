package main

import (
	"errors"
	"log/slog"
	"time"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/graph"
	"deephavengo/engine/table"
)

func init() { register("listen", listen) }

// dueListeners are the calls of the running cycle. They share one taking of the GIL, which can cost 5 ms.
var dueListeners []func() error

// listen calls onUpdate with a flag for each table that says whether it changed, until the handle that it returns dies.
func listen(c *call) (any, error) {
	tables, onUpdate, onError := c.tables(0), keep(c.object(1)), keep(c.object(2))
	var node *graph.Node
	listener := table.Listener{
		Label:   "listen(" + c.text(3) + ")",
		OnStart: func(n *graph.Node) { node = n },
		OnUpdate: func(ctx *exec.Context) error {
			changed := make([]any, len(tables))
			for i, t := range tables {
				changed[i] = t.Delta().Size() > 0
			}
			callAfterTables(ctx, func() error {
				start := time.Now()
				defer func() { node.Charge(time.Since(start)) }()
				return discard(invoke(onUpdate.object, changed...))
			})
			return nil
		},
		OnError: func(ctx *exec.Context, cause error) {
			if stopping.Load() && errors.Is(cause, fault.ErrCancelled) {
				return // the exit interrupted the cycle
			}
			callAfterTables(ctx, func() error {
				exception, err := exceptionOf(cause)
				if err != nil {
					return err
				}
				return discard(invoke(onError.object, exception))
			})
		},
		Close: func() {
			onUpdate.release()
			onError.release()
		},
	}
	return compute(c, func(ctx *exec.Context) (any, error) {
		leave, err := table.Enter(ctx, tables...)
		if err != nil {
			listener.Close()
			return nil, err
		}
		defer leave()
		return handle{release: table.Listen(listener, tables...)}, nil
	})
}

func callAfterTables(ctx *exec.Context, call func() error) {
	if dueListeners = append(dueListeners, call); len(dueListeners) > 1 {
		return
	}
	updateGraph.AfterListeners(func() {
		due := dueListeners
		dueListeners = nil
		logFailure("a listener", withGIL(ctx, func() (err error) {
			for _, call := range due {
				err = errors.Join(err, call())
			}
			return err
		}))
	})
}

// logFailure reports an error that has no caller to go to.
func logFailure(subject string, err error) {
	if err != nil && !errors.Is(err, fault.ErrEnded) {
		slog.Error(subject+" failed", "cause", err)
	}
}
