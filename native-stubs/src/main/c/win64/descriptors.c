/* The table of descriptors: opening, copying and closing them. */
#include "descriptor.h"
#include "path.h"
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { DESCRIPTOR_LIMIT = 8192 };

#define STANDARD_FILE(number) {.object = {.kind = OPEN_FILE, .count = 1, .references = INT32_MAX}, .host = number}
struct open_file standard_files[STANDARD_COUNT] = {STANDARD_FILE(0), STANDARD_FILE(1), STANDARD_FILE(2)};

#define STANDARD(number) {standard_files + number, win64__iob + number, .is_text = true, .is_linux_stream = true}
static struct descriptor standard[STANDARD_COUNT] = {STANDARD(0), STANDARD(1), STANDARD(2)}, others[DESCRIPTOR_LIMIT];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int mask;
int VARIABLE(_fmode);

static struct descriptor *slot(int number) { return number < STANDARD_COUNT ? standard + number : others + number; }

static void close_file(struct object *object) {
    struct open_file *file = (void *)object;
    if (file->host >= 0) close(file->host);
}

struct open_file *new_open_file(int host) {
    struct open_file *file = allocate(sizeof *file);
    *file = (struct open_file){.object = {.kind = OPEN_FILE, .count = 1, .references = 1, .destroy = close_file}, .host = host};
    return file;
}

int host_of(const struct open_file *handle) { return is_object(handle) && handle->object.kind == OPEN_FILE ? handle->host : -1; }

int open_file_at(const char *path, int flags, bool writable, bool temporary) {
    struct statx status;
    int host = open(path, flags, writable ? 0666 : 0444);
    if (host < 0 || !status_of(NULL, host, &status)) return host;
    if (S_ISDIR(status.stx_mode)) return close(host), errno = EISDIR, -1;
    if (temporary && S_ISREG(status.stx_mode)) unlink(path);
    return host;
}

struct descriptor *descriptor_at(int number) {
    return (unsigned)number < DESCRIPTOR_LIMIT && slot(number)->handle ? slot(number) : (errno = EBADF, NULL);
}

bool opens_as_text(int flags) { return !((flags & (WIN_O_TEXT | WIN_O_BINARY) ? flags : win64__fmode) & WIN_O_BINARY); }

/* A stream has the mode of its descriptor. */
static bool update_stream(struct descriptor *it) {
    struct file *file = it->stream;
    return !file || (file->stream != file->bytes) == is_translated(it) || set_stream(file, detach_stream(file), "r+", is_translated(it));
}

/* Linux's descriptor keeps its number, which a stream of glibc's may hold. */
static int redirect(int number, int host, const struct descriptor *like) {
    struct descriptor *it = slot(number);
    struct open_file *handle = it->handle ? it->handle : standard_files + number;
    if (dup2(host, handle->host) < 0) return translated(-1);
    *it = (struct descriptor){handle, it->stream, .is_text = like->is_text, .is_linux_stream = like->is_linux_stream};
    return update_stream(it) ? number : -1;
}

/* Gives it the lowest free number. A standard one that fclose has freed is not used again, since Linux may have reused its own. */
static int add(struct descriptor added) {
    pthread_mutex_lock(&lock);
    int number = 0;
    while (number < DESCRIPTOR_LIMIT && (slot(number)->handle || (number < STANDARD_COUNT && !slot(number)->stream))) number++;
    if (number >= STANDARD_COUNT && number < DESCRIPTOR_LIMIT) {
        *slot(number) = added;
    } else {
        number = number < STANDARD_COUNT ? redirect(number, added.handle->host, &added) : (errno = EMFILE, -1);
        release_object(&added.handle->object);
    }
    pthread_mutex_unlock(&lock);
    return number;
}

bool describe_stream(struct file *file, bool is_text) {
    int number = file->descriptor, host = fileno(file->bytes);
    pthread_mutex_lock(&lock);
    if (number < 0) {
        for (number = STANDARD_COUNT; number < DESCRIPTOR_LIMIT && slot(number)->handle;) number++;
        if (number < DESCRIPTOR_LIMIT) slot(number)->handle = new_open_file(host), file->descriptor = number;
    }
    if (number < DESCRIPTOR_LIMIT) {
        *slot(number) = (struct descriptor){slot(number)->handle ? slot(number)->handle : standard_files + number, file, .is_text = is_text};
        slot(number)->handle->host = host;
    }
    pthread_mutex_unlock(&lock);
    return number < DESCRIPTOR_LIMIT || (errno = EMFILE, false);
}

static int add_host(int host, int flags) {
    return host < 0 ? translated(-1) : add((struct descriptor){new_open_file(host), .is_text = opens_as_text(flags)});
}

/* Text that is appended after a Ctrl+Z could never be read. */
static void drop_end_of_text(int host) {
    struct statx status;
    char last;
    if (status_of(NULL, host, &status) && S_ISREG(status.stx_mode) && status.stx_size > 0 &&
        pread(host, &last, 1, status.stx_size - 1) == 1 && last == END_OF_TEXT && ftruncate(host, status.stx_size - 1) != 0)
        translate_errno();
}

/* The modes of Unicode text are not understood. */
int open_descriptor(const char *name, int flags, int permission) {
    int known = WIN_O_ACCESS | WIN_O_APPEND | WIN_O_HINTS | WIN_O_TEMPORARY | WIN_O_NOINHERIT | WIN_O_CREAT | WIN_O_TRUNC |
                WIN_O_EXCL | WIN_O_TEXT | WIN_O_BINARY;
    if (flags & ~known || (flags & WIN_O_ACCESS) == WIN_O_ACCESS) return errno = EINVAL, -1;
    int host_flags = (flags & WIN_O_ACCESS) | (flags & WIN_O_APPEND ? O_APPEND : 0) | (flags & WIN_O_TRUNC ? O_TRUNC : 0) |
                     (flags & WIN_O_NOINHERIT ? O_CLOEXEC : 0);
    if (flags & WIN_O_CREAT) host_flags |= O_CREAT | (flags & WIN_O_EXCL ? O_EXCL : 0);
    int host = open_file_at(PATH(name), host_flags, permission & ~mask & WIN_S_IWRITE, flags & WIN_O_TEMPORARY);
    if (host >= 0 && (flags & WIN_O_ACCESS) == O_RDWR && opens_as_text(flags)) drop_end_of_text(host);
    return add_host(host, flags);
}

/* Whatever stands for a permission that was not passed is not looked at. */
ADAPT(int, _open, const char *name, int flags, int permission) { return open_descriptor(name, flags, permission); }
ALSO(open, _open);
ADAPT(int, _wopen, const wide *name, int flags, int permission) { return open_descriptor(NARROW(name), flags, permission); }
ADAPT(int, _creat, const char *name, int permission) { return open_descriptor(name, WIN_O_CREAT | WIN_O_TRUNC | O_RDWR, permission); }
ALSO(creat, _creat);
ADAPT(int, _wcreat, const wide *name, int permission) { return win64__creat(NARROW(name), permission); }

/* Linux cannot keep others from opening a file. */
ADAPT(int, _sopen, const char *name, int flags, UNUSED int sharing, int permission) { return open_descriptor(name, flags, permission); }
ALSO(sopen, _sopen);
ADAPT(int, _wsopen, const wide *name, int flags, int sharing, int permission) { return win64__sopen(NARROW(name), flags, sharing, permission); }

ADAPT(int, _sopen_s, int *number, const char *name, int flags, int sharing, int permission) {
    return (*number = win64__sopen(name, flags, sharing, permission)) < 0 ? errno : 0;
}

ADAPT(int, _wsopen_s, int *number, const wide *name, int flags, int sharing, int permission) {
    return win64__sopen_s(number, NARROW(name), flags, sharing, permission);
}

/* What the inline _open and _wopen of Microsoft's headers call in C++. */
ADAPT(int, _sopen_dispatch, const char *name, int flags, int sharing, int permission, int *number) {
    return win64__sopen_s(number, name, flags, sharing, permission);
}

ADAPT(int, _wsopen_dispatch, const wide *name, int flags, int sharing, int permission, int *number) {
    return win64__wsopen_s(number, name, flags, sharing, permission);
}

ADAPT(int, _pipe, int numbers[2], unsigned size, int flags) {
    int ends[2];
    if (pipe2(ends, flags & WIN_O_NOINHERIT ? O_CLOEXEC : 0) != 0) return translated(-1);
    if (size > (unsigned)fcntl(ends[0], F_GETPIPE_SZ)) fcntl(ends[0], F_SETPIPE_SZ, size);
    if ((numbers[0] = add_host(ends[0], flags)) < 0) return close(ends[1]), -1;
    return (numbers[1] = add_host(ends[1], flags)) < 0 ? win64__close(numbers[0]), -1 : 0;
}

static void vacate(int number, bool closes_host) {
    pthread_mutex_lock(&lock);
    struct open_file *handle = slot(number)->handle;
    *slot(number) = (struct descriptor){0};
    pthread_mutex_unlock(&lock);
    if (!handle) return;
    if (!closes_host) handle->host = -1;
    release_object(&handle->object);
}

void forget_descriptor(int number) { vacate(number, false); }

/* Under a stream, Linux's descriptor is replaced by one that can do nothing. Else the stream would reach the next to get its number. */
ADAPT(int, _close, int number) {
    struct descriptor *it = descriptor_at(number);
    if (!it) return -1;
    if (!it->stream) return vacate(number, true), 0;
    int nothing = open("/", O_PATH | O_CLOEXEC);
    if (nothing < 0) return translated(-1);
    dup2(nothing, it->handle->host), close(nothing);
    if (number < STANDARD_COUNT) return it->handle = NULL, 0;
    return it->stream->descriptor = -1, forget_descriptor(number), 0;
}
ALSO(close, _close);

static struct descriptor copy_of(const struct descriptor *it) {
    int host = fcntl(it->handle->host, F_DUPFD, STANDARD_COUNT);
    return (struct descriptor){host < 0 ? NULL : new_open_file(host), .is_text = it->is_text, .is_linux_stream = it->is_linux_stream};
}

ADAPT(int, _dup, int number) {
    struct descriptor *it = descriptor_at(number);
    if (!it) return -1;
    struct descriptor copy = copy_of(it);
    return copy.handle ? add(copy) : translated(-1);
}
ALSO(dup, _dup);

/* Windows returns 0, and not the number. */
ADAPT(int, _dup2, int from, int to) {
    struct descriptor *it = descriptor_at(from);
    if (!it || (unsigned)to >= DESCRIPTOR_LIMIT) return errno = EBADF, -1;
    if (from == to) return 0;
    pthread_mutex_lock(&lock);
    bool done = slot(to)->handle || slot(to)->stream ? redirect(to, it->handle->host, it) >= 0
                : (*slot(to) = copy_of(it)).handle   ? true
                                                     : (translate_errno(), false);
    pthread_mutex_unlock(&lock);
    return done ? 0 : -1;
}
ALSO(dup2, _dup2);

ADAPT(int, _setmode, int number, int mode) {
    if (mode != WIN_O_TEXT && mode != WIN_O_BINARY) return errno = EINVAL, -1;
    struct descriptor *it = descriptor_at(number);
    if (!it) return -1;
    int before = it->is_text ? WIN_O_TEXT : WIN_O_BINARY;
    it->is_text = mode == WIN_O_TEXT;
    return update_stream(it) ? before : -1;
}
ALSO(setmode, _setmode);

ADAPT(int *, __p__fmode, void) { return &win64__fmode; }
ADAPT(int, _get_fmode, int *mode) { return *mode = win64__fmode ? win64__fmode : WIN_O_TEXT, 0; }
ADAPT(int, _set_fmode, int mode) { return mode == WIN_O_TEXT || mode == WIN_O_BINARY ? win64__fmode = mode, 0 : (errno = EINVAL); }

/* The mask is the C runtime's own, so the process's stays as it is. */
ADAPT(int, _umask, int wanted) { return __atomic_exchange_n(&mask, wanted & (WIN_S_IREAD | WIN_S_IWRITE), __ATOMIC_RELAXED); }
ALSO(umask, _umask);

ADAPT(intptr_t, _get_osfhandle, int number) { return descriptor_at(number) ? (intptr_t)slot(number)->handle : -1; }

/* Here the default is binary, whatever _fmode says. */
ADAPT(int, _open_osfhandle, struct open_file *handle, int flags) {
    int host = host_of(handle);
    if (host < 0) return errno = EBADF, -1;
    if (flags & WIN_O_APPEND) fcntl(host, F_SETFL, fcntl(host, F_GETFL) | O_APPEND);
    struct descriptor it = {handle, .is_text = flags & WIN_O_TEXT, .is_linux_stream = host < STANDARD_COUNT};
    if (host < STANDARD_COUNT) it = copy_of(&it);
    return it.handle ? add(it) : translated(-1);
}
