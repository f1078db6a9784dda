/* Builds the result of a batch function. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <tenon_spark.h>

#define BATCH(name) \
    const char *name(struct ArrowArray *in, struct ArrowSchema *in_schema, struct ArrowArray *out, struct ArrowSchema *schema)
#define VALUES(type, array) ((type *)(array)->buffers[1])

static inline bool bit(const void *bits, int64_t at) { return ((const uint8_t *)bits)[at / 8] >> at % 8 & 1; }
static inline void set_bit(const void *bits, int64_t at) { ((uint8_t *)bits)[at / 8] |= 1 << at % 8; }
static inline bool is_valid(const struct ArrowArray *array, int64_t row) { return bit(array->buffers[0], row); }

/* How many results have been made and not released. */
static int64_t live_results;

static void release_array(struct ArrowArray *array) {
    for (int i = 0; i < 3; i++) free(((void **)array->private_data)[i]);
    free(array->private_data);
    array->release = NULL;
    __atomic_fetch_sub(&live_results, 1, __ATOMIC_RELAXED);
}

static void release_schema(struct ArrowSchema *schema) { schema->release = NULL; }

/* Every row is null and zero. */
static inline void make(struct ArrowArray *out, struct ArrowSchema *schema, const char *format, int64_t rows, int64_t bytes) {
    const void **buffers = (const void **)malloc(3 * sizeof(void *));
    buffers[0] = calloc(rows / 8 + 1, 1);
    buffers[1] = calloc(rows + 1, 8);
    buffers[2] = calloc(bytes + 1, 1);
    *out = (struct ArrowArray){rows, -1, 0, strchr("uz", *format) ? 3 : 2, 0, buffers, NULL, NULL, release_array, buffers};
    *schema = (struct ArrowSchema){format, NULL, NULL, ARROW_FLAG_NULLABLE, 0, NULL, NULL, release_schema, NULL};
    __atomic_fetch_add(&live_results, 1, __ATOMIC_RELAXED);
}
