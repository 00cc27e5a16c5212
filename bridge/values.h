// Loops between Python lists and chunks of values. All need the GIL, and set an exception when they fail.
#ifndef DEEPHAVEN_GO_VALUES_H
#define DEEPHAVEN_GO_VALUES_H

#include "bridge.h"

// The fixed kinds in the order of dtype.Kind, then booleans.
enum dh_form { DH_INT8, DH_UINT16, DH_INT16, DH_INT32, DH_INT64, DH_FLOAT32, DH_FLOAT64, DH_BOOL };

// What dh_classify finds.
enum { DH_HAS_BOOL = 1, DH_HAS_INT = 2, DH_HAS_FLOAT = 4, DH_HAS_STR = 8, DH_HAS_WIDE_INT = 16, DH_HAS_OTHER = 32 };

// The bytes of a str, valid while it lives. None has a negative size.
typedef struct {
	const char *start;
	Py_ssize_t size;
} dh_span;

PyObject *dh_box_numbers(enum dh_form form, const void *values, Py_ssize_t n);
// cache is NULL, or a list that has None or the string for every code.
PyObject *dh_box_strings(PyObject *cache, const int32_t *codes, Py_ssize_t n, const int64_t *offsets, const char *bytes);

int dh_classify(PyObject *list);
// These two return the index of the item that failed, or the list's length.
Py_ssize_t dh_unbox_numbers(enum dh_form form, PyObject *list, Py_ssize_t from, void *values);
Py_ssize_t dh_unbox_strings(PyObject *list, dh_span *spans);

#endif
