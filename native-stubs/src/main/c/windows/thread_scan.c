/*
 * Finds the ranges of memory that some thread is in, or may return to: any word of its registers or its stack that
 * points into one counts. Each thread is suspended in turn, during which nothing here takes a lock of the process's.
 */
#include "support.h"
#include <tlhelp32.h>

struct range {
    uintptr_t start, end;
};

struct scan {
    const struct range *ranges; /* in order, and apart */
    size_t count;
    unsigned char *used;
};

static void mark(const struct scan *scan, const uintptr_t *word, const uintptr_t *end) {
    for (; word < end; word++) {
        size_t low = 0, high = scan->count;
        while (low < high) {
            size_t middle = (low + high) / 2;
            if (*word < scan->ranges[middle].start) high = middle;
            else low = middle + 1;
        }
        /* Equal ranges are one range; and a call that ends one returns to its end. */
        for (; low > 0 && *word <= scan->ranges[low - 1].end; low--) scan->used[low - 1] = true;
    }
}

static bool mark_stack(const struct scan *scan, uintptr_t pointer) {
    MEMORY_BASIC_INFORMATION region;
    if (!VirtualQuery((void *)pointer, &region, sizeof region) || region.State != MEM_COMMIT) return false;
    const uintptr_t *word = (const uintptr_t *)(pointer & -sizeof pointer);
    for (void *stack = region.AllocationBase; region.AllocationBase == stack;) {
        const uintptr_t *end = (const uintptr_t *)((char *)region.BaseAddress + region.RegionSize);
        if (region.State == MEM_COMMIT && region.Protect == PAGE_READWRITE) mark(scan, word, end);
        if (!VirtualQuery(word = end, &region, sizeof region)) break;
    }
    return true;
}

/* A thread that has ended meanwhile is in no range. */
static bool mark_thread(const struct scan *scan, DWORD id) {
    HANDLE thread = OpenThread(THREAD_SUSPEND_RESUME | THREAD_GET_CONTEXT | SYNCHRONIZE, FALSE, id);
    if (!thread) return GetLastError() == ERROR_INVALID_PARAMETER;
    bool scanned = false;
    if (SuspendThread(thread) != (DWORD)-1) {
        CONTEXT context = {.ContextFlags = CONTEXT_CONTROL | CONTEXT_INTEGER};
        scanned = GetThreadContext(thread, &context) && mark_stack(scan, context.Rsp);
        if (scanned) mark(scan, &context.Rax, &context.Rip + 1);
        ResumeThread(thread);
    }
    scanned = scanned || WaitForSingleObject(thread, 0) == WAIT_OBJECT_0;
    CloseHandle(thread);
    return scanned;
}

/* Sets a byte for each range that is in use. Returns 0 if some thread could not be read, which proves nothing. */
int __tenon_scan_threads(const struct range *ranges, size_t count, unsigned char *used) {
    struct scan scan = {ranges, count, used};
    /* A thread that begins later begins outside the ranges. */
    HANDLE threads = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
    if (threads == INVALID_HANDLE_VALUE) return 0;
    THREADENTRY32 entry = {.dwSize = sizeof entry};
    bool proven = mark_stack(&scan, (uintptr_t)&entry);
    for (bool more = Thread32First(threads, &entry); more && proven; more = Thread32Next(threads, &entry))
        if (entry.th32OwnerProcessID == GetCurrentProcessId() && entry.th32ThreadID != GetCurrentThreadId())
            proven = mark_thread(&scan, entry.th32ThreadID);
    CloseHandle(threads);
    return proven;
}
