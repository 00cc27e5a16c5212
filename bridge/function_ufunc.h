#ifndef DEEPHAVEN_GO_FUNCTION_UFUNC_H
#define DEEPHAVEN_GO_FUNCTION_UFUNC_H

#include "bridge.h"

// The inner loop of a ufunc, in the layout that the name of numpy's capsule stands for.
typedef struct {
	int (*run)(void *context, char *const *starts, const Py_ssize_t *rows, const Py_ssize_t *strides, void *auxdata);
	void *context, *auxdata;
	unsigned char requires_pyapi, no_floatingpoint_errors;
} dh_ufunc_loop;

enum { DH_MOST_OPERANDS = 8 };

// The arguments and then the result, in pinned memory.
typedef struct {
	uintptr_t starts[DH_MOST_OPERANDS];
	Py_ssize_t strides[DH_MOST_OPERANDS];
} dh_operands;

// What a loop met. The first three are in the order of array_calls.warn_of_errors.
enum { DH_DIVIDED_BY_ZERO = 1, DH_OVERFLOWED = 2, DH_INVALID = 4, DH_LOOP_FAILED = 8 };

// Returns NULL unless the object holds a loop of this layout that can run without the GIL.
dh_ufunc_loop *dh_ufunc_loop_of(PyObject *capsule);
// Runs without the GIL, on a thread that has a Python state. It may set an exception even if it reports no failure.
int dh_run_ufunc(const dh_ufunc_loop *loop, dh_operands operands, Py_ssize_t rows);

// Calls the ufunc with out as a keyword, since numpy warns of a third positional argument to maximum and minimum.
PyObject *dh_call_ufunc(PyObject *ufunc, PyObject *arguments, PyObject *out);

#endif
