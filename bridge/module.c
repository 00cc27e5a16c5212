#include "bridge.h"

#include <pthread.h>
#include <unistd.h>

#include "_cgo_export.h"

int dh_forked;
static PyObject *error_type;
// The DH_LOCKED flags of this thread.
static __thread int graph_locked;

static void mark_forked(void) { dh_forked = 1; }

// CPython ends a thread that takes the GIL during shutdown by unwinding its stack, which Go's frames do not survive.
void dh_park(void *unused) {
	for (;;) pause();
}

void dh_restore_thread(PyThreadState *state) { PARKED_AT_EXIT(PyEval_RestoreThread(state)); }

static PyGILState_STATE ensure_gil(void) {
	int first_time = PyGILState_GetThisThreadState() == NULL;
	PyGILState_STATE state = PyGILState_Ensure();
	// A second count, never released, keeps the thread's state and so its threading.local values.
	if (first_time) PyGILState_Ensure();
	return state;
}

dh_gil dh_take_gil(int locked) {
	dh_gil gil = {.was_locked = graph_locked};
	PARKED_AT_EXIT(gil.state = ensure_gil());
	graph_locked |= locked;
	return gil;
}

void dh_give_gil(dh_gil gil) {
	graph_locked = gil.was_locked;
	PyGILState_Release(gil.state);
}

void dh_set_graph_locked(int locked) { graph_locked = locked; }

PyObject *dh_call(PyObject *callable, PyObject *arguments) {
	PyObject *result;
	PARKED_AT_EXIT(result = PyObject_CallObject(callable, arguments));
	return result;
}

PyObject *dh_none(void) { return Py_None; }

PyObject *dh_take_exception(void) {
	PyObject *type, *value, *traceback;
	PyErr_Fetch(&type, &value, &traceback);
	if (type == NULL) return NULL;
	PyErr_NormalizeException(&type, &value, &traceback);
	if (traceback != NULL) PyException_SetTraceback(value, traceback);
	Py_DECREF(type);
	Py_XDECREF(traceback);
	return value;
}

void dh_raise(PyObject *exception) { PyErr_SetObject((PyObject *)Py_TYPE(exception), exception); }

static PyObject *call_entry(PyObject *index, PyObject *const *arguments, Py_ssize_t count) {
	if (dh_forked) {
		PyErr_SetString(error_type, "deephaven_go cannot be used in a forked process; start processes with "
			"multiprocessing.get_context(\"spawn\") instead");
		return NULL;
	}
	return dhCallEntry(PyLong_AsLong(index), (PyObject **)arguments, count, graph_locked, PyThread_get_thread_ident());
}

int dh_add_entry(PyObject *module, const char *name, long index) {
	// A function points at its definition for as long as the process lives.
	PyMethodDef *definition = malloc(sizeof *definition);
	if (definition == NULL) return PyErr_NoMemory(), -1;
	*definition = (PyMethodDef){name, (PyCFunction)(void (*)(void))call_entry, METH_FASTCALL, NULL};
	PyObject *self = PyLong_FromLong(index);
	PyObject *function = self == NULL ? NULL : PyCFunction_NewEx(definition, self, NULL);
	int status = PyModule_AddObjectRef(module, name, function);
	Py_XDECREF(self);
	Py_XDECREF(function);
	return status;
}

static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "deephaven_go._core", "The table engine.", -1};

PyMODINIT_FUNC PyInit__core(void) {
	PyObject *errors = PyImport_ImportModule("deephaven_go.dherror");
	if (errors == NULL) return NULL;
	error_type = PyObject_GetAttrString(errors, "DHError");
	Py_DECREF(errors);
	if (error_type == NULL || dh_prepare_handles() < 0) return NULL;
	pthread_atfork(NULL, NULL, mark_forked);
	PyObject *module = PyModule_Create(&definition);
	if (module != NULL && dhAddEntries(module) < 0) Py_CLEAR(module);
	return module;
}
