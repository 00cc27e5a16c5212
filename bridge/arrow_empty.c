// An array without rows should still have one offset, and Go reads it. Java, and pyarrow after it, give a buffer
// without bytes instead. So Go reads a copy of each batch's description, in which such arrays have the offset 0.
#include "arrow.h"

#include <errno.h>

static const int64_t no_offsets[1];

// The copies borrow their buffers from the original batch, which the outermost one owns.
static void release_copy(struct ArrowArray *copy) {
	struct ArrowArray *original = copy->private_data;
	if (original != NULL) original->release(original);
	free(original);
	copy->release = NULL;
}

static size_t bytes_below(const struct ArrowArray *array) {
	size_t size = (array->n_buffers + array->n_children) * sizeof(void *);
	for (int64_t i = 0; i < array->n_children; i++) size += sizeof *array + bytes_below(array->children[i]);
	return array->dictionary == NULL ? size : size + sizeof *array + bytes_below(array->dictionary);
}

static void *take(char **room, size_t size) { return (*room += size) - size; }

static struct ArrowArray *copy_into(struct ArrowArray *copy, const struct ArrowArray *array, char **room) {
	*copy = *array;
	copy->release = release_copy;
	copy->private_data = NULL;
	copy->buffers = take(room, array->n_buffers * sizeof(void *));
	copy->children = take(room, array->n_children * sizeof(void *));
	if (array->length == 0) copy->offset = 0;
	for (int64_t i = 0; i < array->n_buffers; i++) copy->buffers[i] = i == 1 && array->length == 0 ? no_offsets : array->buffers[i];
	for (int64_t i = 0; i < array->n_children; i++) copy->children[i] = copy_into(take(room, sizeof *copy), array->children[i], room);
	if (array->dictionary != NULL) copy->dictionary = copy_into(take(room, sizeof *copy), array->dictionary, room);
	return copy;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
	struct ArrowArrayStream *inner = stream->private_data;
	int status = inner->get_next(inner, out);
	if (status != 0 || out->release == NULL) return status;
	struct ArrowArray *original = malloc(sizeof *out + bytes_below(out));
	if (original == NULL) {
		out->release(out);
		return ENOMEM;
	}
	*original = *out;
	char *room = (char *)(original + 1);
	copy_into(out, original, &room)->private_data = original;
	return 0;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
	struct ArrowArrayStream *inner = stream->private_data;
	return inner->get_schema(inner, out);
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
	struct ArrowArrayStream *inner = stream->private_data;
	return inner->get_last_error(inner);
}

static void release_stream(struct ArrowArrayStream *stream) {
	struct ArrowArrayStream *inner = stream->private_data;
	inner->release(inner);
	free(inner);
	stream->release = NULL;
}

int dh_mend_stream(void *foreign) {
	struct ArrowArrayStream *stream = foreign, *inner = malloc(sizeof *inner);
	if (inner == NULL) return 0;
	*inner = *stream;
	*stream = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream, inner};
	return 1;
}
