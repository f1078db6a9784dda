/* printf's formats as Windows reads them. glibc is given one number at a time. */
#include "format.h"
#include "c_locale.h"
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct output {
    FILE *stream; /* if set, the buffer is emptied into it when full */
    void *buffer;
    size_t room, used, total;
    int dialect;
    bool failed;
};

struct conversion {
    char flags[6];
    int width, precision, length;
    unsigned letter;
};

static void drain(struct output *out) {
    out->failed |= fwrite(out->buffer, 1, out->used, out->stream) < out->used;
    out->used = 0;
}

static void put(struct output *out, unsigned letter) {
    bool stays_wide = (out->dialect & WIDE) && !out->stream;
    if (!stays_wide && letter > UINT8_MAX) errno = WIN_EILSEQ, out->failed = true;
    if (out->failed) return;
    if (out->stream && out->used == out->room) drain(out);
    if (out->used < out->room && stays_wide) ((wide *)out->buffer)[out->used++] = letter;
    else if (out->used < out->room) ((char *)out->buffer)[out->used++] = letter;
    out->total++;
}

static bool has(const struct conversion *it, char flag) { return strchr(it->flags, flag) != NULL; }

static void add_flag(struct conversion *it, char flag) {
    if (!has(it, flag)) it->flags[strlen(it->flags)] = flag;
}

static void put_padded(struct output *out, const struct conversion *it, const void *text, int kind, size_t length,
                       char filler) {
    size_t padding = (size_t)it->width > length ? it->width - length : 0;
    for (size_t i = 0; !has(it, '-') && i < padding; i++) put(out, filler);
    for (size_t i = 0; i < length; i++) put(out, letter_at(text, kind, i));
    for (size_t i = 0; has(it, '-') && i < padding; i++) put(out, ' ');
}

/* The arguments are the width, the precision and the number. */
static void put_number(struct output *out, const struct conversion *it, const char *length, ...) {
    char format[16], small[128], *text = small, *end = stpcpy(stpcpy(stpcpy(stpcpy(format, "%"), it->flags), "*.*"), length);
    end[0] = it->letter, end[1] = 0;
    va_list first, again;
    va_start(first, length);
    va_copy(again, first);
    int size = vsnprintf(small, sizeof small, format, first);
    if (size >= (int)sizeof small) size = vasprintf(&text, format, again);
    va_end(first);
    va_end(again);
    out->failed |= size < 0;
    for (int i = 0; i < size; i++) put(out, text[i]);
    if (size >= (int)sizeof small) free(text);
}

static int integer_size(int length) { return length == LENGTH_CAPITAL_L ? 8 : length > 0 ? length : 4; }

static void put_integer(struct output *out, const struct conversion *it, uint64_t value) {
    int spare = 64 - 8 * integer_size(it->length);
    bool is_signed = it->letter == 'd' || it->letter == 'i';
    value = is_signed ? (uint64_t)((int64_t)(value << spare) >> spare) : value << spare >> spare;
    put_number(out, it, "ll", it->width, it->precision, value);
}

static void put_pointer(struct output *out, struct conversion *it, uint64_t address) {
    bool mingw = out->dialect & MINGW, plain = !*it->flags && it->width == 0 && it->precision < 0;
    it->letter = mingw ? 'x' : 'X';
    put_number(out, it, "ll", it->width, mingw && !plain ? it->precision : 16, address);
}

static void put_not_finite(struct output *out, const struct conversion *it, long double value, uint64_t bits) {
    bool mingw = out->dialect & MINGW, negative = signbit(value) && !(mingw && isnan(value));
    const char *sign = negative ? "-" : has(it, '+') ? "+" : has(it, ' ') ? " " : "";
    const char *name = isinf(value) ? "inf" : mingw ? "nan" : bits == 0xfff8000000000000 ? "nan(ind)"
                       : bits >> 51 & 1 ? "nan" : "nan(snan)";
    char text[16], *end = stpcpy(stpcpy(text, sign), name);
    for (char *at = text; it->letter < 'a' && at < end; at++) *at -= *at >= 'a' ? 'a' - 'A' : 0;
    put_padded(out, it, text, 0, end - text, ' ');
}

static void put_float(struct output *out, const struct conversion *it, uint64_t bits) {
    bool mingw = out->dialect & MINGW, extended = mingw && it->length == LENGTH_CAPITAL_L;
    double plain;
    memcpy(&plain, &bits, sizeof plain);
    long double value = extended ? *(const long double *)bits : plain;
    if (!isfinite(value)) return put_not_finite(out, it, value, bits);
    int precision = !mingw && it->precision < 0 && (it->letter | 0x20) == 'a' ? 13 : it->precision;
    locale_t before = uselocale(c_locale());
    if (extended) put_number(out, it, "L", it->width, precision, value);
    else put_number(out, it, "", it->width, precision, plain);
    uselocale(before);
}

static void put_text(struct output *out, const struct conversion *it, uint64_t argument) {
    bool capital = it->letter < 'a', by_default = (out->dialect & WIDE_PLAIN) ? !capital : capital;
    int kind = it->length == LENGTH_L || (it->length == NO_LENGTH && by_default) ? WIDE : 0;
    const void *text = (const void *)argument;
    size_t length = 0;
    if ((it->letter | 0x20) == 'c') {
        text = &argument, length = 1;
    } else {
        if (!text) text = "(null)", kind = 0;
        while (length != (size_t)it->precision && letter_at(text, kind, length)) length++;
    }
    put_padded(out, it, text, kind, length, has(it, '0') && !(out->dialect & MINGW) ? '0' : ' ');
}

static int read_count(const void *format, int dialect, size_t *at, arguments *rest) {
    if (letter_at(format, dialect, *at) == '*') return ++*at, (int)*(*rest)++;
    int64_t count = 0;
    for (unsigned digit; (digit = letter_at(format, dialect, *at) - '0') <= 9; ++*at)
        count = count < INT_MAX / 10 ? 10 * count + digit : INT_MAX;
    return count;
}

static struct conversion read_conversion(const void *format, int dialect, size_t *at, arguments *rest) {
    struct conversion it = {.precision = -1};
    for (unsigned flag; (flag = letter_at(format, dialect, *at)) && flag < 'A' && strchr("-+ #0'", flag); ++*at)
        if (flag != '\'') add_flag(&it, flag);
    it.width = read_count(format, dialect, at, rest);
    if (it.width < 0) add_flag(&it, '-'), it.width = it.width == INT_MIN ? INT_MAX : -it.width;
    if (letter_at(format, dialect, *at) == '.') ++*at, it.precision = read_count(format, dialect, at, rest);
    if (it.precision < 0) it.precision = -1;
    it.length = read_length(format, dialect, at);
    it.letter = letter_at(format, dialect, *at);
    *at += it.letter != 0;
    return it;
}

static int print(struct output *out, const void *format, arguments rest) {
    unsigned letter;
    for (size_t at = 0; !out->failed && (letter = letter_at(format, out->dialect, at++));) {
        if (letter != '%') {
            put(out, letter);
            continue;
        }
        size_t start = at - 1;
        struct conversion it = read_conversion(format, out->dialect, &at, &rest);
        switch (it.letter) {
        case 'd': case 'i': case 'u': case 'o': case 'x': case 'X': put_integer(out, &it, *rest++); break;
        case 'a': case 'A': case 'e' ... 'g': case 'E' ... 'G': put_float(out, &it, *rest++); break;
        case 'c': case 'C': case 's': case 'S': put_text(out, &it, *rest++); break;
        case 'p': put_pointer(out, &it, *rest++); break;
        case 'n': memcpy((void *)*rest++, &out->total, integer_size(it.length)); break;
        case '%': put(out, '%'); break;
        default:
            while (start < at) put(out, letter_at(format, out->dialect, start++));
        }
    }
    if (out->stream) drain(out);
    return out->failed || out->total > INT_MAX ? -1 : (int)out->total;
}

int print_to_stream(FILE *stream, int dialect, const void *format, arguments rest) {
    char buffer[512];
    struct output out = {.stream = stream, .buffer = buffer, .room = sizeof buffer, .dialect = dialect};
    flockfile(stream);
    int length = print(&out, format, rest);
    funlockfile(stream);
    return length;
}

int print_to_buffer(void *buffer, size_t room, int dialect, const void *format, arguments rest) {
    return print(&(struct output){.buffer = buffer, .room = buffer ? room : 0, .dialect = dialect}, format, rest);
}
