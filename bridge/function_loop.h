#ifndef DEEPHAVEN_GO_FUNCTION_LOOP_H
#define DEEPHAVEN_GO_FUNCTION_LOOP_H

#include "values.h"

// What a null argument means for its row.
enum dh_null_rule {
	DH_PASS, // the function gets None
	DH_TRY, // the same, but the result is null if the function cannot work with None
	DH_SKIP, // the result is null, without a call
};

// A value for each row, or one for all: plain numbers if there are any, else the items of the list.
typedef struct {
	void *numbers;
	enum dh_form form;
	PyObject *list;
	Py_ssize_t keep; // all ones for a value per row, else zero
	enum dh_null_rule null_rule;
} dh_column;

// Calls the function for the rows from `row` on, until there are n results or some milliseconds have passed. Returns
// the next row, or -1 with an exception. At the first result that is no number of the form, all move to the list.
Py_ssize_t dh_call_rows(PyObject *function, const dh_column *arguments, Py_ssize_t count, dh_column *results, Py_ssize_t row, Py_ssize_t n);

#endif
