/* Where Windows keeps a thread's record, and how that hears of the thread's end. */
#include "coff/thread.h"

/* Where the thread environment block has its own address, its first slots, and a pointer to the rest. */
enum { TEB_SELF = 0x30, TEB_SLOTS = 0x1480, TEB_MORE_SLOTS = 0x1780 };

BOOLEAN RtlDllShutdownInProgress(void);

/* For thread_vector.S. */
uint64_t thread_slots_field, thread_slot_offset;

static DWORD slot, ending_slot;
static bool is_released;

void end_this_thread(void) {
    struct thread *thread = TlsGetValue(slot);
    if (!thread) return;
    detach_thread(thread);
    TlsSetValue(slot, NULL);
    FlsSetValue(ending_slot, NULL);
    forget_thread(thread);
    free(thread);
}

/* Windows also calls this for a fiber that is deleted, whose thread goes on, and for every thread when the slot goes. */
static void on_end(void *thread) {
    if (is_released) return forget_thread(thread), free(thread);
    bool is_other_fiber = IsThreadAFiber() && FlsGetValue(ending_slot) != thread;
    if (!RtlDllShutdownInProgress() && TlsGetValue(slot) == thread && !is_other_fiber) end_this_thread();
}

static void destroy_own_variables(void) {
    struct thread *thread = TlsGetValue(slot);
    if (thread) destroy_variables(thread);
}

__attribute__((constructor)) static void take_slots(void) {
    slot = TlsAlloc();
    ending_slot = FlsAlloc(on_end);
    if (slot == TLS_OUT_OF_INDEXES || ending_slot == FLS_OUT_OF_INDEXES) abort();
    bool is_first = slot < TLS_MINIMUM_AVAILABLE;
    thread_slots_field = is_first ? TEB_SELF : TEB_MORE_SLOTS;
    thread_slot_offset = is_first ? TEB_SLOTS + slot * sizeof(void *) : (slot - TLS_MINIMUM_AVAILABLE) * sizeof(void *);
    destroy_thread_variables = destroy_own_variables;
}

/* Called by HelperSetup.java, once no thread has a destructor left to run. FlsFree waits for a callback that is running. */
void __tenon_before_release(void) {
    is_released = true;
    destroy_thread_variables = NULL;
    FlsFree(ending_slot);
    TlsFree(slot);
}

struct thread *this_thread(void) {
    DWORD error = GetLastError();
    struct thread *thread = TlsGetValue(slot);
    if (!thread) {
        thread = new_thread();
        TlsSetValue(slot, thread);
        FlsSetValue(ending_slot, thread);
    }
    SetLastError(error);
    return thread;
}

struct thread *catch_up(void) {
    DWORD error = GetLastError();
    struct thread *thread = update_thread(this_thread());
    SetLastError(error);
    return thread;
}

char *reserve_region(void) {
    char *region = VirtualAlloc(NULL, REGION_SIZE, MEM_RESERVE, PAGE_READWRITE);
    if (!region) abort();
    return region;
}

void commit_pages(char *start, size_t size) {
    if (size > 0 && !VirtualAlloc(start, size, MEM_COMMIT, PAGE_READWRITE)) abort();
}

void release_region(char *region) { VirtualFree(region, 0, MEM_RELEASE); }

int __tenon_thread_atexit(void (*function)(void *), void *object, UNUSED_3, struct unit *caller) {
    return add_thread_destructor(function, object, caller);
}
