// Loops between Python lists and chunks of values. All need the GIL, and set an exception when they fail.
#ifndef DEEPHAVEN_GO_VALUES_H
#define DEEPHAVEN_GO_VALUES_H

#include "bridge.h"

#include <float.h>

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

// sys.getsizeof of an object, and of the first few that only it refers to.
Py_ssize_t dh_owned_size(PyObject *object);

#define DH_BOX(type, null, make) \
	return ((const type *)values)[i] == (null) ? Py_NewRef(Py_None) : make(((const type *)values)[i])

static inline PyObject *dh_box_number(enum dh_form form, const void *values, Py_ssize_t i) {
	switch (form) {
	case DH_INT8: DH_BOX(int8_t, INT8_MIN, PyLong_FromLong);
	case DH_UINT16: DH_BOX(uint16_t, UINT16_MAX, PyLong_FromLong);
	case DH_INT16: DH_BOX(int16_t, INT16_MIN, PyLong_FromLong);
	case DH_INT32: DH_BOX(int32_t, INT32_MIN, PyLong_FromLong);
	case DH_INT64: DH_BOX(int64_t, INT64_MIN, PyLong_FromLongLong);
	case DH_FLOAT32: DH_BOX(float, -FLT_MAX, PyFloat_FromDouble);
	case DH_FLOAT64: DH_BOX(double, -DBL_MAX, PyFloat_FromDouble);
	default: DH_BOX(int8_t, INT8_MIN, PyBool_FromLong);
	}
}

#define DH_UNBOX(type, null, wide, convert, fits) { \
	wide value = item == Py_None ? (null) : convert(item); \
	((type *)values)[i] = (type)value; \
	return (value != -1 || !PyErr_Occurred()) && (fits); \
}

// Reports whether the item is a value of the form. If not, there may be an exception.
static inline int dh_unbox_number(enum dh_form form, PyObject *item, void *values, Py_ssize_t i) {
	switch (form) {
	case DH_INT8: DH_UNBOX(int8_t, INT8_MIN, long long, PyLong_AsLongLong, value == (int8_t)value)
	case DH_UINT16: DH_UNBOX(uint16_t, UINT16_MAX, long long, PyLong_AsLongLong, value == (uint16_t)value)
	case DH_INT16: DH_UNBOX(int16_t, INT16_MIN, long long, PyLong_AsLongLong, value == (int16_t)value)
	case DH_INT32: DH_UNBOX(int32_t, INT32_MIN, long long, PyLong_AsLongLong, value == (int32_t)value)
	case DH_INT64: DH_UNBOX(int64_t, INT64_MIN, long long, PyLong_AsLongLong, 1)
	case DH_FLOAT32: DH_UNBOX(float, -FLT_MAX, double, PyFloat_AsDouble, 1)
	case DH_FLOAT64: DH_UNBOX(double, -DBL_MAX, double, PyFloat_AsDouble, 1)
	default:
		((int8_t *)values)[i] = item == Py_None ? INT8_MIN : item == Py_True;
		return item == Py_None || PyBool_Check(item);
	}
}

#endif
