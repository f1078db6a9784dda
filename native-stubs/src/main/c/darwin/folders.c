/* What is known of files and folders. Without $INODE64 these names mean older structures, which are not adapted. */
#include "darwin.h"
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

struct folder *darwin_opendir$INODE64(const char *path) {
    struct folder *folder = malloc(sizeof *folder);
    if (folder && (folder->host = opendir(path))) {
        folder->descriptor = dirfd(folder->host);
        return folder;
    }
    free(folder);
    return NULL;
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
int darwin_dirfd(struct folder *folder) { return folder->descriptor; }

int darwin_closedir(struct folder *folder) {
    DIR *host = folder->host;
    free(folder);
    return closedir(host);
}
