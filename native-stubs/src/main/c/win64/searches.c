/* Listing a folder: kernel32's way, and the C runtime's. */
#include "path.h"
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { MAX_PATH = 260, ERROR_NO_MORE_FILES = 18 };
#define INVALID_HANDLE ((struct search *)-1)

struct search {
    struct dirent **entries;
    int count, next;
    const char *pattern;
    char folder[PATH_MAX + 3];
};

static int upper(unsigned char letter) { return letter >= 'a' && letter <= 'z' ? letter - ('a' - 'A') : letter; }

/* NTFS lists names in the order of their capitals, after the two of dots. */
static int in_order(const struct dirent **left, const struct dirent **right) {
    const char *a = (*left)->d_name, *b = (*right)->d_name;
    bool a_is_dots = !strcmp(a, ".") || !strcmp(a, ".."), b_is_dots = !strcmp(b, ".") || !strcmp(b, "..");
    while (*a && upper(*a) == upper(*b)) a++, b++;
    return a_is_dots != b_is_dots ? b_is_dots - a_is_dots : upper(*a) - upper(*b);
}

static const char *after_character(const char *text) {
    while ((*++text & 0xc0) == 0x80) {}
    return text;
}

/* As under DOS, a last ".*" or "?" also matches nothing. */
static bool matches(const char *pattern, const char *name) {
    for (const char *after_star = NULL, *resume = NULL; *name;) {
        if (*pattern == '*') after_star = ++pattern, resume = name;
        else if (*pattern == '?') pattern++, name = after_character(name);
        else if (upper(*pattern) == upper(*name)) pattern++, name++;
        else if (after_star) pattern = after_star, name = resume = after_character(resume);
        else return false;
    }
    pattern += strspn(pattern, "*?");
    pattern += *pattern == '.';
    return !pattern[strspn(pattern, "*?")];
}

/* Null at the end. What has gone meanwhile is passed over. */
static const char *next_match(struct search *it, struct file_facts *facts) {
    while (it != INVALID_HANDLE && it->next < it->count) {
        const char *name = it->entries[it->next++]->d_name;
        char path[sizeof it->folder + NAME_MAX + 1];
        struct statx status;
        snprintf(path, sizeof path, "%s/%s", it->folder, name);
        if (matches(it->pattern, name) && status_of(path, -1, &status)) return *facts = facts_of(&status), name;
    }
    return NULL;
}

ADAPT(int, FindClose, struct search *it) {
    if (!it || it == INVALID_HANDLE) return fail_with(ERROR_INVALID_HANDLE);
    while (it->count > 0) free(it->entries[--it->count]);
    return free(it->entries), free(it), true;
}

static struct search *begin(const char *name) {
    struct search *it = allocate(sizeof *it);
    const char *path = PATH(name);
    strcpy(stpcpy(it->folder, *path == '/' ? "/" : "./"), path);
    char *slash = strrchr(it->folder, '/');
    *slash = 0, it->pattern = slash + 1;
    if ((it->count = scandir(it->folder, &it->entries, NULL, in_order)) >= 0) return it;
    if (errno == ENOENT) errno = ENOTDIR;
    return fail_with_errno(), free(it), INVALID_HANDLE;
}

#define FIND(suffix, letter, narrow)                                                                                     \
    struct found##suffix {                                                                                               \
        struct file_facts facts;                                                                                         \
        uint32_t reserved[2];                                                                                            \
        letter name[MAX_PATH], short_name[14];                                                                           \
    };                                                                                                                   \
    ADAPT(int, FindNextFile##suffix, struct search *it, struct found##suffix *found) {                                   \
        const char *name = next_match(it, &found->facts);                                                                \
        if (!name) return fail_with(it == INVALID_HANDLE ? ERROR_INVALID_HANDLE : ERROR_NO_MORE_FILES);                  \
        found->reserved[0] = found->reserved[1] = found->short_name[0] = 0;                                              \
        return hand_out(name, found->name, MAX_PATH, sizeof(letter) > 1), true;                                          \
    }                                                                                                                    \
    ADAPT(struct search *, FindFirstFile##suffix, const letter *name, struct found##suffix *found) {                     \
        struct search *it = begin(narrow);                                                                               \
        if (it == INVALID_HANDLE || win64_FindNextFile##suffix(it, found)) return it;                                    \
        return win64_FindClose(it), fail_with(ERROR_FILE_NOT_FOUND), INVALID_HANDLE;                                     \
    }                                                                                                                    \
    /* The level only leaves short names out, and a filter for folders is advice. */                                     \
    ADAPT(struct search *, FindFirstFileEx##suffix, const letter *name, UNUSED int level, struct found##suffix *found) { \
        return win64_FindFirstFile##suffix(name, found);                                                                 \
    }

FIND(A, char, name)
FIND(W, wide, NARROW(name))

static int64_t seconds(int64_t ticks) { return ticks / TICKS_PER_SECOND - SECONDS_BEFORE_1970; }

ADAPT(int, _findclose, struct search *it) { return win64_FindClose(it) ? 0 : (errno = EINVAL, -1); }

#define RUNTIME_FIND(prefix, suffix, letter, size_type, narrow)                                       \
    struct prefix##found##suffix {                                                                    \
        uint32_t attributes;                                                                          \
        int64_t created, accessed, written;                                                           \
        size_type size;                                                                               \
        letter name[MAX_PATH];                                                                        \
    };                                                                                                \
    ADAPT(int, prefix##findnext##suffix, struct search *it, struct prefix##found##suffix *found) {    \
        struct file_facts facts;                                                                      \
        const char *name = next_match(it, &facts);                                                    \
        if (!name) return errno = it == INVALID_HANDLE ? EINVAL : ENOENT, -1;                         \
        found->attributes = facts.attributes, found->created = seconds(facts.created);                \
        found->accessed = seconds(facts.accessed), found->written = seconds(facts.written);           \
        found->size = (uint64_t)facts.size_high << 32 | facts.size_low;                               \
        return hand_out(name, found->name, MAX_PATH, sizeof(letter) > 1), 0;                          \
    }                                                                                                 \
    ADAPT(struct search *, prefix##findfirst##suffix, const letter *name, void *found) {              \
        struct search *it = begin(narrow);                                                            \
        if (it == INVALID_HANDLE) return translate_errno(), it;                                       \
        if (win64_##prefix##findnext##suffix(it, found) == 0) return it;                              \
        return win64_FindClose(it), errno = ENOENT, INVALID_HANDLE;                                   \
    }

RUNTIME_FIND(_, 64, char, uint64_t, name)
RUNTIME_FIND(_, 64i32, char, uint32_t, name)
RUNTIME_FIND(_w, 64, wide, uint64_t, NARROW(name))
RUNTIME_FIND(_w, 64i32, wide, uint32_t, NARROW(name))
