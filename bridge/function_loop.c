#include "function_loop.h"

#include <time.h>

#ifndef CLOCK_MONOTONIC_COARSE
#define CLOCK_MONOTONIC_COARSE CLOCK_MONOTONIC
#endif

enum { SLICE_NANOS = 10000000 };
// Reading the clock costs a tenth of a call, so fast functions make this many calls between readings.
enum { LONGEST_STRIDE = 16 };

static int64_t nanos_now(void) {
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

// Every version from 3.11 on exports this, though the limited API declares it only from 3.12.
PyAPI_FUNC(PyObject *) PyObject_Vectorcall(PyObject *callable, PyObject *const *arguments, size_t count, PyObject *keywords);

static inline PyObject *call_row(PyObject *function, const dh_column *arguments, Py_ssize_t count, PyObject **items, Py_ssize_t row) {
	PyObject *result = NULL;
	int tried_none = 0;
	Py_ssize_t made = 0;
	while (made < count) {
		const dh_column *column = &arguments[made];
		Py_ssize_t at = row & column->keep;
		PyObject *item = column->numbers ? dh_box_number(column->form, column->numbers, at) : Py_NewRef(PyList_GetItem(column->list, at));
		if (item == NULL || (item == Py_None && column->null_rule == DH_SKIP)) {
			result = item;
			break;
		}
		tried_none |= item == Py_None && column->null_rule == DH_TRY;
		items[made++] = item;
	}
	if (made == count) result = PyObject_Vectorcall(function, items, count, NULL);
	while (made-- > 0) Py_DECREF(items[made]);
	if (result == NULL && tried_none && (PyErr_ExceptionMatches(PyExc_TypeError) || PyErr_ExceptionMatches(PyExc_AttributeError))) {
		PyErr_Clear();
		return Py_NewRef(Py_None);
	}
	return result;
}

// Takes over the result, and reports success.
static inline int store(dh_column *results, Py_ssize_t row, PyObject *result) {
	if (results->numbers != NULL) {
		if (dh_unbox_number(results->form, result, results->numbers, row)) return Py_DECREF(result), 1;
		if (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_Exception)) return Py_DECREF(result), 0;
		PyErr_Clear();
		for (Py_ssize_t i = 0; i < row; i++) {
			PyObject *earlier = dh_box_number(results->form, results->numbers, i);
			if (earlier == NULL) return Py_DECREF(result), 0;
			PyList_SetItem(results->list, i, earlier);
		}
		results->numbers = NULL;
	}
	return PyList_SetItem(results->list, row, result) == 0;
}

static Py_ssize_t call_rows(PyObject *function, const dh_column *arguments, Py_ssize_t count, dh_column *results, Py_ssize_t row, Py_ssize_t n) {
	PyObject **items = PyMem_Malloc(count * sizeof *items);
	if (items == NULL) return PyErr_NoMemory(), -1;
	int64_t now = nanos_now(), deadline = now + SLICE_NANOS;
	for (Py_ssize_t stride = 1; row < n && now < deadline;) {
		for (Py_ssize_t end = n - row < stride ? n : row + stride; row < end; row++) {
			PyObject *result = call_row(function, arguments, count, items, row);
			if (result == NULL || !store(results, row, result)) return PyMem_Free(items), -1;
		}
		int64_t before = now;
		now = nanos_now();
		stride = now != before ? 1 : stride < LONGEST_STRIDE ? 2 * stride : stride;
	}
	PyMem_Free(items);
	return row;
}

Py_ssize_t dh_call_rows(PyObject *function, const dh_column *arguments, Py_ssize_t count, dh_column *results, Py_ssize_t row, Py_ssize_t n) {
	Py_ssize_t next;
	PARKED_AT_EXIT(next = call_rows(function, arguments, count, results, row, n));
	return next;
}
