package main

// #include "bridge.h"
import "C"

import (
	"runtime"
	"sync/atomic"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
)

var (
	mainThread uint64
	// stopping is set when the interpreter begins to exit, and exiting once the last cycle has had its time. From then
	// on only the main thread enters Python.
	stopping, exiting atomic.Bool
	errExiting        = fault.Ended("the interpreter is exiting")
)

func findMainThread() error {
	thread, err := callPython("threading", "main_thread")
	if err != nil {
		return err
	}
	defer decref(thread)
	ident, err := attribute(thread, "ident")
	if err != nil {
		return err
	}
	defer decref(ident)
	mainThread = uint64(C.PyLong_AsUnsignedLong(ident))
	return nil
}

// withGIL runs work with the GIL, from any goroutine; calls may nest. Each OS thread keeps its Python state between
// calls. The Python code may use tables: it inherits the hold of ctx, which may be nil, on the graph's lock.
func withGIL(ctx *exec.Context, work func() error) (err error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if exiting.Load() && uint64(C.PyThread_get_thread_ident()) != mainThread {
		return errExiting
	}
	var locked C.int
	if ctx != nil && ctx.Locked {
		locked = C.DH_LOCKED_BY_CALLER
	}
	gil := C.dh_take_gil(locked)
	defer C.dh_give_gil(gil)
	if ctx != nil && ctx.Turn != nil {
		defer lendTurn(ctx.Turn)()
	}
	defer fault.Recover(&err)
	return work()
}

// lentTurns has, by thread, the turn held by the call that entered Python there. The GIL guards it.
var lentTurns = map[uint64]*exec.Turn{}

func lendTurn(turn *exec.Turn) (restore func()) {
	thread := uint64(C.PyThread_get_thread_ident())
	before := lentTurns[thread]
	lentTurns[thread] = turn
	return func() {
		if lentTurns[thread] = before; before == nil {
			delete(lentTurns, thread)
		}
	}
}

// withoutGIL runs work with the GIL released. The caller holds it.
func withoutGIL(work func() error) (err error) {
	state := C.PyEval_SaveThread()
	defer C.dh_restore_thread(state)
	defer fault.Recover(&err)
	return work()
}

// checkSignals runs Python's signal handlers, and returns what they raise.
func checkSignals() error {
	return withGIL(nil, func() error {
		if C.PyErr_CheckSignals() == 0 {
			return nil
		}
		raised := takeException()
		raised.interrupt = true
		return raised
	})
}

func checkExit() error {
	if exiting.Load() {
		return errExiting
	}
	return nil
}
