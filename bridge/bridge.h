// Glue between Go and CPython's limited API. Every cgo file of the bridge includes this first.
#ifndef DEEPHAVEN_GO_BRIDGE_H
#define DEEPHAVEN_GO_BRIDGE_H

#define PY_SSIZE_T_CLEAN
#define Py_LIMITED_API 0x030B0000
#include <Python.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

// Set in a forked child, where Go has no threads: C code must not call into Go then.
extern int dh_forked;

// Why a thread counts as holding the update graph's lock: the script took it, or the engine did and called Python.
enum { DH_LOCKED_BY_SCRIPT = 1, DH_LOCKED_BY_CALLER = 2 };

// What dh_take_gil replaced, for dh_give_gil to restore.
typedef struct {
	PyGILState_STATE state;
	int was_locked;
} dh_gil;

// Wraps a statement that may wait for the GIL; see dh_park.
#define PARKED_AT_EXIT(statement) \
	pthread_cleanup_push(dh_park, NULL); \
	statement; \
	pthread_cleanup_pop(0)

void dh_park(void *unused);
dh_gil dh_take_gil(int graph_locked);
void dh_give_gil(dh_gil gil);
void dh_restore_thread(PyThreadState *state);
void dh_set_graph_locked(int locked);

int dh_add_entry(PyObject *module, const char *name, long index);
PyObject *dh_call(PyObject *callable, PyObject *arguments);
PyObject *dh_none(void);
PyObject *dh_take_exception(void);
void dh_raise(PyObject *exception);

int dh_prepare_handles(void);
PyObject *dh_new_handle(void);
// dh_swap_mirror takes over one reference and hands over the other. Either may be NULL.
PyObject *dh_swap_mirror(PyObject *handle, PyObject *mirror);
// dh_refill appends the items of what a weak reference refers to, and says whether that still exists.
int dh_refill(PyObject *list, PyObject *watcher);
// dh_watch_collections makes Python's collector call dhBeginLoan and dhEndLoan from now on.
void dh_watch_collections(void);

#endif
