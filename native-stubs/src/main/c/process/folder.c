/* A program that calls exit removes its executable. One that ends in another way leaves that to the next run. */
#include "process.h"
#include "run_folder.h"
#include <limits.h>
#include <sys/auxv.h>

int __cxa_atexit(void (*)(void *), void *, void *);
int __register_atfork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void), void *owner);

static char folder[PATH_MAX];
static pid_t owner;

static char *last_slash(char *path) {
    char *last = NULL;
    for (; *path; path++) last = *path == '/' ? path : last;
    return last;
}

/* A child may outlive it, and start the executable again. */
static void leave_folder(void) { owner = 0; }

static void remove_folder(__attribute__((unused)) void *nothing) {
    if (owner != getpid()) return;
    remove_run_folder(AT_FDCWD, folder);
    *last_slash(folder) = 0;
    rmdir(folder); /* unless it has others */
}

/* The path may lie where a program writes its title. A copy, or a child that runs the same file, owns no folder. */
int __tenon_remove_folder_at_exit(void) {
    const char *file = (const char *)getauxval(AT_EXECFN), *prefix = "/" RUN_FOLDER_PREFIX;
    for (size_t i = 0; file && file[i] && i < sizeof folder - 1; i++) folder[i] = file[i];
    char *name = last_slash(folder);
    if (name) *name = 0;
    for (name = last_slash(folder); name && *prefix && *name == *prefix; name++) prefix++;
    pid_t id = 0;
    while (!*prefix && *name >= '0' && *name <= '9' && id < INT_MAX / 10) id = 10 * id + *name++ - '0';
    if (!id || *name != '-' || folder[0] != '/') return 1;
    if (id != getpid()) return 0;
    owner = id;
    __register_atfork(leave_folder, NULL, NULL, NULL);
    __cxa_atexit(remove_folder, NULL, NULL); /* As the first handler, it runs last. */
    return 1;
}
