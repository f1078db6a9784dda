/* What is known of a file system. */
#include "darwin.h"
#include <sys/statvfs.h>
#include <unistd.h>

struct volume {
    unsigned long transfer_size, block_size;
    uint32_t blocks, free_blocks, available_blocks, files, free_files, available_files;
    unsigned long number, flags, name_limit;
};

static uint32_t capped(uint64_t count) { return count < UINT32_MAX ? count : UINT32_MAX; }

/* Darwin has only the two flags of POSIX, whose bits agree. */
static int convert(int status, const struct statvfs *host, struct volume *result) {
    if (status == 0)
        *result = (struct volume){host->f_bsize,          host->f_frsize,        capped(host->f_blocks), capped(host->f_bfree),
                                  capped(host->f_bavail), capped(host->f_files), capped(host->f_ffree),  capped(host->f_favail),
                                  host->f_fsid,           host->f_flag & (ST_RDONLY | ST_NOSUID),        host->f_namemax};
    return status;
}

int darwin_statvfs(const char *path, struct volume *result) {
    struct statvfs host;
    return convert(statvfs(path, &host), &host, result);
}

int darwin_fstatvfs(int descriptor, struct volume *result) {
    struct statvfs host;
    return convert(fstatvfs(descriptor, &host), &host, result);
}

enum { DARWIN_PC_PATH_MAX = 5 };

/* The first nine are in Linux's order, but count from 1. A buffer of Darwin has no room for a longer path. */
static long limit_of(int name, long host) { return name == DARWIN_PC_PATH_MAX && host > DARWIN_PATH_MAX ? DARWIN_PATH_MAX : host; }
static int host_name(int name) { return name >= 1 && name <= 9 ? name - 1 + _PC_LINK_MAX : -1; }

long darwin_pathconf(const char *path, int name) { return limit_of(name, pathconf(path, host_name(name))); }
long darwin_fpathconf(int descriptor, int name) { return limit_of(name, fpathconf(descriptor, host_name(name))); }
