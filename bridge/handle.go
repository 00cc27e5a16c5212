package main

// #include "bridge.h"
import "C"

import (
	"runtime/cgo"
	"sync/atomic"

	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/table"
)

// handle becomes an opaque Python object that stands for a Go value.
type handle struct {
	value any
	// release, if set, runs without the GIL when the Python object dies.
	release func()
	// quick says that release never waits, so it need not give up the GIL and queue for it again.
	quick bool
}

// tableHandle takes over the reference.
func tableHandle(t *table.Table) handle {
	return handle{value: t, release: t.Release, quick: !t.Live()}
}

// openHandles counts the handles that Python holds, so that a leak can be seen.
var openHandles atomic.Int64

func (h handle) toPython() (object, error) {
	openHandles.Add(1)
	id := C.uintptr_t(cgo.NewHandle(h))
	capsule, err := checked(C.dh_new_handle(id))
	if err != nil {
		dhFreeHandle(id)
	}
	return capsule, err
}

//export dhFreeHandle
func dhFreeHandle(id C.uintptr_t) {
	h := cgo.Handle(id).Value().(handle)
	cgo.Handle(id).Delete()
	openHandles.Add(-1)
	if h.release == nil {
		return
	}
	logFailure("freeing an object", h.free())
	mem.Orphan()
	dropPending()
}

func (h handle) free() (err error) {
	defer fault.Recover(&err)
	if h.quick {
		h.release()
		return nil
	}
	return withoutGIL(func() error { h.release(); return nil })
}

// valueOf borrows the value of a handle, or of an object's _handle.
func valueOf[T any](o object) (T, error) {
	if value, ok := lookInside(o).(T); ok {
		return value, nil
	}
	var zero T
	return zero, fault.Input("a %s cannot be used here", typeName(o))
}

// tableOf borrows the table of a Table.
func tableOf(o object) (*table.Table, error) {
	if t, ok := lookInside(o).(*table.Table); ok {
		return t, nil
	}
	return nil, fault.Input("expected a Table, not %s", typeName(o))
}

func lookInside(o object) any {
	id := C.dh_handle_of(o)
	if id == 0 {
		inner, err := attribute(o, "_handle")
		if err != nil {
			return nil
		}
		defer decref(inner)
		if id = C.dh_handle_of(inner); id == 0 {
			return nil
		}
	}
	return cgo.Handle(id).Value().(handle).value
}
