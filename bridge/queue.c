#include "queue.h"

#include <string.h>

#include "_cgo_export.h"

// The handle of the queue whose worker this thread is. Its handlers' puts belong to their transactions.
static __thread PyObject *works_for;

void dh_queue_work_for(PyObject *handle) { works_for = handle; }

int dh_queue_key_kind(PyObject *name) {
	return PyUnicode_CheckExact(name) ? DH_KEY_TEXT : PyLong_CheckExact(name) ? DH_KEY_INTEGER : DH_KEY_ENCODED;
}

// offer(key, event) puts an event if that is quick, and says whether it did. It keeps the GIL.
static PyObject *offer(PyObject *self, PyObject *const *arguments, Py_ssize_t count) {
	if (count != 2 || dh_forked || works_for == self) Py_RETURN_FALSE;
	const char *text = NULL;
	Py_ssize_t size = 0;
	long long number = 0;
	int kind = dh_queue_key_kind(arguments[0]), unusual = kind == DH_KEY_ENCODED;
	if (kind == DH_KEY_INTEGER) number = PyLong_AsLongLongAndOverflow(arguments[0], &unusual);
	if (kind == DH_KEY_TEXT && (text = PyUnicode_AsUTF8AndSize(arguments[0], &size)) == NULL) {
		PyErr_Clear();
		unusual = 1;
	}
	if (unusual || !dhQueueOffer(self, (char *)text, size, number, arguments[1])) Py_RETURN_FALSE;
	Py_INCREF(arguments[1]);
	Py_RETURN_TRUE;
}

static PyMethodDef offer_definition = {"offer", (PyCFunction)(void (*)(void))offer, METH_FASTCALL, NULL};
static PyMethodDef copy_definition = {"copy", (PyCFunction)(void (*)(void))dh_queue_copy, METH_FASTCALL, NULL};

PyObject *dh_queue_offer_function(PyObject *handle) { return PyCFunction_NewEx(&offer_definition, handle, NULL); }

PyObject *dh_queue_copy_function(PyObject *copy_other) { return PyCFunction_NewEx(&copy_definition, copy_other, NULL); }

PyObject *dh_queue_name(const char *key, Py_ssize_t size) {
	if (size > 0 && key[0] == DH_KEY_TEXT) return PyUnicode_FromStringAndSize(key + 1, size - 1);
	char digits[24] = {0};
	if (size > 0 && key[0] == DH_KEY_INTEGER && size < (Py_ssize_t)sizeof digits) {
		return PyLong_FromString(memcpy(digits, key + 1, size - 1), NULL, 10);
	}
	return PyBytes_FromStringAndSize(key + 1, size - 1);
}

static PyObject *call_turn(PyObject *turn, PyObject *name, PyObject *list, PyObject *bytes, PyObject **events,
	Py_ssize_t count, int owned) {
	PyObject *result = NULL;
	if (name != NULL && list != NULL && bytes != NULL) {
		for (Py_ssize_t i = 0; i < count; i++) PyList_SetItem(list, i, Py_NewRef(events[i]));
		result = PyObject_CallFunctionObjArgs(turn, name, list, bytes, NULL);
	}
	if (result == Py_None && owned) {
		for (Py_ssize_t i = 0; i < count; i++) Py_DECREF(events[i]);
	}
	Py_XDECREF(name);
	Py_XDECREF(list);
	Py_XDECREF(bytes);
	return result;
}

// dh_queue_turn calls turn(name, events, extra). If that returns None, so does this, as a borrowed reference, and the
// references to the events end if they are owned.
PyObject *dh_queue_turn(PyObject *turn, const char *key, Py_ssize_t key_size, PyObject **events, Py_ssize_t count,
	int owned, const void *extra, Py_ssize_t extra_size) {
	PyObject *name = dh_queue_name(key, key_size), *list = PyList_New(count), *result;
	PyObject *bytes = PyBytes_FromStringAndSize(extra, extra_size);
	PARKED_AT_EXIT(result = call_turn(turn, name, list, bytes, events, count, owned));
	if (result == Py_None) Py_DECREF(result);
	return result;
}
