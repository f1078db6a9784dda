/* Asks Java for a lazy function, and hides from the caller what the JVM does to a thread. */
#include "support.h"

enum { LINK_FAILED = 125, SECONDS_TO_EXIT = 5 };

/* LazyCalls.java answers so when the call has nowhere to go. */
#define GIVE_UP ((void *)1)

/* The linker writes it in front of the stubs' slots. */
struct lazy_stubs {
    void *entry;
    void *(*bind)(uint64_t key, uint64_t function);
    uint64_t key;
};

int *msvcrt_errno(void) MSVCRT(_errno);

void *__tenon_lazy_bind(const struct lazy_stubs *stubs, uint64_t function) {
    DWORD last_error = GetLastError();
    int error = errno, old_error = *msvcrt_errno();
    /* Java code expects the default rounding, and no traps. The caller restores it. */
    __builtin_ia32_ldmxcsr(0x1f80);
    void *target = stubs->bind(stubs->key, function);
    /* No answer means that the JVM has stopped. The process is about to end, with a status of its own. */
    if (!target) Sleep(SECONDS_TO_EXIT * 1000);
    if (!target || target == GIVE_UP) ExitProcess(LINK_FAILED);
    errno = error, *msvcrt_errno() = old_error;
    SetLastError(last_error);
    return target;
}
