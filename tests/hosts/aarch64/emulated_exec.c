/* Preloaded into the launcher. The system cannot start an AArch64 program by itself, so qemu is put before it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((constructor)) static void keep_from_children(void) { unsetenv("LD_PRELOAD"); }

/*
 * With larger pages, qemu 7 refuses system calls that point into the rest of the loader's last page, where that keeps the
 * paths of libraries. A long search path makes the loader go on to memory that it maps.
 */
static const char *long_search_path(void) {
    static char setting[96 << 10] = "LD_LIBRARY_PATH=/absent";
    for (int i = 0; i < 400; i++) sprintf(setting + strlen(setting), ":/absent/%0200d", i);
    return setting;
}

/* With TENON_GDB_SOCKET, the program waits there for gdb. */
int execve(const char *path, char *const arguments[], char *const environment[]) {
    const char *vector[256] = {EMULATE, "-0", arguments[0]}, **next = vector + 3;
    if (getenv("TENON_GDB_SOCKET")) *next++ = "-g", *next++ = getenv("TENON_GDB_SOCKET");
    if (getenv("TENON_PAGE_SIZE")) *next++ = "-E", *next++ = long_search_path();
    *next++ = path;
    while (*++arguments && next < vector + 255) *next++ = *arguments;
    return syscall(SYS_execve, EMULATE, vector, environment);
}
