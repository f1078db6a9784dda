#ifndef TENON_WIN64_PATH_H
#define TENON_WIN64_PATH_H

#include "unicode.h"
#include <sys/stat.h>

/* Linux's path for a name, in a buffer that lasts to the end of the block. */
const char *path_of(const char *name, char path[PATH_MAX + 1]);
#define PATH(name) path_of(name, (char[PATH_MAX + 1]){0})

/* As Windows makes it: from the text alone, following no link. The caller frees it. Null if there is no current folder. */
char *full_path(const char *name);

/* Sets the last error from errno, after a call on this path of Linux's. Returns false. */
bool fail_at(const char *path);

/* Of the file at a path, or else of a descriptor of Linux's. */
bool status_of(const char *path, int host, struct statx *status);
uint32_t attributes_of(const struct statx *status);

enum { ATTRIBUTE_READONLY = 1, ATTRIBUTE_DIRECTORY = 0x10, ATTRIBUTE_ARCHIVE = 0x20 };

/* WIN32_FILE_ATTRIBUTE_DATA, with which other records begin. Its times count 100 ns from the year 1601. */
struct __attribute__((packed)) file_facts {
    uint32_t attributes;
    int64_t created, accessed, written;
    uint32_t size_high, size_low;
};

struct file_facts facts_of(const struct statx *status);

#endif
