// copy.deepcopy for a queue's states, which are copied for each event: built-in containers take no Python call.
#include "queue.h"

typedef struct {
	PyObject *other; // copies what is not built in, given the memo
	PyObject *memo;  // deepcopy's, made when first needed
	PyObject *root, *root_copy;
} copier;

static PyObject *copy(copier *c, PyObject *value, int shared);

static int is_atom(PyObject *o) {
	return PyLong_CheckExact(o) || PyFloat_CheckExact(o) || PyUnicode_CheckExact(o) || o == Py_None || PyBool_Check(o) ||
		PyBytes_CheckExact(o);
}

static PyObject *memo(copier *c) {
	if (c->memo != NULL) return c->memo;
	if (c->root_copy == NULL) return c->memo = PyDict_New();
	return c->memo = Py_BuildValue("{NO}", PyLong_FromVoidPtr(c->root), c->root_copy);
}

// copy_item is for an item of a container whose shallow copy holds it too: more than two references mean that it may
// be reached again.
static PyObject *copy_item(copier *c, PyObject *item) { return copy(c, item, Py_REFCNT(item) > 2); }

static int deepen_dict(copier *c, PyObject *dict) {
	PyObject *key, *item;
	for (Py_ssize_t at = 0; PyDict_Next(dict, &at, &key, &item);) {
		if (is_atom(item)) continue;
		PyObject *copied = copy_item(c, item);
		int status = copied == NULL ? -1 : PyDict_SetItem(dict, key, copied);
		Py_XDECREF(copied);
		if (status < 0) return -1;
	}
	return 0;
}

static int deepen_list(copier *c, PyObject *list) {
	for (Py_ssize_t i = 0, size = PyList_Size(list); i < size; i++) {
		PyObject *item = PyList_GetItem(list, i);
		if (item == NULL) return -1;
		if (is_atom(item)) continue;
		PyObject *copied = copy_item(c, item);
		if (copied == NULL || PyList_SetItem(list, i, copied) < 0) return -1;
	}
	return 0;
}

static int is_flat_tuple(PyObject *o) {
	if (!PyTuple_CheckExact(o)) return 0;
	for (Py_ssize_t i = PyTuple_Size(o) - 1; i >= 0; i--) {
		if (!is_atom(PyTuple_GetItem(o, i))) return 0;
	}
	return 1;
}

// copy_container notes the copy in the memo under id, if there is one, before it goes deeper.
static PyObject *copy_container(copier *c, PyObject *value, PyObject *id) {
	int is_dict = PyDict_CheckExact(value), is_list = PyList_CheckExact(value);
	PyObject *copied = is_dict ? PyDict_Copy(value) : is_list ? PySequence_List(value) : PySet_New(value);
	if (copied == NULL) return NULL;
	if (value == c->root) c->root_copy = copied;
	if ((id != NULL && PyDict_SetItem(c->memo, id, copied) < 0) || Py_EnterRecursiveCall(" while copying a state")) {
		Py_DECREF(copied);
		return NULL;
	}
	int status = is_dict ? deepen_dict(c, copied) : is_list ? deepen_list(c, copied) : 0;
	Py_LeaveRecursiveCall();
	if (status < 0) Py_CLEAR(copied);
	return copied;
}

static PyObject *copy(copier *c, PyObject *value, int shared) {
	if (!PyDict_CheckExact(value) && !PyList_CheckExact(value) && !PySet_CheckExact(value)) {
		if (is_flat_tuple(value)) return Py_NewRef(value);
		return memo(c) == NULL ? NULL : PyObject_CallFunctionObjArgs(c->other, value, c->memo, NULL);
	}
	if (!shared) return copy_container(c, value, NULL);
	PyObject *id = memo(c) == NULL ? NULL : PyLong_FromVoidPtr(value);
	if (id == NULL) return NULL;
	PyObject *known = PyDict_GetItem(c->memo, id);
	PyObject *copied = known != NULL ? Py_NewRef(known) : copy_container(c, value, id);
	Py_DECREF(id);
	return copied;
}

PyObject *dh_queue_copy(PyObject *copy_other, PyObject *const *arguments, Py_ssize_t count) {
	if (count != 1) return PyErr_Format(PyExc_TypeError, "copy takes one argument");
	copier c = {.other = copy_other, .root = arguments[0]};
	PyObject *copied = copy(&c, arguments[0], 0);
	Py_XDECREF(c.memo);
	return copied;
}
