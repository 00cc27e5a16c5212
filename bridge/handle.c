#include "bridge.h"

#include <string.h>

#include "_cgo_export.h"

typedef struct {
	PyObject_HEAD
	PyObject *mirror; // during a loan, what the handle keeps alive through the engine
} handle;

static PyTypeObject *handle_type;

static int traverse(PyObject *self, visitproc visit, void *arg) {
	Py_VISIT(((handle *)self)->mirror);
	return 0;
}

PyObject *dh_swap_mirror(PyObject *self, PyObject *mirror) {
	PyObject *before = ((handle *)self)->mirror;
	((handle *)self)->mirror = mirror;
	return before;
}

static void free_handle(PyObject *self) {
	PyObject_GC_UnTrack(self);
	PyObject *mirror = dh_swap_mirror(self, NULL);
	if (!dh_forked) {
		PyObject *type, *value, *traceback;
		PyErr_Fetch(&type, &value, &traceback);
		dhFreeHandle(self);
		PyErr_Restore(type, value, traceback);
	}
	Py_XDECREF(mirror);
	PyObject_GC_Del(self);
	Py_DECREF(handle_type);
}

PyObject *dh_new_handle(void) { return PyType_GenericAlloc(handle_type, 0); }

int dh_refill(PyObject *list, PyObject *watcher) {
	PyObject *items = PyObject_CallNoArgs(watcher);
	int refilled = items != Py_None && PyList_SetSlice(list, 0, 0, items) == 0;
	Py_DECREF(items);
	return refilled;
}

// on_collection is in C, since a KeyboardInterrupt that a Python callback met would be lost.
static PyObject *on_collection(PyObject *unused, PyObject *arguments) {
	const char *phase;
	PyObject *details;
	if (!PyArg_ParseTuple(arguments, "sO!", &phase, &PyDict_Type, &details)) return NULL;
	PyObject *number = PyDict_GetItemString(details, "generation");
	long generation = number == NULL ? 0 : PyLong_AsLong(number);
	if (generation == 0 || dh_forked) Py_RETURN_NONE;
	if (strcmp(phase, "start") == 0) dhBeginLoan(generation == 2);
	else dhEndLoan();
	Py_RETURN_NONE;
}

static PyObject *collection_callbacks, *watcher;

void dh_watch_collections(void) {
	if (watcher != NULL && PyList_Append(collection_callbacks, watcher) == 0) Py_CLEAR(watcher);
	PyErr_Clear(); // the next call tries again
}

int dh_prepare_handles(void) {
	static PyType_Slot slots[] = {{Py_tp_dealloc, free_handle}, {Py_tp_traverse, traverse}, {0}};
	static PyType_Spec spec = {
		"deephaven_go._core.Handle", sizeof(handle), 0, Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots,
	};
	static PyMethodDef definition = {"lend_table_functions", on_collection, METH_VARARGS};
	PyObject *gc = PyImport_ImportModule("gc");
	int done = gc != NULL && (collection_callbacks = PyObject_GetAttrString(gc, "callbacks")) != NULL &&
		(watcher = PyCFunction_NewEx(&definition, NULL, NULL)) != NULL &&
		(handle_type = (PyTypeObject *)PyType_FromSpec(&spec)) != NULL;
	Py_XDECREF(gc);
	return done ? 0 : -1;
}
