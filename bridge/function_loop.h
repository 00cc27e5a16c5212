#ifndef DEEPHAVEN_GO_FUNCTION_LOOP_H
#define DEEPHAVEN_GO_FUNCTION_LOOP_H

#include "bridge.h"

// What a null argument means for its row.
enum dh_null_rule {
	DH_PASS, // the function gets None
	DH_TRY, // the same, but the result is null if the function cannot work with None
	DH_SKIP, // the result is null, without a call
};

typedef struct {
	PyObject *values; // a list with an item per row, or one for all
	enum dh_null_rule null_rule;
	Py_ssize_t keep; // all ones for an item per row, else zero
} dh_argument;

// Calls the function for the rows from `row` on and fills the list of results, until it is full or some milliseconds
// have passed. Returns the next row, or -1 with an exception.
Py_ssize_t dh_call_rows(PyObject *function, const dh_argument *arguments, Py_ssize_t count, PyObject *results, Py_ssize_t row);

#endif
