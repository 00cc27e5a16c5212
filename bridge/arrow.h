// The Arrow C stream interface, as capsules.
#ifndef DEEPHAVEN_GO_ARROW_H
#define DEEPHAVEN_GO_ARROW_H

#include "bridge.h"

// Returns a capsule that owns a zeroed ArrowArrayStream.
PyObject *dh_new_stream(void);
// Borrows the ArrowArrayStream of a capsule. Returns NULL, with an exception, for any other object.
void *dh_stream_of(PyObject *capsule);
int dh_stream_is_released(void *stream);
// Makes a stream that Go has filled, and all that it yields, harmless in a forked child.
void dh_guard_stream(void *stream);

#endif
