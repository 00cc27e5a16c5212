// The Arrow C stream interface, as capsules.
#ifndef DEEPHAVEN_GO_ARROW_H
#define DEEPHAVEN_GO_ARROW_H

#include "bridge.h"

// These three layouts are fixed by Arrow's C data interface.
struct ArrowSchema {
	const char *format, *name, *metadata;
	int64_t flags, n_children;
	struct ArrowSchema **children, *dictionary;
	void (*release)(struct ArrowSchema *);
	void *private_data;
};

struct ArrowArray {
	int64_t length, null_count, offset, n_buffers, n_children;
	const void **buffers;
	struct ArrowArray **children, *dictionary;
	void (*release)(struct ArrowArray *);
	void *private_data;
};

struct ArrowArrayStream {
	int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *);
	int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *);
	const char *(*get_last_error)(struct ArrowArrayStream *);
	void (*release)(struct ArrowArrayStream *);
	void *private_data;
};

// Returns a capsule that owns a zeroed ArrowArrayStream.
PyObject *dh_new_stream(void);
// Borrows the ArrowArrayStream of a capsule. Returns NULL, with an exception, for any other object.
void *dh_stream_of(PyObject *capsule);
int dh_stream_is_released(void *stream);
// Makes a stream that Go has filled, and all that it yields, harmless in a forked child.
void dh_guard_stream(void *stream);
// Makes a foreign stream safe for Go to read. Returns 0 if memory ran out.
int dh_mend_stream(void *stream);

#endif
