/* What is known of a file: sys/stat.h and sys/utime.h, and the same facts as kernel32 has them. */
#include "descriptor.h"
#include "path.h"
#include <errno.h>
#include <fcntl.h>
#include <string.h>

enum { WIN_S_IEXEC = 0x40, WIN_EOVERFLOW = 132 };

/* Where no time of creation is kept, that of the last write stands for it. */
bool status_of(const char *path, int host, struct statx *status) {
    if (statx(path ? AT_FDCWD : host, path ? path : "", path ? 0 : AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, status) != 0) return false;
    if (!(status->stx_mask & STATX_BTIME)) status->stx_btime = status->stx_mtime;
    if (S_ISDIR(status->stx_mode)) status->stx_size = 0;
    return true;
}

uint32_t attributes_of(const struct statx *status) {
    return (S_ISDIR(status->stx_mode) ? ATTRIBUTE_DIRECTORY : ATTRIBUTE_ARCHIVE) | (status->stx_mode & S_IWUSR ? 0 : ATTRIBUTE_READONLY);
}

static int64_t ticks(struct statx_timestamp time) { return (time.tv_sec + SECONDS_BEFORE_1970) * TICKS_PER_SECOND + time.tv_nsec / 100; }

struct file_facts facts_of(const struct statx *it) {
    return (struct file_facts){attributes_of(it), ticks(it->stx_btime), ticks(it->stx_atime), ticks(it->stx_mtime), it->stx_size >> 32, it->stx_size};
}

static bool names_program(const char *name) {
    const char *dot = name ? strrchr(name, '.') : NULL;
    return dot && (!strcasecmp(dot, ".exe") || !strcasecmp(dot, ".com") || !strcasecmp(dot, ".bat") || !strcasecmp(dot, ".cmd"));
}

/* The kinds of file that Windows has are numbered as on Linux. Everybody has the owner's rights. */
static uint16_t mode_of(unsigned host, const char *name) {
    if (!S_ISREG(host) && !S_ISDIR(host)) return S_ISFIFO(host) || S_ISSOCK(host) ? S_IFIFO : S_IFCHR;
    unsigned rights = WIN_S_IREAD | (host & S_IWUSR ? WIN_S_IWRITE : 0) | (S_ISDIR(host) || names_program(name) ? WIN_S_IEXEC : 0);
    return (host & S_IFMT) | rights | rights >> 3 | rights >> 6;
}

/* The four structures differ in the widths of their times and of their size. */
#define STATUS(suffix, time_type, size_type)                                                                   \
    struct status##suffix {                                                                                    \
        uint32_t drive;                                                                                        \
        uint16_t inode, mode, links, user, group;                                                              \
        uint32_t device;                                                                                       \
        size_type size;                                                                                        \
        time_type accessed, written, created;                                                                  \
    };                                                                                                         \
    static int describe##suffix(const char *path, int host, struct status##suffix *result) {                   \
        struct statx it;                                                                                       \
        memset(result, 0, sizeof *result);                                                                     \
        if (!status_of(path, host, &it)) return translated(-1);                                                \
        if ((int64_t)it.stx_size != (size_type)it.stx_size) return errno = WIN_EOVERFLOW, -1;                  \
        result->mode = mode_of(it.stx_mode, path), result->links = 1, result->size = it.stx_size;              \
        result->accessed = it.stx_atime.tv_sec, result->written = it.stx_mtime.tv_sec;                         \
        return result->created = it.stx_btime.tv_sec, 0;                                                       \
    }                                                                                                          \
    ADAPT(int, _stat##suffix, const char *name, void *result) { return describe##suffix(PATH(name), -1, result); } \
    ADAPT(int, _wstat##suffix, const wide *name, void *result) { return win64__stat##suffix(NARROW(name), result); } \
    ADAPT(int, _fstat##suffix, int number, void *result) { return describe##suffix(NULL, host_at(number), result); }

STATUS(32, int32_t, int32_t)
STATUS(32i64, int32_t, int64_t)
STATUS(64i32, int64_t, int32_t)
STATUS(64, int64_t, int64_t)
ALSO(stat, _stat64i32);
ALSO(fstat, _fstat64i32);

/* Windows keeps only whether a file may be written. */
ADAPT(int, _chmod, const char *name, int permission) {
    struct statx it;
    const char *path = PATH(name);
    if (!status_of(path, -1, &it)) return translated(-1);
    if (!S_ISREG(it.stx_mode)) return 0; /* A folder that is read-only can still be written to. */
    return translated(chmod(path, permission & WIN_S_IWRITE ? (it.stx_mode & 07777) | S_IWUSR : it.stx_mode & 07555));
}
ALSO(chmod, _chmod);
ADAPT(int, _wchmod, const wide *name, int permission) { return win64__chmod(NARROW(name), permission); }

#define TIMES(times) (times ? (struct timespec[]){{times[0], 0}, {times[1], 0}} : NULL)

ADAPT(int, _utime64, const char *name, const int64_t *times) { return translated(utimensat(AT_FDCWD, PATH(name), TIMES(times), 0)); }
ALSO(_utime, _utime64);
ALSO(utime, _utime64);
ADAPT(int, _wutime64, const wide *name, const int64_t *times) { return win64__utime64(NARROW(name), times); }
ADAPT(int, _futime64, int number, const int64_t *times) { return translated(futimens(host_at(number), TIMES(times))); }
