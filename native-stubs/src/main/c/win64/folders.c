/* What kernel32 does to a file or a folder by its name. */
#include "path.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOVEFILE_REPLACE_EXISTING = 1, MOVEFILE_COPY_ALLOWED = 2, MOVEFILE_WRITE_THROUGH = 8, ERROR_DIRECTORY = 267 };

WIN64 int win64_remove(const char *) __asm__("win64.remove");

/* Defines a function of a name, and its twin for a wide one. */
#define WITH_NAME(function, test)                                                     \
    ADAPT(int, function##A, const char *name) {                                       \
        const char *path = PATH(name);                                                \
        return (test) || fail_at(path);                                               \
    }                                                                                 \
    ADAPT(int, function##W, const wide *name) { return win64_##function##A(NARROW(name)); }

WITH_NAME(DeleteFile, win64_remove(name) == 0)
WITH_NAME(CreateDirectory, mkdir(path, 0777) == 0)
WITH_NAME(SetCurrentDirectory, chdir(path) == 0)

ADAPT(int, RemoveDirectoryA, const char *name) {
    const char *path = PATH(name);
    return rmdir(path) == 0 || (errno == ENOTDIR ? fail_with(ERROR_DIRECTORY) : fail_at(path));
}
ADAPT(int, RemoveDirectoryW, const wide *name) { return win64_RemoveDirectoryA(NARROW(name)); }

/* A move to another file system fails, even where a copy is allowed. */
ADAPT(int, MoveFileExA, const char *from, const char *to, uint32_t flags) {
    if (flags & ~(MOVEFILE_REPLACE_EXISTING | MOVEFILE_COPY_ALLOWED | MOVEFILE_WRITE_THROUGH)) return fail_with(ERROR_NOT_SUPPORTED);
    const char *source = PATH(from), *target = PATH(to);
    struct statx old, new;
    if (!status_of(source, -1, &old)) return fail_at(source);
    if (status_of(target, -1, &new) && strcmp(source, target) != 0) {
        if (!(flags & MOVEFILE_REPLACE_EXISTING)) return fail_with(ERROR_ALREADY_EXISTS);
        if (attributes_of(&new) & (ATTRIBUTE_DIRECTORY | ATTRIBUTE_READONLY)) return fail_with(ERROR_ACCESS_DENIED);
    }
    return rename(source, target) == 0 || fail_at(target);
}
ADAPT(int, MoveFileExW, const wide *from, const wide *to, uint32_t flags) { return win64_MoveFileExA(NARROW(from), NARROW(to), flags); }
ADAPT(int, MoveFileA, const char *from, const char *to) { return win64_MoveFileExA(from, to, 0); }
ADAPT(int, MoveFileW, const wide *from, const wide *to) { return win64_MoveFileExW(from, to, 0); }

ADAPT(int, GetFileAttributesExA, const char *name, int level, struct file_facts *facts) {
    struct statx it;
    const char *path = PATH(name);
    if (level != 0) return fail_with(ERROR_INVALID_PARAMETER);
    return status_of(path, -1, &it) ? *facts = facts_of(&it), true : fail_at(path);
}
ADAPT(int, GetFileAttributesExW, const wide *name, int level, void *facts) { return win64_GetFileAttributesExA(NARROW(name), level, facts); }

ADAPT(uint32_t, GetFileAttributesA, const char *name) {
    struct file_facts facts;
    return win64_GetFileAttributesExA(name, 0, &facts) ? facts.attributes : UINT32_MAX;
}
ADAPT(uint32_t, GetFileAttributesW, const wide *name) { return win64_GetFileAttributesA(NARROW(name)); }

/* Frees the path. */
static uint32_t hand_out_path(char *path, void *buffer, uint32_t room, bool as_wide) {
    uint32_t length = path ? hand_out(path, buffer, room, as_wide) : fail_with_errno();
    return free(path), length;
}

ADAPT(uint32_t, GetCurrentDirectoryA, uint32_t room, char *buffer) { return hand_out_path(getcwd(NULL, 0), buffer, room, false); }
ADAPT(uint32_t, GetCurrentDirectoryW, uint32_t room, wide *buffer) { return hand_out_path(getcwd(NULL, 0), buffer, room, true); }

#define FULL_PATH(function, letter, narrow)                                                             \
    ADAPT(uint32_t, function, const letter *name, uint32_t room, letter *buffer, letter **last) {       \
        uint32_t length = hand_out_path(full_path(narrow), buffer, room, sizeof(letter) > 1), at = length; \
        if (!last || length == 0 || length >= room) return length;                                      \
        while (buffer[at - 1] != '/') at--;                                                             \
        return *last = at < length ? buffer + at : NULL, length;                                        \
    }

FULL_PATH(GetFullPathNameA, char, name)
FULL_PATH(GetFullPathNameW, wide, NARROW(name))

/* It ends with a separator. */
static char *temporary_folder(void) {
    const char *chosen = NULL;
    for (const char *const *name = (const char *const[]){"TMP", "TEMP", "TMPDIR", NULL}; *name && !(chosen && *chosen); name++)
        chosen = getenv(*name);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/", chosen && *chosen ? chosen : P_tmpdir);
    return full_path(path);
}

ADAPT(uint32_t, GetTempPathA, uint32_t room, char *buffer) { return hand_out_path(temporary_folder(), buffer, room, false); }
ADAPT(uint32_t, GetTempPathW, uint32_t room, wide *buffer) { return hand_out_path(temporary_folder(), buffer, room, true); }
