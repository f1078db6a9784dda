/* Opening and closing streams. */
#include "descriptor.h"
#include "path.h"
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Hints about caching are dropped. An encoding is not understood, and gives -1. */
static int flags_of(const char *mode) {
    if (!*mode || !strchr("rwa", *mode) || mode[1 + strspn(mode + 1, "+btxcnDNSRT ")]) return errno = EINVAL, -1;
    int flags = *mode == 'w' ? WIN_O_CREAT | WIN_O_TRUNC : *mode == 'a' ? WIN_O_CREAT | WIN_O_APPEND : 0;
    return flags | (strchr(mode, '+') ? O_RDWR : *mode == 'r' ? O_RDONLY : O_WRONLY) | (strchr(mode, 'x') ? WIN_O_EXCL : 0) |
           (strchr(mode, 'b') ? WIN_O_BINARY : strchr(mode, 't') ? WIN_O_TEXT : 0) | (strchr(mode, 'D') ? WIN_O_TEMPORARY : 0) |
           (strchr(mode, 'N') ? WIN_O_NOINHERIT : 0);
}

#define PLAIN(mode) ((char[]){*mode, strchr(mode, '+') ? '+' : 'b', strchr(mode, 'x') ? 'x' : 0, 0})

/* Until the first write, Windows' position in a file to append to is where it was. */
static void undo_seek_to_end(FILE *bytes, const char *mode, off_t position) {
    if (*mode == 'a' && position >= 0) fseeko(bytes, position, SEEK_SET);
}

/* The descriptor's mode decides about text, whatever this one says. A second stream on it gets a copy of Linux's. */
ADAPT(struct file *, _fdopen, int number, const char *mode) {
    struct descriptor *it = descriptor_at(number);
    if (!it || flags_of(mode) < 0) return NULL;
    int host = it->stream ? dup(it->handle->host) : it->handle->host, before = errno;
    off_t position = *mode == 'a' ? lseek(host, 0, SEEK_CUR) : -1;
    errno = before;
    FILE *bytes = fdopen(host, PLAIN(mode));
    if (!bytes) {
        translate_errno();
        return it->stream ? close(host), NULL : NULL;
    }
    undo_seek_to_end(bytes, mode, position);
    struct file *file = allocate(sizeof *file);
    if (!set_stream(file, bytes, PLAIN(mode), is_translated(it))) give_up("no memory for a stream");
    file->descriptor = number;
    if (!it->stream) it->stream = file;
    return file;
}
ALSO(fdopen, _fdopen);
ADAPT(struct file *, _wfdopen, int number, const wide *mode) { return win64__fdopen(number, NARROW(mode)); }

static struct file *open_stream(const char *name, int flags, const char *mode) {
    int number = flags < 0 ? -1 : open_descriptor(name, flags, WIN_S_IWRITE);
    struct file *file = number < 0 ? NULL : win64__fdopen(number, mode);
    if (number >= 0 && !file) win64__close(number);
    return file;
}

/* The forms that say how the file is shared are the same, since Linux cannot keep others from opening it. */
ADAPT(struct file *, fopen, const char *name, const char *mode) { return open_stream(name, flags_of(mode), mode); }
ALSO(fopen64, fopen);
ALSO(_fsopen, fopen);
ADAPT(struct file *, _wfopen, const wide *name, const wide *mode) { return win64_fopen(NARROW(name), NARROW(mode)); }
ALSO(_wfsopen, _wfopen);

static int stored(struct file **result, struct file *file) { return (*result = file) ? 0 : errno; }

ADAPT(int, fopen_s, struct file **file, const char *name, const char *mode) { return stored(file, win64_fopen(name, mode)); }
ADAPT(int, _wfopen_s, struct file **file, const wide *name, const wide *mode) { return stored(file, win64__wfopen(name, mode)); }

ADAPT(struct file *, tmpfile, void) {
    char path[] = P_tmpdir "/tmpXXXXXX";
    int host = mkostemp(path, O_CLOEXEC);
    if (host < 0) return translate_errno(), NULL;
    struct file *file = open_stream(path, O_RDWR | WIN_O_BINARY, "w+");
    return unlink(path), close(host), file;
}

ADAPT(int, tmpfile_s, struct file **file) { return stored(file, win64_tmpfile()); }

/* A standard stream keeps its descriptor, even while that is closed. */
static bool owns_descriptor(const struct file *file) {
    int before = errno;
    struct descriptor *it = descriptor_at(file->descriptor);
    errno = before;
    return file == win64__iob + file->descriptor || (it && it->stream == file);
}

static void release_descriptor(struct file *file) {
    if (owns_descriptor(file)) forget_descriptor(file->descriptor);
    else if (file->descriptor >= 0) win64__close(file->descriptor);
    file->descriptor = -1;
}

/* Windows cannot change just the mode, as a null name asks. A program may still close the file after a failure. */
ADAPT(struct file *, freopen, const char *name, const char *mode, struct file *file) {
    const char *path = PATH(name);
    int flags = flags_of(mode);
    if (flags < 0) return NULL;
    struct statx status;
    bool is_folder = status_of(path, -1, &status) && S_ISDIR(status.stx_mode);
    FILE *bytes = detach_stream(file);
    if (!freopen(is_folder ? "" : path, PLAIN(mode), bytes)) {
        int error = is_folder ? EISDIR : errno;
        file->stream = file->bytes = bytes;
        return release_descriptor(file), errno = error, translate_errno(), NULL;
    }
    if (flags & WIN_O_TEMPORARY && status_of(path, -1, &status) && S_ISREG(status.stx_mode)) unlink(path);
    undo_seek_to_end(bytes, mode, 0);
    if (!owns_descriptor(file)) release_descriptor(file);
    if (!set_stream(file, bytes, PLAIN(mode), opens_as_text(flags))) give_up("no memory for a stream");
    return describe_stream(file, opens_as_text(flags)) ? file : NULL;
}

ADAPT(struct file *, _wfreopen, const wide *name, const wide *mode, struct file *file) {
    return win64_freopen(NARROW(name), NARROW(mode), file);
}

ADAPT(int, freopen_s, struct file **result, const char *name, const char *mode, struct file *file) {
    return stored(result, win64_freopen(name, mode, file));
}

ADAPT(int, _wfreopen_s, struct file **result, const wide *name, const wide *mode, struct file *file) {
    return stored(result, win64__wfreopen(name, mode, file));
}

ADAPT(int, fclose, struct file *file) {
    int result = translated(fclose(detach_stream(file)));
    release_descriptor(file);
    if (file != WIN_STDIN && file != WIN_STDOUT && file != WIN_STDERR) free(file);
    return result;
}
ALSO(_fclose_nolock, fclose);
