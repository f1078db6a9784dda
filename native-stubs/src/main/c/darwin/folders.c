/* What is known of files and folders. Without $INODE64 these names mean older structures, which are not adapted. */
#include "at.h"
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

struct darwin_stat {
    int32_t device;
    uint16_t mode, links;
    uint64_t inode;
    uint32_t user, group;
    int32_t special_device;
    struct timespec accessed, modified, changed, born;
    int64_t size, blocks;
    int32_t block_size, unused[7];
};

_Static_assert(sizeof(struct darwin_stat) == 144, "as Darwin's struct stat");

static int32_t device_to_darwin(dev_t device) { return major(device) << 24 | minor(device); }

static int convert(int status, const struct stat *host, struct darwin_stat *result) {
    if (status == 0)
        *result = (struct darwin_stat){device_to_darwin(host->st_dev),
                                       host->st_mode,
                                       host->st_nlink,
                                       host->st_ino,
                                       host->st_uid,
                                       host->st_gid,
                                       device_to_darwin(host->st_rdev),
                                       host->st_atim,
                                       host->st_mtim,
                                       host->st_ctim,
                                       host->st_ctim,
                                       host->st_size,
                                       host->st_blocks,
                                       host->st_blksize,
                                       {0}};
    return status;
}

int darwin_stat$INODE64(const char *path, struct darwin_stat *result) {
    struct stat host;
    return convert(stat(path, &host), &host, result);
}

int darwin_lstat$INODE64(const char *path, struct darwin_stat *result) {
    struct stat host;
    return convert(lstat(path, &host), &host, result);
}

int darwin_fstat$INODE64(int descriptor, struct darwin_stat *result) {
    struct stat host;
    return convert(fstat(descriptor, &host), &host, result);
}

int darwin_fstatat$INODE64(int folder, const char *path, struct darwin_stat *result, int flags) {
    struct stat status;
    return WITH_FLAGS(convert(fstatat(host_folder(folder), path, &status, host), &status, result));
}

struct darwin_entry {
    uint64_t inode, next;
    uint16_t size, name_length;
    uint8_t type;
    char name[DARWIN_PATH_MAX];
};

struct folder {
    int descriptor; /* where a dirfd macro looks */
    DIR *host;
    struct darwin_entry entry;
};

static struct folder *wrap(struct folder *folder, DIR *host) {
    if (!host) return free(folder), NULL;
    folder->host = host;
    folder->descriptor = dirfd(host);
    return folder;
}

struct folder *darwin_opendir$INODE64(const char *path) {
    struct folder *folder = malloc(sizeof *folder);
    return folder ? wrap(folder, opendir(path)) : NULL;
}

struct folder *darwin_fdopendir$INODE64(int descriptor) {
    struct folder *folder = malloc(sizeof *folder);
    return folder ? wrap(folder, fdopendir(descriptor)) : NULL;
}

struct darwin_entry *darwin_readdir$INODE64(struct folder *folder) {
    struct dirent *host = readdir(folder->host);
    if (!host) return NULL;
    folder->entry =
        (struct darwin_entry){host->d_ino, host->d_off, sizeof folder->entry, strlen(host->d_name), host->d_type, ""};
    strcpy(folder->entry.name, host->d_name);
    return &folder->entry;
}

void darwin_rewinddir$INODE64(struct folder *folder) { rewinddir(folder->host); }
long darwin_telldir$INODE64(struct folder *folder) { return telldir(folder->host); }
void darwin_seekdir$INODE64(struct folder *folder, long position) { seekdir(folder->host, position); }
int darwin_dirfd(struct folder *folder) { return folder->descriptor; }

int darwin_closedir(struct folder *folder) {
    DIR *host = folder->host;
    free(folder);
    return closedir(host);
}
