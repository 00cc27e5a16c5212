package main

// #include "bridge.h"
import "C"

import (
	"runtime"
	"slices"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/table"
)

var errCollected = fault.Ended("the table's Python function was collected, together with the object that held the table")

// callbacks has the Python objects that one operation's result calls, or passes to its calls. They may hold that result
// in turn, so they are lent to Python's collector: see loan.go. The GIL guards it.
type callbacks struct {
	list *opaque // nil until the first add; empty while on loan, and once collected
	// users are the parts of the engine through which alone the objects are used.
	users     []mem.Holder
	collected bool
}

// callback is one object among callbacks. Its methods need the GIL.
type callback struct {
	among *callbacks
	index C.Py_ssize_t
}

func (all *callbacks) add(o object) (callback, error) {
	if endLoan(); all.collected {
		return callback{}, errCollected
	}
	if all.list == nil {
		list, err := checked(C.PyList_New(0))
		if err != nil {
			return callback{}, err
		}
		defer decref(list)
		if all.list, err = hold(list); err != nil {
			return callback{}, err
		}
	}
	defer runtime.KeepAlive(all)
	if C.PyList_Append(all.list.object, o) < 0 {
		return callback{}, takeException()
	}
	return callback{all, C.PyList_Size(all.list.object) - 1}, nil
}

// usedBy declares that nothing but the result of an operation uses the objects from now on.
func (all *callbacks) usedBy(result *table.Table, inputs ...*table.Table) {
	if all.list == nil {
		return
	}
	if result.Live() {
		offerForLoans(all, []mem.Holder{result.Node()})
		return
	}
	var views []mem.Holder
	for _, c := range result.Columns {
		if bind.Stored(c) || slices.ContainsFunc(inputs, func(t *table.Table) bool { return slices.Contains(t.Columns, c) }) {
			continue
		}
		view, tells := c.(mem.Holder)
		if !tells {
			return
		}
		views = append(views, view)
	}
	offerForLoans(all, views)
}

// get returns a new reference to the object.
func (c callback) get() (object, error) {
	if endLoan(); c.among.collected {
		return nil, errCollected
	}
	defer runtime.KeepAlive(c.among)
	return incref(C.PyList_GetItem(c.among.list.object, c.index)), nil
}

// reference is get for a value in a formula, whose call will report that it was collected.
func (c callback) reference() object {
	if o, err := c.get(); err == nil {
		return o
	}
	return incref(none)
}

func (c callback) set(o object) {
	if endLoan(); !c.among.collected {
		C.PyList_SetItem(c.among.list.object, c.index, incref(o))
	}
	runtime.KeepAlive(c.among)
}

func (c callback) invoke(arguments ...any) (object, error) {
	packed, err := toPython(tuple(arguments))
	if err != nil {
		return nil, err
	}
	defer decref(packed)
	function, err := c.get()
	if err != nil {
		return nil, err
	}
	defer decref(function)
	return checked(C.dh_call(function, packed))
}

// invokeForTable returns a table that the caller releases.
func (c callback) invokeForTable(arguments ...any) (*table.Table, error) {
	returned, err := c.invoke(arguments...)
	if err != nil {
		return nil, err
	}
	defer decref(returned)
	result, err := tableOf(returned)
	if err != nil {
		return nil, err
	}
	return mem.Retained(result), nil
}

// computeCalling is compute for a table that uses callbacks.
func computeCalling(c *call, all *callbacks, inputs []*table.Table, work func(*exec.Context) (*table.Table, error),
) (*table.Table, error) {
	result, err := compute(c, work)
	if err == nil {
		all.usedBy(result, inputs...)
	}
	return result, err
}
