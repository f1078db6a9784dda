/* A stream of text has CR LF for each line end. It is one of glibc's, above that of the file itself. */
#include "descriptor.h"
#include <errno.h>

static ssize_t read_text(void *bytes, char *text, size_t size) {
    size_t count = 0;
    for (int letter; count < size && (letter = getc(bytes)) != EOF; text[count++] = letter) {
        int next = letter == '\r' ? getc(bytes) : letter == END_OF_TEXT ? letter : EOF;
        if (next == '\n') letter = next;
        else ungetc(next, bytes);
        if (letter == END_OF_TEXT) break;
    }
    bool failed = count == 0 && ferror(bytes);
    clearerr(bytes);
    return failed ? -1 : (ssize_t)count;
}

static ssize_t write_text(void *bytes, const char *text, size_t size) {
    size_t count = 0;
    while (count < size && (text[count] != '\n' || putc('\r', bytes) != EOF) && putc(text[count], bytes) != EOF) count++;
    return count;
}

static int seek_text(void *bytes, off64_t *offset, int whence) {
    return fseeko(bytes, *offset, whence) == 0 && (*offset = ftello(bytes)) >= 0 ? 0 : -1;
}

bool set_stream(struct file *file, FILE *bytes, const char *mode, bool text) {
    cookie_io_functions_t functions = {read_text, write_text, seek_text, NULL};
    FILE *stream = text ? fopencookie(bytes, mode, functions) : bytes;
    if (!stream) return errno = ENOMEM, false;
    /* With no buffer above the translation, a position is the file's own, as on Windows. */
    if (text) setvbuf(stream, NULL, _IONBF, 0);
    file->stream = stream;
    file->bytes = bytes;
    return true;
}

/* Returns the file itself, which is still open. */
FILE *detach_stream(struct file *file) {
    FILE *bytes = bytes_of(file);
    if (file->stream != file->bytes) fclose(file->stream);
    file->stream = file->bytes = NULL;
    return bytes;
}
