/*
 * The side of a batch call that runs beside the function. It exports the arguments, calls, checks the result, copies it
 * to memory that Java can read, and releases it. An isolated function thus costs one trip to its process for a batch.
 * BatchFrame.java writes and reads these structures.
 */
#include "../../../include/tenon_spark.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

enum outcome { NO_NULLS, SOME_NULLS, NEEDS_ROOM, FAILED };

enum { TEXT = 16, FRAME_SIZE = 512, COLUMN_SIZE = 256 };

struct column {
    char format[TEXT], name[TEXT];
    int64_t null_count, buffer_count;
    const void *buffers[3];
    /* Java does not look at the rest. */
    struct ArrowArray array;
    struct ArrowSchema schema;
} __attribute__((aligned(64)));

struct frame {
    tenon_batch_function *function;
    int64_t rows, column_count;
    char format[TEXT]; /* of the result */
    int64_t bits;      /* of a value of the result, or 0 if it has offsets */
    char *out;         /* gets the validity, the values or offsets, and the bytes; or a message */
    int64_t capacity;
    int64_t size; /* of what `out` has got, or would need */
    int64_t lent; /* how many of the structures for the arguments are not released yet */
    /* Java does not look at the rest. */
    const void *no_validity;
    struct ArrowArray arguments, result;
    struct ArrowSchema arguments_schema, result_schema;
    /* These are followed by room for two pointers to each. */
    struct column columns[] __attribute__((aligned(FRAME_SIZE)));
};

_Static_assert(sizeof(struct frame) == FRAME_SIZE && offsetof(struct frame, lent) == 72, "as in BatchFrame.java");
_Static_assert(sizeof(struct column) == COLUMN_SIZE && offsetof(struct column, buffers) == 48, "as in BatchFrame.java");

/* A function that has moved an argument may release it later, on any thread. */
static void give_back(struct frame *frame) { __atomic_fetch_sub(&frame->lent, 1, __ATOMIC_RELEASE); }

static void release_array(struct ArrowArray *array) {
    for (int64_t i = 0; i < array->n_children; i++)
        if (array->children[i]->release) array->children[i]->release(array->children[i]);
    array->release = NULL;
    give_back(array->private_data);
}

static void release_schema(struct ArrowSchema *schema) {
    for (int64_t i = 0; i < schema->n_children; i++)
        if (schema->children[i]->release) schema->children[i]->release(schema->children[i]);
    schema->release = NULL;
    give_back(schema->private_data);
}

static void export_arguments(struct frame *frame) {
    int64_t count = frame->column_count;
    struct ArrowArray **arrays = (struct ArrowArray **)&frame->columns[count];
    struct ArrowSchema **schemas = (struct ArrowSchema **)&arrays[count];
    for (int64_t i = 0; i < count; i++) {
        struct column *column = &frame->columns[i];
        column->array = (struct ArrowArray){.length = frame->rows, .null_count = column->null_count,
                                            .n_buffers = column->buffer_count, .buffers = column->buffers,
                                            .release = release_array, .private_data = frame};
        column->schema = (struct ArrowSchema){.format = column->format, .name = column->name, .flags = ARROW_FLAG_NULLABLE,
                                              .release = release_schema, .private_data = frame};
        arrays[i] = &column->array;
        schemas[i] = &column->schema;
    }
    frame->no_validity = NULL;
    frame->arguments = (struct ArrowArray){.length = frame->rows, .n_buffers = 1, .buffers = &frame->no_validity,
                                           .n_children = count, .children = arrays,
                                           .release = release_array, .private_data = frame};
    frame->arguments_schema = (struct ArrowSchema){.format = "+s", .name = "", .n_children = count, .children = schemas,
                                                   .release = release_schema, .private_data = frame};
    frame->lent = 2 * (count + 1);
}

/* A release that throws must not be tried again. */
#define RELEASE(structure)                     \
    do {                                       \
        __auto_type moved = structure;         \
        structure.release = NULL;              \
        if (moved.release) moved.release(&moved); \
    } while (0)

/* Ends a call, also one that has thrown. The result goes first, since it may be made of the arguments' buffers. */
int tenon_spark_finish(struct frame *frame) {
    RELEASE(frame->result);
    RELEASE(frame->result_schema);
    RELEASE(frame->arguments);
    RELEASE(frame->arguments_schema);
    return 0;
}

__attribute__((format(printf, 2, 3))) static enum outcome fail(struct frame *frame, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(frame->out, frame->capacity, format, values);
    va_end(values);
    frame->size = strlen(frame->out);
    tenon_spark_finish(frame);
    return FAILED;
}

/* An instant is the same in every time zone. */
static bool is_same_type(const char *format, const char *wanted) {
    bool has_zone = strncmp(wanted, "tsu:", 4) == 0 && wanted[4];
    return has_zone ? strncmp(format, wanted, 4) == 0 && format[4] : strcmp(format, wanted) == 0;
}

static void copy_bits(char *to, const uint8_t *from, int64_t first, int64_t count) {
    if (first % 8 == 0) {
        memcpy(to, from + first / 8, (count + 7) / 8);
        return;
    }
    memset(to, 0, (count + 7) / 8);
    for (int64_t i = 0; i < count; i++) to[i / 8] |= (from[(first + i) / 8] >> (first + i) % 8 & 1) << i % 8;
}

/* Copies a result that has been checked. If it needs more room, it stays for another try. */
int tenon_spark_collect(struct frame *frame) {
    const struct ArrowArray *result = &frame->result;
    int64_t rows = frame->rows, first = result->offset, bitmap = (rows + 7) / 8;
    int64_t values = frame->bits ? (rows * frame->bits + 7) / 8 : (rows + 1) * 4, start = 0, bytes = 0;
    if (!frame->bits) {
        const int32_t *offsets = result->buffers[1];
        start = offsets[first];
        bytes = offsets[first + rows] - start;
        if (start < 0 || bytes < 0) return fail(frame, "its result has offsets that are negative or go backwards");
        if (bytes && !result->buffers[2]) return fail(frame, "its result has no buffer of bytes");
    }
    frame->size = bitmap + values + bytes;
    if (frame->size > frame->capacity) return NEEDS_ROOM;

    bool has_nulls = result->null_count != 0 && result->buffers[0];
    if (has_nulls) copy_bits(frame->out, result->buffers[0], first, rows);
    if (frame->bits == 1)
        copy_bits(frame->out + bitmap, result->buffers[1], first, rows);
    else
        memcpy(frame->out + bitmap, (const char *)result->buffers[1] + first * (frame->bits ? frame->bits / 8 : 4), values);
    if (bytes) memcpy(frame->out + bitmap + values, (const char *)result->buffers[2] + start, bytes);
    tenon_spark_finish(frame);
    return has_nulls ? SOME_NULLS : NO_NULLS;
}

int tenon_spark_call(struct frame *frame) {
    struct ArrowArray *result = &frame->result;
    struct ArrowSchema *schema = &frame->result_schema;
    *result = (struct ArrowArray){0};
    *schema = (struct ArrowSchema){0};
    export_arguments(frame);

    const char *message = frame->function(&frame->arguments, &frame->arguments_schema, result, schema);
    if (message) return fail(frame, "%s", message);
    if (!result->release) return fail(frame, "it exported no result: the array's release is NULL");
    if (!schema->release || !schema->format) return fail(frame, "it exported no schema: its release or format is NULL");
    if (schema->dictionary || result->dictionary)
        return fail(frame, "its result is a dictionary, but its signature needs Arrow's format '%s'", frame->format);
    if (!is_same_type(schema->format, frame->format))
        return fail(frame, "its result has Arrow's format '%s', but its signature needs '%s'", schema->format, frame->format);
    if (result->length != frame->rows)
        return fail(frame, "its result has %" PRId64 " rows, but its arguments have %" PRId64, result->length, frame->rows);
    int buffers = frame->bits ? 2 : 3;
    if (result->n_buffers != buffers)
        return fail(frame, "its result has %" PRId64 " buffers, but its format has %d", result->n_buffers, buffers);
    if (result->offset < 0) return fail(frame, "its result has the offset %" PRId64, result->offset);
    if (!result->buffers || !result->buffers[1]) return fail(frame, "its result has no buffer of values");
    if (result->null_count > 0 && !result->buffers[0]) return fail(frame, "its result has nulls, but no buffer of validity");
    return tenon_spark_collect(frame);
}
