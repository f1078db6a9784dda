/* Files and memory by descriptor, where flags differ. */
#include "darwin.h"
#include <fcntl.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <unistd.h>

enum { DARWIN_O_CREAT = 0x200, DARWIN_AT_FDCWD = -2 };

static const struct flag open_flags[] = {
    {0x1, O_WRONLY},     {0x2, O_RDWR},           {0x4, O_NONBLOCK},         {0x8, O_APPEND},        {0x40, O_ASYNC},
    {0x80, O_SYNC},      {0x100, O_NOFOLLOW},     {DARWIN_O_CREAT, O_CREAT}, {0x400, O_TRUNC},       {0x800, O_EXCL},
    {0x20000, O_NOCTTY}, {0x100000, O_DIRECTORY}, {0x400000, O_DSYNC},       {0x1000000, O_CLOEXEC},
};

static int open_in(int folder, const char *path, int flags, va_list rest) {
    int mode = flags & DARWIN_O_CREAT ? va_arg(rest, int) : 0;
    int host = flags_from_darwin(flags, open_flags, COUNT(open_flags));
    return host < 0 ? -1 : openat(folder == DARWIN_AT_FDCWD ? AT_FDCWD : folder, path, host, mode);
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
    int descriptor = open_in(DARWIN_AT_FDCWD, path, flags, rest);
    va_end(rest);
    return descriptor;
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
    if (command == F_GETLK) {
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
    case 51: return fsync(descriptor); /* F_FULLFSYNC */
    case 67: return fcntl(descriptor, F_DUPFD_CLOEXEC, (int)argument);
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

long darwin_sysconf(int name) {
    switch (name) {
    case 1: return sysconf(_SC_ARG_MAX);
    case 3: return sysconf(_SC_CLK_TCK);
    case 5: return sysconf(_SC_OPEN_MAX);
    case 29: return sysconf(_SC_PAGESIZE);
    case 57: return sysconf(_SC_NPROCESSORS_CONF);
    case 58: return sysconf(_SC_NPROCESSORS_ONLN);
    case 200: return sysconf(_SC_PHYS_PAGES);
    default: return fail(EINVAL);
    }
}
