#include <stdlib.h>
#include <tenon_spark.h>

/* A scalar function, (string) -> int. */
int32_t count_words(const char *text, int64_t length) {
    int32_t words = 0;
    for (int64_t i = 0; i < length; i++) words += text[i] != ' ' && (i == 0 || text[i - 1] == ' ');
    return words;
}

static void release_array(struct ArrowArray *array) {
    free(array->private_data);
    array->release = NULL;
}

static void release_schema(struct ArrowSchema *schema) { schema->release = NULL; }

/* A batch function, (int) -> double: the seconds that it takes to read so many words. */
const char *reading_time(struct ArrowArray *arguments, struct ArrowSchema *arguments_schema,
                         struct ArrowArray *result, struct ArrowSchema *result_schema) {
    (void)arguments_schema;
    const struct ArrowArray *column = arguments->children[0];
    const int32_t *words = column->buffers[1];
    struct {
        const void *buffers[2];
        double seconds[];
    } *out = malloc(sizeof *out + column->length * sizeof(double));
    if (!out) return "out of memory";
    for (int64_t row = 0; row < column->length; row++) out->seconds[row] = words[row] / 4.0;

    out->buffers[0] = column->buffers[0]; /* The result is null where the argument is. */
    out->buffers[1] = out->seconds;
    *result = (struct ArrowArray){.length = column->length, .null_count = column->null_count, .n_buffers = 2,
                                  .buffers = out->buffers, .release = release_array, .private_data = out};
    *result_schema = (struct ArrowSchema){.format = "g", .flags = ARROW_FLAG_NULLABLE, .release = release_schema};
    return NULL;
}
