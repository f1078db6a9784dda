/* Preloaded into the launcher. The system cannot start an AArch64 program by itself, so qemu is put before it. */
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((constructor)) static void keep_from_children(void) { unsetenv("LD_PRELOAD"); }

/* With TENON_GDB_SOCKET, the program waits there for gdb. */
int execve(const char *path, char *const arguments[], char *const environment[]) {
    const char *vector[256] = {EMULATE, "-0", arguments[0]}, **next = vector + 3;
    if (getenv("TENON_GDB_SOCKET")) *next++ = "-g", *next++ = getenv("TENON_GDB_SOCKET");
    *next++ = path;
    while (*++arguments && next < vector + 255) *next++ = *arguments;
    return syscall(SYS_execve, EMULATE, vector, environment);
}
