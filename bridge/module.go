// Command bridge is the Python extension module deephaven_go._core, and the only cgo in the project.
//
// A file adds a function to the module by calling register from init. An entry starts and ends with the GIL, and does
// all engine work inside call.run, which releases it: nothing may wait while it holds the GIL.
package main

// #include "bridge.h"
import "C"

import (
	"unsafe"

	"deephavengo/engine/fault"
)

// An entry's result goes through toPython.
type entry func(c *call) (any, error)

type namedEntry struct {
	name string
	run  entry
}

var entries []namedEntry

// register adds the function _core.name, which takes positional arguments only.
func register(name string, run entry) { entries = append(entries, namedEntry{name, run}) }

//export dhAddEntries
func dhAddEntries(module *C.PyObject) C.int {
	if err := findMainThread(); err != nil {
		raise(err)
		return -1
	}
	for i, e := range entries {
		if C.dh_add_entry(module, C.CString(e.name), C.long(i)) < 0 {
			return -1
		}
	}
	return 0
}

//export dhCallEntry
func dhCallEntry(index C.long, arguments **C.PyObject, count C.Py_ssize_t, locked C.int, thread C.ulong) *C.PyObject {
	c := &call{args: unsafe.Slice(arguments, count), locked: locked, thread: uint64(thread)}
	result, err := c.dispatch(entries[index].run)
	endLoan() // the call may have given a table a new holder
	dropPending()
	switch {
	case err == nil:
		return result
	case stopping.Load() && c.thread != mainThread && locked == 0:
		C.PyErr_SetNone(C.PyExc_SystemExit) // ends a daemon thread without a traceback
	default:
		raise(err)
	}
	return nil
}

func (c *call) dispatch(run entry) (_ object, err error) {
	defer fault.Recover(&err)
	result, err := run(c)
	if c.err != nil {
		return nil, c.err
	}
	if err != nil {
		return nil, err
	}
	return toPython(result)
}

func main() {}
