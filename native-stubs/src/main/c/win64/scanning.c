/* The scanf family. glibc is given one conversion at a time, with the length modifier that means the same to it. */
#include "c_locale.h"
#include "file.h"
#include "format.h"
#include <stdlib.h>
#include <string.h>

enum { SECURE_OPTION = 1 };

struct input {
    FILE *stream;
    const char *text; /* if there is no stream */
    int consumed;
};

/* Matches a format that ends in %n. Returns 1, or 0 if it does not match, or EOF. */
static int match(struct input *in, const char *format, void *target) {
    int length = -1;
    void *first = target ? target : &length;
    int result = in->stream ? fscanf(in->stream, format, first, &length) : sscanf(in->text + in->consumed, format, first, &length);
    in->consumed += length > 0 ? length : 0;
    return length >= 0 ? 1 : result == EOF ? EOF : 0;
}

/* glibc allocates the text, which is then checked against the buffer's size and perhaps widened. */
static int match_text(struct input *in, const char *format, void *target, size_t room, bool is_wide, size_t letters) {
    unsigned char *text = NULL;
    int before = in->consumed, result = match(in, format, &text);
    size_t count = result != 1 ? 0 : letters ? (size_t)(in->consumed - before) : strlen((char *)text) + 1;
    if (count > room) {
        if (room > 0) memset(target, 0, is_wide ? sizeof(wide) : 1);
        count = result = 0;
    }
    for (size_t i = 0; i < count; i++) {
        if (is_wide) ((wide *)target)[i] = text[i];
        else ((char *)target)[i] = text[i];
    }
    free(text);
    return result;
}

static size_t end_of_set(const char *format, size_t at) {
    at += format[at] == '^';
    at += format[at] == ']';
    at += strcspn(format + at, "]");
    return at + (format[at] != 0);
}

static const char *modifier_of(char letter, int length, int dialect) {
    if (strchr("aAeEfFgG", letter)) {
        return length == LENGTH_CAPITAL_L && (dialect & MINGW) ? "L" : length < 0 || length == 8 ? "l" : "";
    }
    return letter == 'p' || length == 8 || length == LENGTH_CAPITAL_L ? "ll" : length == 1 ? "hh" : length == 2 ? "h" : "";
}

/* Takes the conversion after the '%'. Returns as match does, and counts what it assigns. */
static int convert(struct input *in, int dialect, const char *format, size_t *at, arguments *rest, int *assigned) {
    char piece[strlen(format + *at) + 8];
    bool skipped = format[*at] == '*';
    size_t prefix = skipped + strspn(format + *at + skipped, "0123456789");
    char *end = mempcpy(stpcpy(piece, "%"), format + *at, prefix);
    *at += prefix;
    int length = read_length(format, 0, at);
    char letter = format[*at];
    if (!letter || !strchr("diuoxXpnaAeEfFgGcCsS[", letter)) return 0;
    size_t set = ++*at;
    void *target = skipped ? NULL : (void *)*(*rest)++;
    if (letter == 'n') {
        int64_t consumed = in->consumed;
        if (target) memcpy(target, &consumed, length > 0 ? length : 4);
        return 1;
    }
    bool textual = strchr("cCsS[", letter), capital = letter == 'C' || letter == 'S';
    end = stpcpy(end, !textual ? modifier_of(letter, length, dialect) : skipped ? "" : "m");
    *end++ = letter == 'p' ? 'x' : capital ? letter | 0x20 : letter;
    if (letter == '[') *at = end_of_set(format, set);
    strcpy(mempcpy(end, format + set, *at - set), "%n");
    int result;
    if (textual && target) {
        size_t room = dialect & SIZED ? (uint32_t)*(*rest)++ : SIZE_MAX;
        result = match_text(in, piece, target, room, length == LENGTH_L || (capital && !length), (letter | 0x20) == 'c');
    } else {
        result = match(in, piece, target);
    }
    *assigned += result == 1 && target;
    return result;
}

static int scan(struct input in, int dialect, const char *format, arguments rest) {
    int assigned = 0, result = 1;
    locale_t before = uselocale(c_locale());
    if (in.stream) flockfile(in.stream);
    for (size_t at = 0; result == 1 && format[at];) {
        size_t literal = strncmp(format + at, "%%", 2) == 0 ? 2 : strcspn(format + at, "%");
        if (literal == 0) {
            at++;
            result = convert(&in, dialect, format, &at, &rest, &assigned);
        } else {
            char piece[literal + 3];
            strcpy(mempcpy(piece, format + at, literal), "%n");
            at += literal;
            result = match(&in, piece, NULL);
        }
    }
    if (in.stream) funlockfile(in.stream);
    uselocale(before);
    return result == EOF && assigned == 0 ? EOF : assigned;
}

#define TWINS(name, twin, source, dialect, ...)                                                             \
    ADAPT(int, twin, __VA_ARGS__, arguments rest) { return scan((struct input){source}, dialect, format, rest); } \
    ADAPT(int, name, __VA_ARGS__, ...) { return scan((struct input){source}, dialect, format, ARGUMENTS_AFTER(format)); }
#define FAMILY(prefix, suffix, dialect)                                                                     \
    TWINS(prefix##scanf##suffix, prefix##vscanf##suffix, .stream = stream_of(WIN_STDIN), dialect, const char *format) \
    TWINS(prefix##fscanf##suffix, prefix##vfscanf##suffix, .stream = stream_of(file), dialect, struct file *file, \
          const char *format)                                                                               \
    TWINS(prefix##sscanf##suffix, prefix##vsscanf##suffix, .text = text, dialect, const char *text, const char *format)

FAMILY(, , 0)
FAMILY(, _s, SIZED)
FAMILY(__mingw_, , MINGW)

ADAPT(int, __stdio_common_vfscanf, uint64_t options, struct file *file, const char *format, void *locale, arguments rest) {
    REQUIRE(!locale);
    return scan((struct input){.stream = stream_of(file)}, options & SECURE_OPTION ? SIZED : 0, format, rest);
}

ADAPT(int, __stdio_common_vsscanf, uint64_t options, const char *text, size_t limit, const char *format, void *locale,
      arguments rest) {
    REQUIRE(!locale);
    char *cut = limit == SIZE_MAX ? NULL : strndup(text, limit);
    int assigned = scan((struct input){.text = cut ? cut : text}, options & SECURE_OPTION ? SIZED : 0, format, rest);
    free(cut);
    return assigned;
}
