/*
 * Finds the ranges of memory that some thread is in, or may return to: any word of its stack that points into one counts.
 * Each thread is suspended while it is read. It may hold any lock then, so nothing is allocated meanwhile.
 */
#include "ranges.h"
#include "support.h"

#include <string.h>
#include <tlhelp32.h>

enum { ATTEMPTS = 100, THREAD_BASIC_INFORMATION = 0 };

struct basic_information {
    LONG exit_status;
    const volatile NT_TIB *environment;
    void *unused[4];
};

LONG NtQueryInformationThread(HANDLE thread, int kind, void *information, ULONG size, ULONG *returned);

/* On a stack that Windows does not know, the frames below are out of sight. */
static bool note_stack(const struct question *question, const volatile NT_TIB *thread, uintptr_t pointer, int of_scanner) {
    const uintptr_t *end = thread->StackBase;
    if (pointer < (uintptr_t)thread->StackLimit || pointer >= (uintptr_t)end) return false;
    for (const uintptr_t *word = (uintptr_t *)(pointer & -sizeof *word); word < end; word++)
        note_address(question, *word, of_scanner);
    return true;
}

static bool scan_suspended(const struct question *question, HANDLE thread) {
    struct basic_information basic;
    CONTEXT context = {.ContextFlags = CONTEXT_CONTROL | CONTEXT_INTEGER};
    /* Only once its context has been given has a thread really stopped. */
    if (!GetThreadContext(thread, &context)) return false;
    if (NtQueryInformationThread(thread, THREAD_BASIC_INFORMATION, &basic, sizeof basic, NULL) != 0) return false;
    if (basic.exit_status != STILL_ACTIVE || !basic.environment) return false;
    uintptr_t registers[(offsetof(CONTEXT, Rip) - offsetof(CONTEXT, Rax)) / sizeof(uintptr_t) + 1];
    memcpy(registers, (char *)&context + offsetof(CONTEXT, Rax), sizeof registers);
    for (size_t i = 0; i < ARRAYSIZE(registers); i++) note_address(question, registers[i], 0);
    return note_stack(question, basic.environment, context.Rsp, 0);
}

static bool scan_thread(const struct question *question, DWORD id) {
    HANDLE thread = OpenThread(THREAD_SUSPEND_RESUME | THREAD_GET_CONTEXT | THREAD_QUERY_INFORMATION | SYNCHRONIZE, FALSE, id);
    if (!thread) return GetLastError() == ERROR_INVALID_PARAMETER; /* It has ended. */
    bool scanned = GetProcessIdOfThread(thread) != GetCurrentProcessId(); /* Or its number has been reused. */
    for (int attempt = 0; !scanned && attempt < ATTEMPTS; attempt++) {
        if (SuspendThread(thread) != (DWORD)-1) {
            scanned = scan_suspended(question, thread);
            ResumeThread(thread);
        }
        scanned = scanned || WaitForSingleObject(thread, 1) == WAIT_OBJECT_0;
    }
    CloseHandle(thread);
    return scanned;
}

/* A thread that begins later begins outside the ranges. */
static bool scan_others(const struct question *question) {
    HANDLE threads = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
    if (threads == INVALID_HANDLE_VALUE) return false;
    THREADENTRY32 entry = {.dwSize = sizeof entry};
    bool proven = Thread32First(threads, &entry);
    for (bool more = proven; more && proven; more = Thread32Next(threads, &entry))
        if (entry.th32OwnerProcessID == GetCurrentProcessId() && entry.th32ThreadID != GetCurrentThreadId())
            proven = scan_thread(question, entry.th32ThreadID);
    CloseHandle(threads);
    return proven;
}

/* Two copies of Tenon that scanned at once could suspend each other for good. Null if there is no turn to be had. */
static HANDLE take_turn(void) {
    char name[32] = "tenon-scan-";
    _ultoa(GetCurrentProcessId(), name + strlen(name), 10);
    HANDLE turn = CreateMutexA(NULL, FALSE, name);
    if (turn) WaitForSingleObject(turn, INFINITE);
    return turn;
}

/* Sets a byte for each range that is in use. */
enum verdict __tenon_scan_threads(const struct range *ranges, size_t count, unsigned char *used) {
    struct question question = {ranges, count, used};
    ULONG_PTR limit, base;
    GetCurrentThreadStackLimits(&limit, &base);
    NT_TIB own = {.StackBase = (void *)base, .StackLimit = (void *)limit};
    HANDLE turn = note_stack(&question, &own, (uintptr_t)__builtin_dwarf_cfa(), 1) ? take_turn() : NULL;
    if (!turn) return THREAD_UNREAD;
    bool proven = scan_others(&question);
    ReleaseMutex(turn);
    CloseHandle(turn);
    return proven ? PROVEN : THREAD_UNREAD;
}
