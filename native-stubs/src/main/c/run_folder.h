/* A program's executable lies in a folder of its own, .../run-PID-XXXXXX, which the launcher makes. */
#ifndef TENON_RUN_FOLDER_H
#define TENON_RUN_FOLDER_H

#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define RUN_FOLDER_PREFIX "run-"

/* Beside an executor, the command that links its program again. */
#define RECIPE ".again"

/* Calls the action for each entry until it returns 0, and says whether it never did. Allocates nothing. */
static inline int for_each_entry(int folder, int (*action)(int folder, const char *name)) {
    _Alignas(struct dirent64) char entries[2048];
    lseek(folder, 0, SEEK_SET);
    for (long size; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
        for (char *at = entries; at < entries + size; at += ((struct dirent64 *)at)->d_reclen) {
            const char *name = ((struct dirent64 *)at)->d_name;
            int is_link_to_folder = name[0] == '.' && (!name[1] || (name[1] == '.' && !name[2]));
            if (!is_link_to_folder && !action(folder, name)) return 0;
        }
    }
    return 1;
}

static inline int remove_entry(int folder, const char *name) {
    unlinkat(folder, name, 0);
    return 1;
}

static inline void remove_run_folder(int parent, const char *name) {
    int folder = syscall(SYS_openat, parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0) return;
    for_each_entry(folder, remove_entry);
    syscall(SYS_close, folder);
    unlinkat(parent, name, AT_REMOVEDIR);
}

#endif
