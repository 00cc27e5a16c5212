package main

// #include "bridge.h"
import "C"

import (
	"cmp"
	"errors"
	"sync"
	"time"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/graph"
	"deephavengo/engine/table"
)

// lastCycleGets is how long an exiting interpreter waits for a running listener.
const lastCycleGets = 2 * time.Second

// updateGraph is where all live tables of the process tick.
var updateGraph = graph.New()

func init() {
	updateGraph.OnFailure = reportFailure
	register("await_update", awaitUpdate)
	register("cycles", func(*call) (any, error) { return int64(updateGraph.Cycles()), nil })
	register("due_cycle", func(*call) (any, error) { return int64(updateGraph.DueCycle()), nil })
	register("await_cycle", func(c *call) (any, error) {
		number, t := uint64(c.integer(0)), c.table(1)
		return nil, c.run(func(ctx *exec.Context) error { return cmp.Or(updateGraph.AwaitCycle(ctx, number), t.Node().Err()) })
	})
	register("step", func(c *call) (any, error) { return nil, c.run(updateGraph.Step) })
	register("flush", func(c *call) (any, error) {
		var t *table.Table
		if c.object(0) != none {
			t = c.table(0)
		}
		return nil, c.run(func(ctx *exec.Context) error { return flushInto(ctx, t) })
	})
	register("set_manual", func(c *call) (any, error) {
		defer updateGraph.SetManual(c.flag(0))
		return updateGraph.Manual(), nil
	})
	register("set_min_interval", func(c *call) (any, error) {
		if interval := c.integer(0); c.err == nil {
			updateGraph.SetMinInterval(time.Duration(interval))
		}
		return nil, nil
	})
	register("lock", lock)
	register("unlock", unlock)
	register("holds_lock", func(c *call) (any, error) { return c.locked != 0, nil })
	register("in_callback", func(c *call) (any, error) { return c.locked&C.DH_LOCKED_BY_CALLER != 0, nil })
	register("shut_down", shutDown)
}

// reportFailure logs through Python, so that the report has the user's traceback and follows the user's settings.
func reportFailure(label string, cause error) {
	if errors.Is(cause, fault.ErrEnded) {
		return
	}
	logFailure("the report of a failed table", withGIL(&exec.Context{Locked: true}, func() error {
		exception, err := exceptionOf(cause)
		if err != nil {
			return err
		}
		return discard(callPython("deephaven_go.dherror", "report", "the live table "+label, exception))
	}))
}

func awaitUpdate(c *call) (any, error) {
	t, timeout := c.table(0), time.Duration(c.integer(1))
	return compute(c, func(ctx *exec.Context) (bool, error) {
		if !t.Live() {
			return false, fault.Input("a static table never updates, so it cannot be awaited")
		}
		return t.Node().AwaitChange(ctx, timeout)
	})
}

// heldLock lets go of the graph's lock, once.
type heldLock func()

func lock(c *call) (any, error) {
	exclusive := c.flag(0)
	release, err := compute(c, func(ctx *exec.Context) (func(), error) { return updateGraph.Lock(ctx, exclusive) })
	if err != nil {
		return nil, err
	}
	C.dh_set_graph_locked(C.DH_LOCKED_BY_SCRIPT)
	release = sync.OnceFunc(release)
	return handle{value: heldLock(release), release: release, quick: true}, nil
}

func unlock(c *call) (any, error) {
	if release := argument(c, 0, valueOf[heldLock]); c.err == nil {
		C.dh_set_graph_locked(0)
		release()
	}
	return nil, nil
}

func shutDown(c *call) (any, error) {
	stopping.Store(true)
	defer exiting.Store(true)
	deadline := time.Now().Add(lastCycleGets)
	err := c.run(func(ctx *exec.Context) error {
		bounded := exec.New(func() error {
			if time.Now().After(deadline) {
				return errExiting
			}
			return ctx.Err()
		})
		bounded.Locked = ctx.Locked
		return updateGraph.Stop(bounded)
	})
	if errors.Is(err, errExiting) {
		return nil, nil
	}
	return nil, err
}
