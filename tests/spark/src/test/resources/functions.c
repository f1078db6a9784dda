/* functions.rs has the first four too. */
#include "arrays.h"

#include <stdio.h>

int64_t mix(int64_t a, int32_t b) { return (a ^ b) >> 1; }

static void reverse_into(char *to, const char *text, int64_t length) {
    for (int64_t start = 0, end; start < length; start = end) {
        for (end = start + 1; end < length && (text[end] & 0xc0) == 0x80;) end++;
        memcpy(to + length - end, text + start, end - start);
    }
}

int64_t backwards(const char *text, int64_t length, char *out, int64_t capacity) {
    if (length <= capacity) reverse_into(out, text, length);
    return length;
}

BATCH(mix_batch) {
    struct ArrowArray *a = in->children[0], *b = in->children[1];
    if (in->length == 0) return "an empty batch";
    make(out, schema, "l", in->length, 0);
    for (int64_t i = 0; i < in->length; i++) {
        VALUES(int64_t, out)[i] = mix(VALUES(int64_t, a)[i], VALUES(int32_t, b)[i]);
        if (is_valid(a, i) && is_valid(b, i)) set_bit(out->buffers[0], i);
    }
    return NULL;
}

BATCH(backwards_batch) {
    struct ArrowArray *texts = in->children[0];
    int32_t *offsets = VALUES(int32_t, texts);
    make(out, schema, "u", in->length, offsets[in->length]);
    for (int64_t i = 0; i < in->length; i++) {
        reverse_into((char *)out->buffers[2] + offsets[i], (const char *)texts->buffers[2] + offsets[i], offsets[i + 1] - offsets[i]);
        VALUES(int32_t, out)[i + 1] = offsets[i + 1];
        if (is_valid(texts, i)) set_bit(out->buffers[0], i);
    }
    return NULL;
}

#define SAME(name, type) type same_##name(type value) { return value; }
SAME(boolean, bool) SAME(tinyint, int8_t) SAME(smallint, int16_t) SAME(int, int32_t) SAME(bigint, int64_t)
SAME(float, float) SAME(double, double) SAME(date, int32_t) SAME(timestamp, int64_t) SAME(timestamp_ntz, int64_t)

int64_t same_binary(const char *bytes, int64_t length, char *out, int64_t capacity) {
    if (length <= capacity) memcpy(out, bytes, length);
    return length;
}

int64_t same_string(const char *text, int64_t length, char *out, int64_t capacity) { return same_binary(text, length, out, capacity); }

/* Moves its argument into its result. */
BATCH(same_batch) {
    *out = *in->children[0];
    *schema = *in_schema->children[0];
    in->children[0]->release = NULL;
    in_schema->children[0]->release = NULL;
    return NULL;
}

/* The same as a slice of a longer array. */
BATCH(sliced_batch) {
    enum { SKIPPED = 11, PREFIX = 5 };
    struct ArrowArray *column = in->children[0];
    const char *format = in_schema->children[0]->format;
    int width = strchr("c", *format) ? 1 : *format == 's' ? 2 : strchr("ifuz", *format) || !strcmp(format, "tdD") ? 4 : 8;
    int32_t bytes = column->n_buffers == 3 ? VALUES(int32_t, column)[in->length] : 0;
    make(out, schema, format, in->length + SKIPPED, bytes + PREFIX);
    out->offset = SKIPPED;
    out->length = in->length;
    for (int64_t i = 0; i < in->length; i++) {
        if (is_valid(column, i)) set_bit(out->buffers[0], SKIPPED + i);
        if (*format == 'b' && bit(column->buffers[1], i)) set_bit(out->buffers[1], SKIPPED + i);
    }
    if (column->n_buffers == 3) {
        for (int64_t i = 0; i <= in->length; i++) VALUES(int32_t, out)[SKIPPED + i] = VALUES(int32_t, column)[i] + PREFIX;
        memcpy((char *)out->buffers[2] + PREFIX, column->buffers[2], bytes);
    } else if (*format != 'b') {
        memcpy(VALUES(char, out) + SKIPPED * width, column->buffers[1], in->length * width);
    }
    return NULL;
}

/* It has more parameters than there are registers. */
int64_t describe(bool z, int8_t b, int16_t h, const char *s, int64_t s_length, float f, int32_t i, double d, const char *x,
                 int64_t x_length, int64_t l, char *out, int64_t capacity) {
    return snprintf(out, capacity, "%s %d %d %s %ld %d %d %d %ld %ld", z ? "true" : "false", b, h, s, s_length, f > 0, i,
                    d > 0, x_length, l);
}

int32_t exact_half(int32_t value, bool *is_null) {
    *is_null = value % 2;
    return value / 2;
}

int64_t unless_empty(const char *text, int64_t length, char *out, int64_t capacity) {
    return length ? same_binary(text, length, out, capacity) : -1;
}

int64_t answer(void) { return 42; }

BATCH(batch_size) {
    make(out, schema, "l", in->length, 0);
    out->null_count = 0;
    for (int64_t i = 0; i < in->length; i++) VALUES(int64_t, out)[i] = in->length;
    return NULL;
}

/* It refuses a zero, and so shows which rows it is given. */
BATCH(divide) {
    struct ArrowArray *a = in->children[0], *b = in->children[1];
    make(out, schema, "l", in->length, 0);
    for (int64_t i = 0; i < in->length; i++) {
        if (!is_valid(a, i) || !is_valid(b, i)) continue;
        if (VALUES(int64_t, b)[i] == 0) return "division by zero";
        VALUES(int64_t, out)[i] = VALUES(int64_t, a)[i] / VALUES(int64_t, b)[i];
        set_bit(out->buffers[0], i);
    }
    return NULL;
}

int64_t ticket(void) {
    static int64_t issued;
    return __atomic_fetch_add(&issued, 1, __ATOMIC_RELAXED);
}
