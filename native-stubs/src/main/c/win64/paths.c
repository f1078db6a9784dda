/* What the C runtime does to a file or a folder by its name. */
#include "path.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Either slash separates folders. The prefix that lifts Windows' limit on a path's length has no work here. */
const char *path_of(const char *name, char path[PATH_MAX + 1]) {
    REQUIRE(name);
    if (strcasecmp(name, "NUL") == 0) return "/dev/null";
    if (strncmp(name, "\\\\?\\", 4) == 0) name += 4;
    *stpncpy(path, name, PATH_MAX) = 0;
    for (char *at = path; (at = strchr(at, '\\'));) *at = '/';
    return path;
}

char *full_path(const char *name) {
    const char *path = PATH(name);
    char *full = allocate(2 * PATH_MAX + 2);
    if (*path != '/' && !getcwd(full, PATH_MAX)) return free(full), NULL;
    char *end = full[1] ? strchr(full, 0) : full;
    for (const char *part = path; *part;) {
        size_t length = strcspn(part, "/");
        if (length == 2 && part[0] == '.' && part[1] == '.') {
            while (end > full && *--end != '/') {}
        } else if (length > 1 || (length == 1 && *part != '.')) {
            *end++ = '/', end = mempcpy(end, part, length);
        }
        part += length + (part[length] == '/');
    }
    if (end == full || (*path && strchr(path, 0)[-1] == '/')) *end++ = '/';
    return *end = 0, full;
}

/* Windows does not remove a file that is read-only. */
ADAPT(int, remove, const char *name) {
    struct statx status;
    const char *path = PATH(name);
    if (statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_MODE, &status) == 0 && !(status.stx_mode & S_IWUSR)) return errno = EACCES, -1;
    return strcasecmp(name, "NUL") == 0 ? (errno = EACCES, -1) : translated(unlink(path));
}
ALSO(_unlink, remove);
ALSO(unlink, remove);
ADAPT(int, _wremove, const wide *name) { return win64_remove(NARROW(name)); }
ALSO(_wunlink, _wremove);

/* Nor does it replace one that exists. */
ADAPT(int, rename, const char *from, const char *to) {
    return access(PATH(to), F_OK) == 0 ? (errno = EEXIST, -1) : translated(rename(PATH(from), PATH(to)));
}
ADAPT(int, _wrename, const wide *from, const wide *to) { return win64_rename(NARROW(from), NARROW(to)); }

ADAPT(int, _access, const char *name, int mode) { return translated(access(PATH(name), mode & (R_OK | W_OK))); }
ALSO(access, _access);
ADAPT(int, _waccess, const wide *name, int mode) { return win64__access(NARROW(name), mode); }
ADAPT(int, _access_s, const char *name, int mode) { return win64__access(name, mode) == 0 ? 0 : errno; }
ADAPT(int, _waccess_s, const wide *name, int mode) { return win64__access_s(NARROW(name), mode); }

ADAPT(int, _mkdir, const char *name) { return translated(mkdir(PATH(name), 0777)); }
ALSO(mkdir, _mkdir);
ADAPT(int, _wmkdir, const wide *name) { return win64__mkdir(NARROW(name)); }
ADAPT(int, _rmdir, const char *name) { return translated(rmdir(PATH(name))); }
ALSO(rmdir, _rmdir);
ADAPT(int, _wrmdir, const wide *name) { return win64__rmdir(NARROW(name)); }
ADAPT(int, _chdir, const char *name) { return translated(chdir(PATH(name))); }
ALSO(chdir, _chdir);
ADAPT(int, _wchdir, const wide *name) { return win64__chdir(NARROW(name)); }

/* Frees the path. Given no buffer, Windows makes one that has at least this room. */
static void *give_path(char *path, void *buffer, size_t room, bool as_wide) {
    if (!path) return translate_errno(), NULL;
    if (!buffer) {
        size_t needed = hand_out(path, NULL, 0, as_wide);
        room = room > needed ? room : needed;
        buffer = win64_malloc(room * (as_wide ? sizeof(wide) : 1));
    }
    if (buffer && hand_out(path, buffer, room < UINT32_MAX ? room : UINT32_MAX, as_wide) >= room) errno = ERANGE, buffer = NULL;
    return free(path), buffer;
}

static void *current_folder(void *buffer, int room, bool as_wide) {
    REQUIRE(buffer ? room > 0 : room >= 0);
    return give_path(getcwd(NULL, 0), buffer, room, as_wide);
}

ADAPT(char *, _getcwd, char *buffer, int room) { return current_folder(buffer, room, false); }
ALSO(getcwd, _getcwd);
ADAPT(wide *, _wgetcwd, wide *buffer, int room) { return current_folder(buffer, room, true); }

ADAPT(char *, _fullpath, char *buffer, const char *name, size_t room) {
    return give_path(full_path(name ? name : ""), buffer, buffer ? room : 0, false);
}

ADAPT(wide *, _wfullpath, wide *buffer, const wide *name, size_t room) {
    return give_path(full_path(name ? NARROW(name) : ""), buffer, buffer ? room : 0, true);
}
