/* What Darwin's stdlib.h, libgen.h, fnmatch.h and crt_externs.h have that glibc's lack or spell differently. */
#include "darwin.h"
#include <fnmatch.h>
#include <libgen.h>
#include <limits.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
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

int darwin_fnmatch(const char *pattern, const char *name, int flags) {
    static const struct flag known[] = {
        {0x1, FNM_NOESCAPE}, {0x2, FNM_PATHNAME}, {0x4, FNM_PERIOD}, {0x8, FNM_LEADING_DIR}, {0x10, FNM_CASEFOLD}};
    int host = flags_from_darwin(flags, known, COUNT(known));
    return host < 0 ? -1 : fnmatch(pattern, name, host);
}

char ***darwin__NSGetEnviron(void) { return &environ; }
const char *darwin_getprogname(void) { return program_invocation_short_name; }
