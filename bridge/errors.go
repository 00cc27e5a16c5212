package main

// #include "bridge.h"
import "C"

import (
	"errors"

	"deephavengo/engine/fault"
)

// pythonError carries a Python exception through Go. However it is wrapped, it becomes the __cause__ of the DHError.
type pythonError struct {
	exception *kept
	text      string
	// interrupt marks an exception that reaches the caller unwrapped: KeyboardInterrupt, SystemExit or a signal handler's.
	interrupt bool
	memory    bool
}

func (e *pythonError) Error() string { return e.text }

func (e *pythonError) Unwrap() error {
	switch {
	case e.interrupt:
		return fault.ErrCancelled
	case e.memory:
		return fault.ErrMemory
	}
	return fault.ErrInput
}

// takeException clears the exception that a C API call has just set, and returns it as an error.
func takeException() *pythonError {
	exception := C.dh_take_exception()
	if exception == nil {
		return &pythonError{exception: keep(none), text: "a call into Python failed without an exception"}
	}
	defer decref(exception)
	return errorOf(exception)
}

func errorOf(exception object) *pythonError {
	text := typeName(exception)
	if message := display(exception); message != "" {
		text += ": " + message
	}
	return &pythonError{
		exception: keep(exception),
		text:      text,
		interrupt: C.PyErr_GivenExceptionMatches(exception, C.PyExc_Exception) == 0,
		memory:    C.PyErr_GivenExceptionMatches(exception, C.PyExc_MemoryError) != 0,
	}
}

// exceptionOf returns a new reference to the exception that stands for err.
func exceptionOf(err error) (object, error) {
	cause := none
	if raised, ok := errors.AsType[*pythonError](err); ok {
		if cause = incref(raised.exception.object); raised.interrupt {
			return cause, nil
		}
		defer decref(cause)
	}
	return callPython("deephaven_go.dherror", "from_engine", err.Error(), borrowed{cause}, errors.Is(err, fault.ErrMemory))
}

func raise(err error) {
	exception, err := exceptionOf(err)
	if raised, ok := errors.AsType[*pythonError](err); ok {
		exception = incref(raised.exception.object)
	} else if err != nil {
		C.PyErr_SetNone(C.PyExc_SystemError)
		return
	}
	C.dh_raise(exception)
	decref(exception)
}
