#include "arrow.h"

#include <errno.h>

static const char stream_name[] = "arrow_array_stream";

// Go's callbacks, which are the same for every export.
static struct ArrowArrayStream go_stream;
static void (*_Atomic go_release_array)(struct ArrowArray *);

static void release_array(struct ArrowArray *array) {
	if (!dh_forked) go_release_array(array);
	array->release = NULL;
}

static void guard_array(struct ArrowArray *array) {
	if (array == NULL || array->release == NULL) return;
	go_release_array = array->release;
	array->release = release_array;
	for (int64_t i = 0; i < array->n_children; i++) guard_array(array->children[i]);
	guard_array(array->dictionary);
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *schema) {
	return dh_forked ? EINVAL : go_stream.get_schema(stream, schema);
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *array) {
	int status = dh_forked ? EINVAL : go_stream.get_next(stream, array);
	if (status == 0) guard_array(array);
	return status;
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
	return dh_forked ? "a deephaven_go stream cannot be read in a forked process" : go_stream.get_last_error(stream);
}

static void release_stream(struct ArrowArrayStream *stream) {
	if (!dh_forked) go_stream.release(stream);
	stream->release = NULL;
}

void dh_guard_stream(void *filled) {
	struct ArrowArrayStream *stream = filled;
	if (go_stream.release == NULL) go_stream = *stream; // under the GIL
	*stream = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream, stream->private_data};
}

static void free_stream(PyObject *capsule) {
	struct ArrowArrayStream *stream = PyCapsule_GetPointer(capsule, stream_name);
	if (stream->release != NULL) stream->release(stream);
	free(stream);
}

PyObject *dh_new_stream(void) {
	struct ArrowArrayStream *stream = calloc(1, sizeof *stream);
	if (stream == NULL) return PyErr_NoMemory();
	PyObject *capsule = PyCapsule_New(stream, stream_name, free_stream);
	if (capsule == NULL) free(stream);
	return capsule;
}

void *dh_stream_of(PyObject *capsule) { return PyCapsule_GetPointer(capsule, stream_name); }

int dh_stream_is_released(void *stream) { return ((struct ArrowArrayStream *)stream)->release == NULL; }
