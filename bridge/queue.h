// The per-event paths of virtual queues. They are in C because each call of CPython from Go costs a crossing.
#ifndef DEEPHAVEN_GO_QUEUE_H
#define DEEPHAVEN_GO_QUEUE_H

#include "bridge.h"

// A key's first byte says what follows: UTF-8, a decimal integer, or an encoded value.
enum { DH_KEY_TEXT = 's', DH_KEY_INTEGER = 'i', DH_KEY_ENCODED = 'e' };

PyObject *dh_queue_copy_function(PyObject *copy_other);
PyObject *dh_queue_offer_function(PyObject *handle);
void dh_queue_work_for(PyObject *handle);
PyObject *dh_queue_name(const char *key, Py_ssize_t size);
PyObject *dh_queue_turn(PyObject *turn, const char *key, Py_ssize_t key_size, PyObject **events, Py_ssize_t count,
	int owned, const void *extra, Py_ssize_t extra_size);
PyObject *dh_queue_copy(PyObject *self, PyObject *const *arguments, Py_ssize_t count);
int dh_queue_key_kind(PyObject *name);

#endif
