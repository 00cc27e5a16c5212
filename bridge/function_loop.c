#include "function_loop.h"

#include <time.h>

#ifndef CLOCK_MONOTONIC_COARSE
#define CLOCK_MONOTONIC_COARSE CLOCK_MONOTONIC
#endif

enum { SLICE_NANOS = 10000000, MOST_DIRECT_ARGUMENTS = 6 };

static int64_t nanos_now(void) {
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static PyObject *item_of(const dh_argument *argument, Py_ssize_t row) {
	return PyList_GetItem(argument->values, row & argument->keep);
}

static PyObject *call_with_tuple(PyObject *function, const dh_argument *arguments, Py_ssize_t count, Py_ssize_t row) {
	PyObject *packed = PyTuple_New(count);
	if (packed == NULL) return NULL;
	for (Py_ssize_t i = 0; i < count; i++) PyTuple_SetItem(packed, i, Py_NewRef(item_of(&arguments[i], row)));
	PyObject *result = PyObject_CallObject(function, packed);
	Py_DECREF(packed);
	return result;
}

static inline PyObject *call_row(PyObject *function, const dh_argument *arguments, Py_ssize_t count, Py_ssize_t row) {
	PyObject *a[MOST_DIRECT_ARGUMENTS] = {NULL};
	int tried_none = 0;
	for (Py_ssize_t i = 0; i < count; i++) {
		PyObject *item = item_of(&arguments[i], row);
		if (item == Py_None) {
			if (arguments[i].null_rule == DH_SKIP) return Py_NewRef(Py_None);
			tried_none |= arguments[i].null_rule == DH_TRY;
		}
		if (i < MOST_DIRECT_ARGUMENTS) a[i] = item;
	}
	// The limited API of 3.11 has no vector call, but this function makes one.
	PyObject *result = count <= MOST_DIRECT_ARGUMENTS
		? PyObject_CallFunctionObjArgs(function, a[0], a[1], a[2], a[3], a[4], a[5], NULL)
		: call_with_tuple(function, arguments, count, row);
	if (result == NULL && tried_none && (PyErr_ExceptionMatches(PyExc_TypeError) || PyErr_ExceptionMatches(PyExc_AttributeError))) {
		PyErr_Clear();
		return Py_NewRef(Py_None);
	}
	return result;
}

static Py_ssize_t call_rows(PyObject *function, const dh_argument *arguments, Py_ssize_t count, PyObject *results, Py_ssize_t row) {
	int64_t deadline = nanos_now() + SLICE_NANOS;
	Py_ssize_t n = PyList_Size(results);
	do {
		PyObject *result = call_row(function, arguments, count, row);
		if (result == NULL) return -1;
		PyList_SetItem(results, row++, result);
	} while (row < n && nanos_now() < deadline);
	return row;
}

Py_ssize_t dh_call_rows(PyObject *function, const dh_argument *arguments, Py_ssize_t count, PyObject *results, Py_ssize_t row) {
	Py_ssize_t next;
	PARKED_AT_EXIT(next = call_rows(function, arguments, count, results, row));
	return next;
}
