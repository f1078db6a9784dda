/* The functions that take a folder's descriptor, whose flags differ; and those that set a file's times. */
#include "at.h"
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

int darwin_mkdirat(int folder, const char *path, uint16_t mode) { return mkdirat(host_folder(folder), path, mode); }
int darwin_symlinkat(const char *target, int folder, const char *path) {
    return symlinkat(target, host_folder(folder), path);
}
ssize_t darwin_readlinkat(int folder, const char *path, char *target, size_t room) {
    return readlinkat(host_folder(folder), path, target, room);
}
int darwin_renameat(int folder, const char *path, int new_folder, const char *new_path) {
    return renameat(host_folder(folder), path, host_folder(new_folder), new_path);
}
int darwin_linkat(int folder, const char *path, int new_folder, const char *new_path, int flags) {
    return WITH_FLAGS(linkat(host_folder(folder), path, host_folder(new_folder), new_path, host));
}
int darwin_unlinkat(int folder, const char *path, int flags) {
    return WITH_FLAGS(unlinkat(host_folder(folder), path, host));
}
int darwin_faccessat(int folder, const char *path, int mode, int flags) {
    return WITH_FLAGS(faccessat(host_folder(folder), path, mode, host));
}
int darwin_fchmodat(int folder, const char *path, uint16_t mode, int flags) {
    return WITH_FLAGS(fchmodat(host_folder(folder), path, mode, host));
}
int darwin_fchownat(int folder, const char *path, uid_t user, gid_t group, int flags) {
    return WITH_FLAGS(fchownat(host_folder(folder), path, user, group, host));
}

static struct timespec with_host_markers(struct timespec time) {
    return (struct timespec){time.tv_sec, time.tv_nsec == -1 ? UTIME_NOW : time.tv_nsec == -2 ? UTIME_OMIT : time.tv_nsec};
}

#define BOTH(convert) (times ? (struct timespec[]){convert(times[0]), convert(times[1])} : NULL)

int darwin_futimens(int descriptor, const struct timespec *times) { return futimens(descriptor, BOTH(with_host_markers)); }
int darwin_utimensat(int folder, const char *path, const struct timespec *times, int flags) {
    return WITH_FLAGS(utimensat(host_folder(folder), path, BOTH(with_host_markers), host));
}

static struct timespec finer(struct darwin_timeval time) {
    return (struct timespec){time.seconds, time.microseconds * 1000L};
}

int darwin_futimes(int descriptor, const struct darwin_timeval *times) { return futimens(descriptor, BOTH(finer)); }
int darwin_utimes(const char *path, const struct darwin_timeval *times) {
    return utimensat(AT_FDCWD, path, BOTH(finer), 0);
}
int darwin_lutimes(const char *path, const struct darwin_timeval *times) {
    return utimensat(AT_FDCWD, path, BOTH(finer), AT_SYMLINK_NOFOLLOW);
}
