/* Opening and closing files. One that is opened as text has CR LF for each line end; the standard streams do not. */
#include "file.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { END_OF_TEXT = 0x1a };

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

static int close_text(void *bytes) { return fclose(bytes); }

/* Either slash separates folders. */
static const char *path_of(const char *name, char path[PATH_MAX + 1]) {
    if (strcasecmp(name, "NUL") == 0) return "/dev/null";
    *stpncpy(path, name, PATH_MAX) = 0;
    for (char *at = path; (at = strchr(at, '\\'));) *at = '/';
    return path;
}

#define PATH(name) path_of(name, (char[PATH_MAX + 1]){0})

static int translated(int result) { return result < 0 ? translate_errno(), result : result; }

static struct file *wrap(FILE *bytes, const char *mode, bool text) {
    struct stat status;
    if (bytes && fstat(fileno(bytes), &status) == 0 && S_ISDIR(status.st_mode)) fclose(bytes), bytes = NULL, errno = EISDIR;
    if (!bytes) return translate_errno(), NULL;
    struct file *file = calloc(1, sizeof *file);
    cookie_io_functions_t functions = {read_text, write_text, seek_text, close_text};
    FILE *stream = file && text ? fopencookie(bytes, mode, functions) : bytes;
    if (!file || !stream) return fclose(bytes), free(file), errno = ENOMEM, NULL;
    /* With no buffer above the translation, a position is the file's own, as on Windows. */
    if (text) setvbuf(stream, NULL, _IONBF, 0);
    file->stream = stream;
    file->bytes = bytes;
    return file;
}

/* Hints about caching are dropped. An encoding, or deletion on close, is not understood. */
ADAPT(struct file *, fopen, const char *name, const char *mode) {
    if (!*mode || !strchr("rwa", *mode) || mode[1 + strspn(mode + 1, "+btxcnNSRT ")]) return errno = EINVAL, NULL;
    char plain[] = {*mode, strchr(mode, '+') ? '+' : 'b', strchr(mode, 'x') ? 'x' : 0, 0};
    return wrap(fopen(PATH(name), plain), plain, !strchr(mode, 'b'));
}
ALSO(fopen64, fopen);

ADAPT(int, fopen_s, struct file **file, const char *name, const char *mode) {
    return (*file = win64_fopen(name, mode)) ? 0 : errno;
}

ADAPT(struct file *, tmpfile, void) { return wrap(tmpfile(), "w+", false); }

ADAPT(int, fclose, struct file *file) {
    int result = fclose(stream_of(file));
    if (file->stream) free(file);
    return translated(result);
}

ADAPT(int, remove, const char *name) { return translated(unlink(PATH(name))); }
ALSO(_unlink, remove);
ALSO(unlink, remove);

/* Windows does not replace a file that exists. */
ADAPT(int, rename, const char *from, const char *to) {
    return access(PATH(to), F_OK) == 0 ? (errno = EEXIST, -1) : translated(rename(PATH(from), PATH(to)));
}

ADAPT(int, _access, const char *name, int mode) { return translated(access(PATH(name), mode & (R_OK | W_OK))); }
ALSO(access, _access);
ADAPT(int, _mkdir, const char *name) { return translated(mkdir(PATH(name), 0777)); }
ALSO(mkdir, _mkdir);
ADAPT(int, _rmdir, const char *name) { return translated(rmdir(PATH(name))); }
ALSO(rmdir, _rmdir);
