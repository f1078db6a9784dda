/* Darwin lets wide and narrow characters share a stream, and glibc does not, so these convert for themselves. */
#include "file.h"
#include <limits.h>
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
