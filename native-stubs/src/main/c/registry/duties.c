/*
 * The destructors that each thread owes: of its thread-locals, and of the values of its keys.
 *
 * glibc runs them when the thread ends, which a pooled thread never does. So those of closed code become due, and their
 * thread runs them when it next registers one, or closes code. No other thread can: a destructor may use any thread-local.
 */
#include "registry.h"

#include <errno.h>
#include <fenv.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <threads.h>
#include <unistd.h>

int __cxa_thread_atexit_impl(void (*)(void *), void *, void *);
void *__tls_get_addr(size_t module_and_offset[2]);
extern void *__dso_handle;

/* Static TLS lies next to the thread pointer, and is far smaller than this. */
enum { NEAR_THREAD_POINTER = 1 << 20, MAX_POLL_MICROSECONDS = 1000000 };

static struct key {
    void *variable; /* where its number was put; null if the key is not one of these */
    struct owner owner;
    void (*destructor)(void *);
} keys[PTHREAD_KEYS_MAX];

static intptr_t from_thread_pointer(void *address) { return (char *)address - (char *)pthread_self(); }

/* Needs the lock, and lets go of it while the destructor runs. */
static void run(struct thread *self, struct duty *duty) {
    void *object = duty->is_value ? pthread_getspecific(duty->key) : duty->object;
    if (duty->is_value) pthread_setspecific(duty->key, NULL);
    struct duty *outer = self->running;
    self->running = duty;
    duty->state = RUNNING;
    unlock();
    if (object || !duty->is_value) duty->destructor(object);
    lock();
    duty->state = VOID;
    self->running = outer;
}

/* As at a thread's end: thread-locals before values, the newest first. */
static struct duty *next_due(struct thread *self) {
    struct duty *value = NULL;
    for (struct duty *duty = self->duties; duty; duty = duty->next)
        if (duty->state == DUE && !duty->is_value) return duty;
        else if (duty->state == DUE && !value) value = duty;
    return value;
}

/* The thread is in the middle of something else, which must not notice. */
static void run_those_due(void) {
    struct thread *self = this_thread_if_known();
    if (!self || !__atomic_load_n(&self->has_work, __ATOMIC_ACQUIRE) || self->running) return;
    int error = errno;
    fenv_t modes;
    fegetenv(&modes);
    lock();
    for (struct duty *duty; !self->runs_closed_code && (duty = next_due(self));) run(self, duty);
    for (struct duty **link = &self->duties, *duty; (duty = *link);)
        if (duty->state == VOID) *link = duty->next, free(duty);
        else link = &duty->next;
    self->has_work = false;
    leave_if_idle(self);
    unlock();
    fesetenv(&modes);
    errno = error;
}

static void set_state(struct thread *thread, struct duty *duty, int state) {
    duty->state = state;
    __atomic_store_n(&thread->has_work, true, __ATOMIC_RELEASE);
}

/* Null if there is no memory. What closed code registers for itself while it is destroyed is due at once. */
static struct thread *add(struct duty duty) {
    struct duty *added = malloc(sizeof *added);
    lock();
    struct thread *self = added ? this_thread() : NULL;
    if (self) {
        struct duty *cause = self->running;
        if (cause && self->has_work && cause->owner.first == duty.owner.first) {
            duty.round = cause->round + 1;
            duty.state = duty.is_value && duty.round >= PTHREAD_DESTRUCTOR_ITERATIONS ? VOID : DUE;
        }
        duty.next = self->duties;
        *added = duty;
        self->duties = added;
    }
    unlock();
    if (!self) free(added);
    return self;
}

/* glibc has one of these for each thread, and destroys the values itself afterwards. */
static void destroy_thread_locals(void *record) {
    struct thread *self = record;
    lock();
    for (struct duty *duty = self->duties; duty;)
        if (!duty->is_value && duty->state < RUNNING) run(self, duty), duty = self->duties;
        else duty = duty->next;
    self->has_exit_hook = false;
    unlock();
}

static int find_block(struct dl_phdr_info *module, __attribute__((unused)) size_t size, void *sought) {
    struct duty *duty = sought;
    uintptr_t offset = (uintptr_t)duty->object - (uintptr_t)module->dlpi_tls_data;
    for (int i = 0; module->dlpi_tls_data && i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_TLS && offset < module->dlpi_phdr[i].p_memsz)
            duty->place = (struct place){IN_BLOCK, module->dlpi_tls_modid, offset};
    return duty->place.kind != NOWHERE;
}

/* An inline variable is registered by whichever code uses it first, so where it lies tells when it may be destroyed. */
EXPORT int tenon_add_destructor(void (*destructor)(void *), void *object, void *owner, void *session) {
    run_those_due();
    struct duty duty = {.owner = {(uintptr_t)owner, (uintptr_t)session}, .destructor = destructor, .object = object};
    if (object && !dl_iterate_phdr(find_block, &duty) && labs(from_thread_pointer(object)) < NEAR_THREAD_POINTER)
        duty.place = (struct place){AT_FIXED_OFFSET, 0, from_thread_pointer(object)};
    struct thread *self = add(duty);
    if (!self) return -1;
    if (self->has_exit_hook) return 0;
    self->has_exit_hook = true;
    return __cxa_thread_atexit_impl(destroy_thread_locals, self, &__dso_handle);
}

EXPORT int tenon_thread_atexit(void (*destructor)(void *), void *object, void *dso_handle) {
    return tenon_add_destructor(destructor, object, dso_handle ? dso_handle : (void *)destructor, NULL);
}

EXPORT int tenon_add_key(pthread_key_t *key, void (*destructor)(void *), void *owner, void *other_owner) {
    int error = pthread_key_create(key, destructor);
    if (error) return error;
    lock();
    keys[*key] = (struct key){key, {(uintptr_t)owner, (uintptr_t)other_owner}, destructor};
    unlock();
    return 0;
}

static int holds(struct dl_phdr_info *module, __attribute__((unused)) size_t size, void *address) {
    for (const ElfW(Phdr) *segment = module->dlpi_phdr; segment < module->dlpi_phdr + module->dlpi_phnum; segment++)
        if (segment->p_type == PT_LOAD && (uintptr_t)address - module->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return 1;
    return 0;
}

/* A key is the library's that has its variable, and cannot outlive its destructor. A tail call would hide the caller. */
EXPORT int tenon_key_create(pthread_key_t *key, void (*destructor)(void *)) {
    return tenon_add_key(key, destructor, dl_iterate_phdr(holds, key) ? key : NULL, destructor);
}

/* As POSIX has it, the values are now their maker's to destroy. A thread that is ending may be doing that. */
static int delete_key(pthread_key_t key) {
    for (struct thread *thread = threads; thread; thread = thread->next)
        for (struct duty *duty = thread->duties; duty; duty = duty->next)
            if (duty->is_value && duty->key == key && duty->state < RUNNING && !is_ending(thread))
                set_state(thread, duty, VOID);
    if (key < PTHREAD_KEYS_MAX) keys[key] = (struct key){0};
    return pthread_key_delete(key);
}

EXPORT int tenon_key_delete(pthread_key_t key) {
    lock();
    int error = delete_key(key);
    unlock();
    return error;
}

/* Describes the first of an owner's keys from this number on, and returns its number; or -1. */
EXPORT long tenon_next_key(uintptr_t owner, long from, void *variable_and_destructor[2]) {
    lock();
    while (from < PTHREAD_KEYS_MAX && keys[from].owner.first != owner) from++;
    if (from < PTHREAD_KEYS_MAX) variable_and_destructor[0] = keys[from].variable, variable_and_destructor[1] = keys[from].destructor;
    unlock();
    return from < PTHREAD_KEYS_MAX ? from : -1;
}

EXPORT void tenon_hand_over_key(long key, uintptr_t owner) {
    lock();
    keys[key].owner.first = owner;
    for (struct thread *thread = threads; thread; thread = thread->next)
        for (struct duty *duty = thread->duties; duty; duty = duty->next)
            if (duty->is_value && duty->key == key) duty->owner.first = owner;
    unlock();
}

static void note_value(pthread_key_t key, bool is_set) {
    struct thread *self = this_thread_if_known();
    for (struct duty *duty = self ? self->duties : NULL; duty; duty = duty->next)
        if (duty->is_value && duty->key == key && duty->state < RUNNING) {
            if (is_set) return;
            lock();
            set_state(self, duty, VOID);
            unlock();
        }
    if (is_set) add((struct duty){.owner = keys[key].owner, .destructor = keys[key].destructor, .is_value = true, .key = key});
}

EXPORT int tenon_setspecific(pthread_key_t key, const void *value) {
    bool changes = key < PTHREAD_KEYS_MAX && keys[key].destructor && !value != !pthread_getspecific(key);
    if (changes && value) run_those_due();
    int error = pthread_setspecific(key, value);
    if (changes && !error) note_value(key, value);
    return error;
}

EXPORT int tenon_tss_create(tss_t *key, tss_dtor_t destructor) { return tenon_key_create(key, destructor) ? thrd_error : thrd_success; }
EXPORT int tenon_tss_set(tss_t key, void *value) { return tenon_setspecific(key, value) ? thrd_error : thrd_success; }

static bool has_variables(void) {
    for (struct thread *thread = threads; thread; thread = thread->next)
        for (struct duty *duty = thread->duties; duty; duty = duty->next)
            if (duty->state == WAITING && duty->place.kind == AT_FIXED_OFFSET) return true;
    return false;
}

/* The thread-locals in this part of a module's block belong to closed code. */
EXPORT void tenon_retire_variables(size_t module, intptr_t start, intptr_t end) {
    lock();
    bool any_fixed = has_variables();
    unlock();
    /* If the block has no fixed offset, this lies outside static TLS, and matches nothing. */
    intptr_t fixed = any_fixed ? from_thread_pointer(__tls_get_addr((size_t[]){module, 0})) : 0;
    lock();
    for (struct thread *thread = threads; thread; thread = thread->next)
        for (struct duty *duty = thread->duties; duty; duty = duty->next) {
            bool is_fixed = duty->place.kind == AT_FIXED_OFFSET && any_fixed;
            intptr_t offset = is_fixed ? duty->place.offset - fixed : duty->place.offset;
            if (duty->state == WAITING && (is_fixed || duty->place.module == module) && offset >= start && offset < end)
                set_state(thread, duty, DUE);
        }
    unlock();
}

/* Which of an owner's duties become due, beside the values of keys. */
enum extent { NAMED_OBJECTS, UNNAMED_OBJECTS_TOO, VARIABLES_TOO };

static enum extent extent_of(const struct duty *duty) {
    return duty->place.kind != NOWHERE ? VARIABLES_TOO : duty->object || duty->is_value ? NAMED_OBJECTS : UNNAMED_OBJECTS_TOO;
}

static void retire(struct range range, enum extent extent) {
    lock();
    for (struct thread *thread = threads; thread; thread = thread->next) {
        thread->runs_closed_code |= is_owned(thread->code, range);
        for (struct duty *duty = thread->duties; duty; duty = duty->next)
            if (duty->state == WAITING && extent_of(duty) <= extent && is_owned(duty->owner, range))
                set_state(thread, duty, DUE);
    }
    unlock();
}

/* The code or the record in this range has closed. An array's destructor takes no object, and so may be another's. */
EXPORT void tenon_retire(uintptr_t start, uintptr_t end, long arrays_too) {
    retire((struct range){start, end}, arrays_too ? UNNAMED_OBJECTS_TOO : NAMED_OBJECTS);
}

EXPORT void tenon_run_due(void) { run_those_due(); }

/* For when Tenon itself goes, and with it all its code: returns once no thread owes this range a destructor. */
EXPORT void tenon_retire_and_wait(uintptr_t start, uintptr_t end) {
    retire((struct range){start, end}, VARIABLES_TOO);
    for (useconds_t pause = 100; tenon_thread_use(start, end, false) == DESTRUCTORS_DUE; pause += pause < MAX_POLL_MICROSECONDS ? pause / 2 : 0)
        usleep(pause);
}

/* Code has gone. Its last destructors may have registered more, and it may have left its keys behind. */
EXPORT void tenon_forget(uintptr_t start, uintptr_t end) {
    struct range range = {start, end};
    lock();
    for (pthread_key_t key = 0; key < PTHREAD_KEYS_MAX; key++)
        if (keys[key].variable && is_owned(keys[key].owner, range)) delete_key(key);
    for (struct thread *thread = threads; thread; thread = thread->next)
        for (struct duty *duty = thread->duties; duty; duty = duty->next)
            if (duty->state < RUNNING && is_owned(duty->owner, range)) set_state(thread, duty, VOID);
    unlock();
}
