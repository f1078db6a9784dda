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

ssize_t read_text(void *bytes, char *text, size_t size) {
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

ssize_t write_text(void *bytes, const char *text, size_t size) {
    size_t count = 0;
    while (count < size && (text[count] != '\n' || putc('\r', bytes) != EOF) && putc(text[count], bytes) != EOF) count++;
    return count;
}

static int seek_text(void *bytes, off64_t *offset, int whence) {
    return fseeko(bytes, *offset, whence) == 0 && (*offset = ftello(bytes)) >= 0 ? 0 : -1;
}

/* Either slash separates folders. */
static const char *path_of(const char *name, char path[PATH_MAX + 1]) {
    if (strcasecmp(name, "NUL") == 0) return "/dev/null";
    *stpncpy(path, name, PATH_MAX) = 0;
    for (char *at = path; (at = strchr(at, '\\'));) *at = '/';
    return path;
}

#define PATH(name) path_of(name, (char[PATH_MAX + 1]){0})

static int translated(int result) { return result < 0 ? translate_errno(), result : result; }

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

static bool attach(struct file *file, FILE *bytes, const char *mode, bool text) {
    struct stat status;
    if (!bytes) return translate_errno(), false;
    if (fstat(fileno(bytes), &status) == 0 && S_ISDIR(status.st_mode)) return errno = EACCES, false;
    /* Until the first write, Windows' position in a file to append to is its start. */
    if (*mode == 'a' && ftello(bytes) > 0) rewind(bytes);
    return set_stream(file, bytes, mode, text);
}

/* Returns the file itself, which is still open. */
FILE *detach_stream(struct file *file) {
    FILE *bytes = bytes_of(file);
    if (file->stream != file->bytes) fclose(file->stream);
    file->stream = file->bytes = NULL;
    return bytes;
}

static void discard(struct file *file) {
    if (file != WIN_STDIN && file != WIN_STDOUT && file != WIN_STDERR) free(file);
}

static struct file *wrap(FILE *bytes, const char *mode, bool text) {
    struct file *file = allocate(sizeof *file);
    if (attach(file, bytes, mode, text)) return file;
    if (bytes) fclose(bytes);
    return free(file), NULL;
}

/* Hints about caching are dropped. An encoding, or deletion on close, is not understood. */
static bool is_understood(const char *mode) {
    return *mode && strchr("rwa", *mode) && !mode[1 + strspn(mode + 1, "+btxcnNSRT ")];
}

#define PLAIN(mode) ((char[]){*mode, strchr(mode, '+') ? '+' : 'b', strchr(mode, 'x') ? 'x' : 0, 0})

ADAPT(struct file *, fopen, const char *name, const char *mode) {
    if (!is_understood(mode)) return errno = EINVAL, NULL;
    return wrap(fopen(PATH(name), PLAIN(mode)), PLAIN(mode), !strchr(mode, 'b'));
}
ALSO(fopen64, fopen);

ADAPT(int, fopen_s, struct file **file, const char *name, const char *mode) {
    return (*file = win64_fopen(name, mode)) ? 0 : errno;
}

/* Windows cannot change just the mode, as a null name asks. A program may still close the file after a failure. */
ADAPT(struct file *, freopen, const char *name, const char *mode, struct file *file) {
    REQUIRE(name);
    if (!is_understood(mode)) return errno = EINVAL, NULL;
    FILE *bytes = detach_stream(file);
    if (attach(file, freopen(PATH(name), PLAIN(mode), bytes), PLAIN(mode), !strchr(mode, 'b'))) return file;
    file->stream = file->bytes = bytes;
    return NULL;
}

ADAPT(struct file *, tmpfile, void) { return wrap(tmpfile(), "w+", false); }

ADAPT(int, fclose, struct file *file) {
    int result = fclose(detach_stream(file));
    discard(file);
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

/* Given no buffer, Windows makes one that has at least this size. */
ADAPT(char *, _getcwd, char *path, int size) {
    REQUIRE(path ? size > 0 : size >= 0);
    char *found = getcwd(path, path ? (size_t)size : size > PATH_MAX ? (size_t)size : PATH_MAX);
    return found ? found : (translate_errno(), NULL);
}
ALSO(getcwd, _getcwd);
