package main

// #include "bridge.h"
import "C"

import (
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

// handles has those that Python holds. The GIL guards it.
var handles = map[object]handle{}

func (h handle) toPython() (object, error) {
	o, err := checked(C.dh_new_handle())
	if err != nil {
		h.end()
		return nil, err
	}
	handles[o] = h
	return o, nil
}

//export dhFreeHandle
func dhFreeHandle(o *C.PyObject) {
	h := handles[o]
	delete(handles, o)
	h.end()
}

func (h handle) end() {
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
	h, isHandle := handles[o]
	if !isHandle {
		if inner, err := attribute(o, "_handle"); err == nil {
			h = handles[inner]
			decref(inner)
		}
	}
	endLoan()
	return h.value
}
