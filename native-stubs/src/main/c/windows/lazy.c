/* Asks Java for a lazy function, and hides from the caller what the JVM does to a thread. */
#include "support.h"

enum { LINK_FAILED = 125 };

/* FrontImage.java writes it. */
struct front {
    void *entry;
    void *(*bind)(uint64_t key, uint64_t function);
    uint64_t key;
};

int *msvcrt_errno(void) MSVCRT(_errno);

void *__tenon_lazy_bind(const struct front *front, uint64_t function) {
    DWORD last_error = GetLastError();
    int error = errno, old_error = *msvcrt_errno();
    /* Java code expects the default rounding, and no traps. The caller restores it. */
    __builtin_ia32_ldmxcsr(0x1f80);
    void *target = front->bind(front->key, function);
    if (!target) ExitProcess(LINK_FAILED);
    errno = error, *msvcrt_errno() = old_error;
    SetLastError(last_error);
    return target;
}
