/* Darwin lets wide and narrow characters share a stream, and glibc does not, so these convert for themselves. */
#include "file.h"
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <wchar.h>

wint_t darwin_fputwc(wchar_t character, struct file *file) {
    char bytes[MB_LEN_MAX];
    size_t size = wcrtomb(bytes, character, &(mbstate_t){0});
    return size != (size_t)-1 && ON(file, fwrite(bytes, size, 1, host)) == 1 ? (wint_t)character : WEOF;
}

wint_t darwin_fgetwc(struct file *file) {
    mbstate_t state = {0};
    for (int byte; (byte = ON(file, fgetc(host))) != EOF;) {
        wchar_t character;
        size_t size = mbrtowc(&character, &(char){byte}, 1, &state);
        if (size != (size_t)-2) return size == (size_t)-1 ? WEOF : (wint_t)character;
    }
    return WEOF;
}

wint_t darwin_ungetwc(wint_t character, struct file *file) {
    char bytes[MB_LEN_MAX];
    size_t size = character == WEOF ? (size_t)-1 : wcrtomb(bytes, character, &(mbstate_t){0});
    if (size == (size_t)-1) return WEOF;
    while (size > 0)
        if (ON(file, ungetc((unsigned char)bytes[--size], host)) == EOF) return WEOF;
    return character;
}

ALSO(putwc, fputwc);
ALSO(getwc, fgetwc);

static int put_all(const wchar_t *text, size_t length, struct file *file) {
    flockfile(*file->host);
    while (length > 0 && darwin_fputwc(*text++, file) != WEOF) length--;
    funlockfile(*file->host);
    return length > 0 ? -1 : 0;
}

int darwin_fputws(const wchar_t *text, struct file *file) { return put_all(text, wcslen(text), file); }

int darwin_vfwprintf(struct file *file, const wchar_t *format, va_list arguments) {
    wchar_t *text;
    size_t length;
    FILE *memory = open_wmemstream(&text, &length);
    if (!memory) return -1;
    int count = vfwprintf(memory, format, arguments);
    if (fclose(memory) != 0 || put_all(text, length, file) != 0) count = -1;
    free(text);
    return count;
}
int darwin_vwprintf(const wchar_t *format, va_list arguments) {
    return darwin_vfwprintf(darwin___stdoutp, format, arguments);
}
int darwin_fwprintf(struct file *file, const wchar_t *format, ...) {
    WITH_ARGUMENTS(format, darwin_vfwprintf(file, format, arguments));
}
int darwin_wprintf(const wchar_t *format, ...) { WITH_ARGUMENTS(format, darwin_vwprintf(format, arguments)); }

/* As with sscanf, glibc's header selects the standard ones. */
int darwin_vswscanf(const wchar_t *text, const wchar_t *format, va_list arguments) {
    return vswscanf(text, format, arguments);
}
int darwin_swscanf(const wchar_t *text, const wchar_t *format, ...) {
    WITH_ARGUMENTS(format, vswscanf(text, format, arguments));
}
