/* What a batch function for Spark is, in C and C++. docs/spark.md has the rules. */
#ifndef TENON_SPARK_H
#define TENON_SPARK_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The structures that Arrow's C data interface fixes. Arrow's own headers test the same macro. */
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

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

#endif

/*
 * The arguments are a struct array with a child for each, which the function may move, release or leave alone. It exports
 * an array of the same length and returns NULL, or returns a message that is still valid after it has returned.
 */
typedef const char *tenon_batch_function(struct ArrowArray *arguments, struct ArrowSchema *arguments_schema,
                                         struct ArrowArray *result, struct ArrowSchema *result_schema);

#ifdef __cplusplus
}
#endif

#endif
