/*
 * Before glibc 2.33 these are in libc_nonshared.a, and pass the shared library the version of struct stat. Older headers
 * define them inline and newer ones lack what they call, so none is included.
 */
#include <stdint.h>

#ifdef __x86_64__
enum { STAT_VERSION = 1 };
#else
enum { STAT_VERSION = 0 };
#endif
enum { MKNOD_VERSION = 0 };

int __xstat(int version, const char *path, void *status);
int __lxstat(int version, const char *path, void *status);
int __fxstat(int version, int file, void *status);
int __fxstatat(int version, int folder, const char *path, void *status, int flags);
int __xmknod(int version, const char *path, uint32_t mode, uint64_t *device);
int __xmknodat(int version, int folder, const char *path, uint32_t mode, uint64_t *device);

int stat(const char *path, void *status) { return __xstat(STAT_VERSION, path, status); }
int lstat(const char *path, void *status) { return __lxstat(STAT_VERSION, path, status); }
int fstat(int file, void *status) { return __fxstat(STAT_VERSION, file, status); }
int fstatat(int folder, const char *path, void *status, int flags) { return __fxstatat(STAT_VERSION, folder, path, status, flags); }
int mknod(const char *path, uint32_t mode, uint64_t device) { return __xmknod(MKNOD_VERSION, path, mode, &device); }

int mknodat(int folder, const char *path, uint32_t mode, uint64_t device) {
    return __xmknodat(MKNOD_VERSION, folder, path, mode, &device);
}

#define ALIAS(name, original) extern __typeof__(original) name __attribute__((alias(#original)))

ALIAS(stat64, stat);
ALIAS(lstat64, lstat);
ALIAS(fstat64, fstat);
ALIAS(fstatat64, fstatat);
