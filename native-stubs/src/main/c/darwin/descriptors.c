/* Files and memory by descriptor, where flags differ. */
#include "at.h"
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { DARWIN_O_CREAT = 0x200 };

static const struct flag open_flags[] = {
    {0x1, O_WRONLY},     {0x2, O_RDWR},           {0x4, O_NONBLOCK},         {0x8, O_APPEND},        {0x40, O_ASYNC},
    {0x80, O_SYNC},      {0x100, O_NOFOLLOW},     {DARWIN_O_CREAT, O_CREAT}, {0x400, O_TRUNC},       {0x800, O_EXCL},
    {0x20000, O_NOCTTY}, {0x100000, O_DIRECTORY}, {0x400000, O_DSYNC},       {0x1000000, O_CLOEXEC},
};

static int open_in(int folder, const char *path, int flags, va_list rest) {
    int mode = flags & DARWIN_O_CREAT ? va_arg(rest, int) : 0;
    int host = flags_from_darwin(flags, open_flags, COUNT(open_flags));
    return host < 0 ? -1 : openat(host_folder(folder), path, host, mode);
}

int darwin_openat(int folder, const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int descriptor = open_in(folder, path, flags, rest);
    va_end(rest);
    return descriptor;
}

int darwin_open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int descriptor = open_in(AT_FDCWD, path, flags, rest);
    va_end(rest);
    return descriptor;
}

int darwin_mkostemp(char *pattern, int flags) {
    int host = flags_from_darwin(flags, open_flags, COUNT(open_flags));
    return host < 0 ? -1 : mkostemp(pattern, host);
}

static int path_of(int descriptor, char *path) {
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    ssize_t length = readlink(link, path, DARWIN_PATH_MAX);
    if (length <= 0 || *path != '/') return fail(EBADF);
    return length < DARWIN_PATH_MAX ? path[length] = 0 : fail(ENAMETOOLONG);
}

static int status_flags(int descriptor) {
    int host = fcntl(descriptor, F_GETFL);
    return host < 0 ? -1 : flags_to_darwin(host, open_flags, COUNT(open_flags));
}

struct darwin_lock {
    off_t start, length;
    pid_t process;
    short type, whence;
};

static int lock(int descriptor, int command, struct darwin_lock *wanted) {
    enum { SHARED = 1, UNLOCKED, EXCLUSIVE };
    static const short types[] = {-1, F_RDLCK, F_UNLCK, F_WRLCK};
    struct flock host = {(size_t)wanted->type < COUNT(types) ? types[wanted->type] : -1, wanted->whence, wanted->start,
                         wanted->length, 0};
    if (fcntl(descriptor, command, &host) != 0) return -1;
    if (command == F_GETLK || command == F_OFD_GETLK) {
        short type = host.l_type == F_RDLCK ? SHARED : host.l_type == F_WRLCK ? EXCLUSIVE : UNLOCKED;
        *wanted = (struct darwin_lock){host.l_start, host.l_len, host.l_pid, type, host.l_whence};
    }
    return 0;
}

int darwin_fcntl(int descriptor, int command, intptr_t argument) {
    int flags;
    switch (command) {
    case 0: return fcntl(descriptor, F_DUPFD, (int)argument);
    case 1: return fcntl(descriptor, F_GETFD);
    case 2: return fcntl(descriptor, F_SETFD, (int)argument);
    case 3: return status_flags(descriptor);
    case 4:
        flags = flags_from_darwin(argument, open_flags, COUNT(open_flags));
        return flags < 0 ? -1 : fcntl(descriptor, F_SETFL, flags);
    case 7: return lock(descriptor, F_GETLK, (void *)argument);
    case 8: return lock(descriptor, F_SETLK, (void *)argument);
    case 9: return lock(descriptor, F_SETLKW, (void *)argument);
    case 50: return path_of(descriptor, (char *)argument);
    case 51: /* F_FULLFSYNC, and F_BARRIERFSYNC */
    case 85: return fsync(descriptor);
    case 67: return fcntl(descriptor, F_DUPFD_CLOEXEC, (int)argument);
    case 90: return lock(descriptor, F_OFD_SETLK, (void *)argument);
    case 91: return lock(descriptor, F_OFD_SETLKW, (void *)argument);
    case 92: return lock(descriptor, F_OFD_GETLK, (void *)argument);
    default: return fail(EINVAL);
    }
}

off_t darwin_lseek(int descriptor, off_t offset, int from) {
    return lseek(descriptor, offset, from == 3 ? SEEK_HOLE : from == 4 ? SEEK_DATA : from);
}

void *darwin_mmap(void *address, size_t size, int protection, int flags, int descriptor, off_t offset) {
    enum { DARWIN_MAP_JIT = 0x800 };
    static const struct flag known[] = {{0x1, MAP_SHARED},     {0x2, MAP_PRIVATE},  {0x10, MAP_FIXED},
                                        {0x40, MAP_NORESERVE}, {DARWIN_MAP_JIT, 0}, {0x1000, MAP_ANONYMOUS}};
    int host = flags_from_darwin(flags, known, COUNT(known));
    return host < 0 ? MAP_FAILED : mmap(address, size, protection, host, descriptor, offset);
}

int darwin_msync(void *address, size_t size, int flags) {
    static const struct flag known[] = {{0x1, MS_ASYNC}, {0x2, MS_INVALIDATE}, {0x10, MS_SYNC}};
    int host = flags_from_darwin(flags, known, COUNT(known));
    return host < 0 ? -1 : msync(address, size, host);
}

/* Advice may be ignored, and MADV_DONTNEED must be: Linux would discard the contents. */
int darwin_madvise(void *address, size_t size, int advice) {
    return advice >= MADV_NORMAL && advice <= MADV_WILLNEED ? madvise(address, size, advice) : 0;
}
