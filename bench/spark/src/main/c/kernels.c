/* SparkBenchmark.java has the same functions as Java UDFs. */
#include <stdlib.h>
#include <tenon_spark.h>

int64_t trivial(int64_t n) { return n * 3 + 1; }

/* The series of log(1 + x), to 32 terms. */
static inline double series(double x) {
    double sum = 0;
#pragma GCC unroll 32
    for (int k = 32; k > 0; k--) sum = (sum + (k % 2 ? 1.0 : -1.0) / k) * x;
    return sum;
}

static void release_array(struct ArrowArray *array) {
    free(array->private_data);
    array->release = NULL;
}

static void release_schema(struct ArrowSchema *schema) { schema->release = NULL; }

#define BATCH(name, type, code, function)                                                                                  \
    const char *name(struct ArrowArray *in, struct ArrowSchema *in_schema, struct ArrowArray *out,                         \
                     struct ArrowSchema *schema) {                                                                         \
        int64_t rows = in->length;                                                                                         \
        const void **buffers = malloc(2 * sizeof(void *) + rows * sizeof(type));                                           \
        if (!buffers) return "out of memory";                                                                              \
        const type *restrict from = in->children[0]->buffers[1];                                                           \
        type *restrict to = (type *)(buffers + 2);                                                                         \
        for (int64_t row = 0; row < rows; row++) to[row] = function(from[row]);                                            \
        buffers[0] = in->children[0]->buffers[0];                                                                          \
        buffers[1] = to;                                                                                                   \
        *out = (struct ArrowArray){.length = rows, .null_count = in->children[0]->null_count, .n_buffers = 2,              \
                                   .buffers = buffers, .release = release_array, .private_data = buffers};                 \
        *schema = (struct ArrowSchema){.format = code, .flags = ARROW_FLAG_NULLABLE, .release = release_schema};           \
        return NULL;                                                                                                       \
    }

BATCH(trivial_batch, int64_t, "l", trivial)
BATCH(series_batch, double, "g", series)
