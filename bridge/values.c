#include "values.h"

#include <float.h>

#define BOX(type, null, make) \
	for (; i < n; i++) { \
		type value = ((const type *)values)[i]; \
		PyObject *item = value == (null) ? Py_NewRef(Py_None) : make(value); \
		if (item == NULL) break; \
		PyList_SetItem(list, i, item); \
	} \
	break

PyObject *dh_box_numbers(enum dh_form form, const void *values, Py_ssize_t n) {
	PyObject *list = PyList_New(n);
	if (list == NULL) return NULL;
	Py_ssize_t i = 0;
	switch (form) {
	case DH_INT8: BOX(int8_t, INT8_MIN, PyLong_FromLong);
	case DH_UINT16: BOX(uint16_t, UINT16_MAX, PyLong_FromLong);
	case DH_INT16: BOX(int16_t, INT16_MIN, PyLong_FromLong);
	case DH_INT32: BOX(int32_t, INT32_MIN, PyLong_FromLong);
	case DH_INT64: BOX(int64_t, INT64_MIN, PyLong_FromLongLong);
	case DH_FLOAT32: BOX(float, -FLT_MAX, PyFloat_FromDouble);
	case DH_FLOAT64: BOX(double, -DBL_MAX, PyFloat_FromDouble);
	case DH_BOOL: BOX(int8_t, INT8_MIN, PyBool_FromLong);
	}
	if (i < n) Py_CLEAR(list);
	return list;
}

static PyObject *box_string(PyObject *cache, int32_t code, const int64_t *offsets, const char *bytes) {
	if (code < 0) return Py_NewRef(Py_None);
	PyObject *text = cache == NULL ? Py_None : PyList_GetItem(cache, code);
	if (text != Py_None) return Py_XNewRef(text);
	text = PyUnicode_DecodeUTF8(bytes + offsets[code], offsets[code + 1] - offsets[code], "replace");
	if (text != NULL && cache != NULL) PyList_SetItem(cache, code, Py_NewRef(text));
	return text;
}

PyObject *dh_box_strings(PyObject *cache, const int32_t *codes, Py_ssize_t n, const int64_t *offsets, const char *bytes) {
	PyObject *list = PyList_New(n);
	for (Py_ssize_t i = 0; i < n && list != NULL; i++) {
		PyObject *text = box_string(cache, codes[i], offsets, bytes);
		if (text == NULL) Py_CLEAR(list);
		else PyList_SetItem(list, i, text);
	}
	return list;
}

static int classify_int(PyObject *item) {
	const long long exact_in_double = 1LL << 53;
	int overflow;
	long long value = PyLong_AsLongLongAndOverflow(item, &overflow);
	if (overflow) return DH_HAS_OTHER;
	return value > exact_in_double || value < -exact_in_double ? DH_HAS_INT | DH_HAS_WIDE_INT : DH_HAS_INT;
}

int dh_classify(PyObject *list) {
	int found = 0;
	for (Py_ssize_t i = 0, n = PyList_Size(list); i < n; i++) {
		PyObject *item = PyList_GetItem(list, i);
		if (PyFloat_CheckExact(item)) found |= DH_HAS_FLOAT;
		else if (PyLong_CheckExact(item)) found |= classify_int(item);
		else if (PyUnicode_CheckExact(item)) found |= DH_HAS_STR;
		else if (PyBool_Check(item)) found |= DH_HAS_BOOL;
		else if (item != Py_None) return found | DH_HAS_OTHER;
	}
	return found;
}

static int unbox_integer(PyObject *item, long long lowest, long long highest, long long *value) {
	*value = PyLong_AsLongLong(item);
	if (*value == -1 && PyErr_Occurred()) return 0;
	if (lowest <= *value && *value <= highest) return 1;
	PyErr_SetString(PyExc_OverflowError, "out of range");
	return 0;
}

static int unbox_floating(PyObject *item, double *value) {
	*value = PyFloat_AsDouble(item);
	return *value != -1 || !PyErr_Occurred();
}

static int unbox_bool(PyObject *item, long long *value) {
	*value = item == Py_True;
	if (PyBool_Check(item)) return 1;
	PyErr_SetString(PyExc_TypeError, "not a bool");
	return 0;
}

#define UNBOX(type, null, wide, unboxed) \
	for (; i < n; i++) { \
		PyObject *item = PyList_GetItem(list, i); \
		wide value = (null); \
		if (item != Py_None && !(unboxed)) break; \
		((type *)values)[i] = (type)value; \
	} \
	break

Py_ssize_t dh_unbox_numbers(enum dh_form form, PyObject *list, Py_ssize_t i, void *values) {
	Py_ssize_t n = PyList_Size(list);
	switch (form) {
	case DH_INT8: UNBOX(int8_t, INT8_MIN, long long, unbox_integer(item, INT8_MIN, INT8_MAX, &value));
	case DH_UINT16: UNBOX(uint16_t, UINT16_MAX, long long, unbox_integer(item, 0, UINT16_MAX, &value));
	case DH_INT16: UNBOX(int16_t, INT16_MIN, long long, unbox_integer(item, INT16_MIN, INT16_MAX, &value));
	case DH_INT32: UNBOX(int32_t, INT32_MIN, long long, unbox_integer(item, INT32_MIN, INT32_MAX, &value));
	case DH_INT64: UNBOX(int64_t, INT64_MIN, long long, unbox_integer(item, INT64_MIN, INT64_MAX, &value));
	case DH_FLOAT32: UNBOX(float, -FLT_MAX, double, unbox_floating(item, &value));
	case DH_FLOAT64: UNBOX(double, -DBL_MAX, double, unbox_floating(item, &value));
	case DH_BOOL: UNBOX(int8_t, INT8_MIN, long long, unbox_bool(item, &value));
	}
	return i;
}

Py_ssize_t dh_unbox_strings(PyObject *list, dh_span *spans) {
	Py_ssize_t i = 0;
	for (Py_ssize_t n = PyList_Size(list); i < n; i++) {
		PyObject *item = PyList_GetItem(list, i);
		spans[i].size = -1;
		if (item != Py_None && !(spans[i].start = PyUnicode_AsUTF8AndSize(item, &spans[i].size))) break;
	}
	return i;
}
