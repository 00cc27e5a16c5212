#include "values.h"

PyObject *dh_box_numbers(enum dh_form form, const void *values, Py_ssize_t n) {
	PyObject *list = PyList_New(n);
	for (Py_ssize_t i = 0; i < n && list != NULL; i++) {
		PyObject *item = dh_box_number(form, values, i);
		if (item == NULL) Py_CLEAR(list);
		else PyList_SetItem(list, i, item);
	}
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

Py_ssize_t dh_unbox_numbers(enum dh_form form, PyObject *list, Py_ssize_t i, void *values) {
	for (Py_ssize_t n = PyList_Size(list); i < n && dh_unbox_number(form, PyList_GetItem(list, i), values, i);) i++;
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

static Py_ssize_t shallow_size(PyObject *object) {
	PyObject *size = PyObject_CallFunctionObjArgs(PySys_GetObject("getsizeof"), object, NULL);
	Py_ssize_t bytes = size == NULL ? 0 : PyLong_AsSsize_t(size);
	Py_XDECREF(size);
	PyErr_Clear();
	return bytes;
}

// A larger object is taken to report its own contents.
enum { MOST_PARTS = 32, MOST_VISITS = 128, LARGEST_SHELL = 4096 };

typedef struct {
	PyObject *found[MOST_PARTS];
	int count, visits;
} parts;

static int add_part(PyObject *object, void *argument) {
	parts *all = argument;
	if (all->count == MOST_PARTS || ++all->visits > MOST_VISITS) return 1;
	if (Py_REFCNT(object) == 1) all->found[all->count++] = Py_NewRef(object);
	return 0;
}

Py_ssize_t dh_owned_size(PyObject *object) {
	parts all = {{Py_NewRef(object)}, 1, 0};
	Py_ssize_t total = 0;
	for (int i = 0; i < all.count; i++) {
		PyObject *part = all.found[i];
		Py_ssize_t bytes = shallow_size(part);
		total += bytes;
		if (bytes <= LARGEST_SHELL && PyType_IS_GC(Py_TYPE(part)) && !PyType_Check(part)) {
			traverseproc traverse = (traverseproc)PyType_GetSlot(Py_TYPE(part), Py_tp_traverse);
			if (traverse != NULL) traverse(part, add_part, &all);
		}
		Py_DECREF(part);
	}
	return total;
}
