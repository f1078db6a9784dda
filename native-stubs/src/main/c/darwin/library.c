/* What Darwin's stdlib.h, libgen.h and crt_externs.h have that glibc's lack or spell differently. */
#include "darwin.h"
#include <libgen.h>
#include <limits.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

/* For a size of 0 Darwin gives a block, where glibc frees the old one and returns NULL. */
void *darwin_realloc(void *block, size_t size) { return realloc(block, size ? size : 1); }

void *darwin_reallocf(void *block, size_t size) {
    void *moved = darwin_realloc(block, size);
    if (!moved) free(block);
    return moved;
}

size_t darwin_malloc_size(void *block) { return malloc_usable_size(block); }
size_t darwin_malloc_good_size(size_t size) { return size; }

struct ordering {
    void *context;
    int (*compare)(void *context, const void *, const void *);
};

static int compare_in_context(const void *left, const void *right, void *ordering) {
    struct ordering *chosen = ordering;
    return chosen->compare(chosen->context, left, right);
}

void darwin_qsort_r(void *items, size_t count, size_t size, void *context,
                    int (*compare)(void *, const void *, const void *)) {
    qsort_r(items, count, size, compare_in_context, &(struct ordering){context, compare});
}

void darwin_arc4random_buf(char *bytes, size_t size) {
    for (size_t done = 0; done < size; done += 256)
        if (getentropy(bytes + done, size - done < 256 ? size - done : 256) != 0) abort();
}

uint32_t darwin_arc4random(void) {
    uint32_t value;
    darwin_arc4random_buf((char *)&value, sizeof value);
    return value;
}

uint32_t darwin_arc4random_uniform(uint32_t bound) {
    uint32_t value;
    if (bound < 2) return 0;
    while ((value = darwin_arc4random()) < -bound % bound) {
    }
    return value % bound;
}

static char *copy_path(char *target, const char *path) {
    if (strlen(path) < DARWIN_PATH_MAX) return strcpy(target, path);
    errno = ENAMETOOLONG;
    return NULL;
}

char *darwin_realpath$DARWIN_EXTSN(const char *path, char *resolved) {
    char longer[PATH_MAX];
    if (!resolved) return realpath(path, NULL);
    return realpath(path, longer) ? copy_path(resolved, longer) : NULL;
}

/* Darwin's leave their argument alone. */
char *darwin_basename(const char *path) {
    static char copy[DARWIN_PATH_MAX];
    return copy_path(copy, path ? path : "") ? basename(copy) : NULL;
}

char *darwin_dirname(const char *path) {
    static char copy[DARWIN_PATH_MAX];
    return copy_path(copy, path ? path : "") ? dirname(copy) : NULL;
}

char ***darwin__NSGetEnviron(void) { return &environ; }
const char *darwin_getprogname(void) { return program_invocation_short_name; }
