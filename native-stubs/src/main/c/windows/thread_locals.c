/*
 * Thread-locals, and what hears of a thread's beginning and end. Windows keeps both only for images that it has loaded
 * from a file, so the linker turns each load from gs:0x58 into a call of thread_vector.S.
 *
 * All modules count as number 0. A thread reserves one region when it first needs it, in which ThreadStorage.java gives
 * each block its offset. So a thread that is older than a link catches up with it at its next access.
 */
#include "support.h"
#include <string.h>

/* ThreadStorage.java and AdaptedLinkage.java have the same numbers. */
enum { REGION_SIZE = 256 << 20, GUARD_OFFSET = 4, EPOCH_OFFSET = 8 };
enum kind { EARLY_CALLBACKS, INITIALIZERS, LATE_CALLBACKS };

/* Where the thread environment block has its own address, its first slots, and a pointer to the rest. */
enum { TEB_SELF = 0x30, TEB_SLOTS = 0x1480, TEB_MORE_SLOTS = 0x1780 };

/* thread_vector.S knows the first two fields. */
struct thread {
    char *region; /* also the one element of the array that gs:0x58 would point to */
    uint64_t generation;
    uint64_t hooks_seen;
    struct destructor *destructors; /* the newest first */
};

struct block {
    struct block *next;
    uint64_t sequence;
    const void *initial;
    size_t offset, size;
};

/* One object's piece of .CRT$XL or .CRT$XD; or, with no pieces, the destructor of a slot of MinGW's. */
struct hook {
    struct hook *next;
    uint64_t sequence;
    const PIMAGE_TLS_CALLBACK *begin, *end;
    void *image;
    enum kind kind;
    struct thread *postponed_on; /* the thread that starts the library runs initializers after its constructors */
    unsigned running;
    DWORD key;
    void (*destroy)(void *);
};

struct destructor {
    struct destructor *next;
    void (*function)(void *);
    void *object;
    struct unit *unit;
};

BOOLEAN RtlDllShutdownInProgress(void);

uint64_t thread_generation = 1;
uint64_t thread_slots_field, thread_slot_offset;

static DWORD slot, ending_slot;
static bool is_released;
static SRWLOCK lock;
static CONDITION_VARIABLE hook_returned;
static struct block *blocks; /* the newest first */
static struct hook *hooks;   /* the oldest first */

static void call(const struct hook *hook, DWORD reason) {
    for (const PIMAGE_TLS_CALLBACK *function = hook->begin; function < hook->end; function++)
        if (*function) (*function)(hook->image, reason, NULL);
    void *value = hook->destroy && reason == DLL_THREAD_DETACH ? TlsGetValue(hook->key) : NULL;
    if (value) TlsSetValue(hook->key, NULL), hook->destroy(value);
}

/* Lets go of the lock meanwhile. */
static void run(struct hook *hook, DWORD reason) {
    hook->running++;
    ReleaseSRWLockExclusive(&lock);
    call(hook, reason);
    AcquireSRWLockExclusive(&lock);
    hook->running--;
    WakeAllConditionVariable(&hook_returned);
}

static void detach(enum kind kind) {
    AcquireSRWLockExclusive(&lock);
    for (struct hook *hook = hooks; hook; hook = hook->next)
        if (hook->kind == kind) run(hook, DLL_THREAD_DETACH);
    ReleaseSRWLockExclusive(&lock);
}

static void destroy_variables(void) {
    struct thread *thread = TlsGetValue(slot);
    for (struct destructor *newest; thread && (newest = thread->destructors); free(newest)) {
        thread->destructors = newest->next;
        newest->function(newest->object);
        if (newest->unit) __atomic_add_fetch(&newest->unit->thread_destructors_done.count, 1, __ATOMIC_SEQ_CST);
    }
}

static void forget(struct thread *thread) {
    if (thread->region) VirtualFree(thread->region, 0, MEM_RELEASE);
    free(thread);
}

void end_this_thread(void) {
    struct thread *thread = TlsGetValue(slot);
    if (!thread) return;
    detach(EARLY_CALLBACKS);
    destroy_variables();
    detach(LATE_CALLBACKS);
    destroy_variables();
    TlsSetValue(slot, NULL);
    FlsSetValue(ending_slot, NULL);
    forget(thread);
}

/* Windows also calls this for a fiber that is deleted, whose thread goes on, and for every thread when the slot goes. */
static void on_end(void *thread) {
    if (is_released) return forget(thread);
    bool is_other_fiber = IsThreadAFiber() && FlsGetValue(ending_slot) != thread;
    if (!RtlDllShutdownInProgress() && TlsGetValue(slot) == thread && !is_other_fiber) end_this_thread();
}

__attribute__((constructor)) static void take_slots(void) {
    slot = TlsAlloc();
    ending_slot = FlsAlloc(on_end);
    if (slot == TLS_OUT_OF_INDEXES || ending_slot == FLS_OUT_OF_INDEXES) abort();
    bool is_first = slot < TLS_MINIMUM_AVAILABLE;
    thread_slots_field = is_first ? TEB_SELF : TEB_MORE_SLOTS;
    thread_slot_offset = is_first ? TEB_SLOTS + slot * sizeof(void *) : (slot - TLS_MINIMUM_AVAILABLE) * sizeof(void *);
    destroy_thread_variables = destroy_variables;
}

/* Called by Afterlife.java, once no thread has a destructor left to run. FlsFree waits for a callback that is running. */
void __tenon_before_release(void) {
    is_released = true;
    destroy_thread_variables = NULL;
    FlsFree(ending_slot);
    TlsFree(slot);
}

static void commit(char *start, size_t size) {
    if (size > 0 && !VirtualAlloc(start, size, MEM_COMMIT, PAGE_READWRITE)) abort();
}

static void copy_new_blocks(struct thread *thread) {
    if (!thread->region && blocks) {
        if (!(thread->region = VirtualAlloc(NULL, REGION_SIZE, MEM_RESERVE, PAGE_READWRITE))) abort();
        commit(thread->region, EPOCH_OFFSET + sizeof(int32_t));
        thread->region[GUARD_OFFSET] = true;
        *(int32_t *)(thread->region + EPOCH_OFFSET) = INT32_MIN;
    }
    for (const struct block *block = blocks; block && block->sequence > thread->generation; block = block->next) {
        commit(thread->region + block->offset, block->size);
        memcpy(thread->region + block->offset, block->initial, block->size);
    }
    thread->generation = thread_generation;
}

struct thread *catch_up(void) {
    DWORD error = GetLastError();
    struct thread *thread = TlsGetValue(slot);
    if (!thread) {
        thread = allocate(sizeof *thread);
        TlsSetValue(slot, thread);
        FlsSetValue(ending_slot, thread);
    }
    AcquireSRWLockExclusive(&lock);
    copy_new_blocks(thread);
    for (struct hook *hook = hooks; hook; hook = hook->next)
        if (hook->sequence > thread->hooks_seen) thread->hooks_seen = hook->sequence, run(hook, DLL_THREAD_ATTACH);
    ReleaseSRWLockExclusive(&lock);
    SetLastError(error);
    return thread;
}

int32_t *thread_epoch(void) { return (int32_t *)(catch_up()->region + EPOCH_OFFSET); }

static uint64_t next_generation(void) { return __atomic_add_fetch(&thread_generation, 1, __ATOMIC_RELEASE); }

struct block *win64_add_block(const void *initial, size_t offset, size_t size) {
    struct block *block = allocate(sizeof *block);
    AcquireSRWLockExclusive(&lock);
    *block = (struct block){blocks, next_generation(), initial, offset, size};
    blocks = block;
    ReleaseSRWLockExclusive(&lock);
    return block;
}

void win64_remove_block(struct block *block) {
    AcquireSRWLockExclusive(&lock);
    struct block **link = &blocks;
    while (*link != block) link = &(*link)->next;
    *link = block->next;
    ReleaseSRWLockExclusive(&lock);
    free(block);
}

static void remove_hook(struct hook *hook) {
    if (hook->kind != INITIALIZERS) call(hook, DLL_PROCESS_DETACH);
    AcquireSRWLockExclusive(&lock);
    while (hook->running > 0 && !is_exiting) SleepConditionVariableSRW(&hook_returned, &lock, INFINITE, 0);
    struct hook **link = &hooks;
    while (*link != hook) link = &(*link)->next;
    *link = hook->next;
    if (hook->running == 0) free(hook);
    ReleaseSRWLockExclusive(&lock);
}

static void add_hook(struct hook wanted, struct unit *unit) {
    struct thread *thread = catch_up();
    struct hook *hook = allocate(sizeof *hook), **link = &hooks;
    *hook = wanted;
    AcquireSRWLockExclusive(&lock);
    hook->sequence = thread->hooks_seen = next_generation();
    while (*link) link = &(*link)->next;
    *link = hook;
    if (hook->kind == INITIALIZERS) hook->postponed_on = thread, thread->region[GUARD_OFFSET] = false;
    else run(hook, DLL_PROCESS_ATTACH);
    ReleaseSRWLockExclusive(&lock);
    when_unit_goes(remove_hook, hook, unit, false);
}

void win64_add_hook(const void *begin, const void *end, void *image, enum kind kind, struct unit *unit) {
    add_hook((struct hook){.begin = begin, .end = end, .image = image, .kind = kind}, unit);
}

int __tenon_key_destructor(DWORD key, void (*destroy)(void *), UNUSED_3, struct unit *caller) {
    if (destroy) add_hook((struct hook){.kind = LATE_CALLBACKS, .key = key, .destroy = destroy}, caller);
    return 0;
}

STATIC(int, __mingwthr_remove_key_dtor, DWORD key) {
    AcquireSRWLockExclusive(&lock);
    for (struct hook *hook = hooks; hook; hook = hook->next)
        if (hook->key == key) hook->destroy = NULL;
    ReleaseSRWLockExclusive(&lock);
    return 0;
}

void win64_run_postponed_hooks(void) {
    struct thread *thread = catch_up();
    thread->region[GUARD_OFFSET] = true;
    AcquireSRWLockExclusive(&lock);
    for (struct hook *hook = hooks; hook; hook = hook->next)
        if (hook->postponed_on == thread) hook->postponed_on = NULL, run(hook, DLL_THREAD_ATTACH);
    ReleaseSRWLockExclusive(&lock);
}

/* Called where __tls_guard is false. */
ALSO("own.__dyn_tls_on_demand_init", "win64_run_postponed_hooks");

int __tenon_thread_atexit(void (*function)(void *), void *object, UNUSED_3, struct unit *caller) {
    struct thread *thread = catch_up();
    struct destructor *destructor = allocate(sizeof *destructor);
    if (caller) __atomic_add_fetch(&caller->thread_destructors, 1, __ATOMIC_SEQ_CST);
    *destructor = (struct destructor){thread->destructors, function, object, caller};
    thread->destructors = destructor;
    return 0;
}
