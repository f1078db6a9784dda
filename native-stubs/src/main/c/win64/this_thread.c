/* Where Linux keeps a thread's record, and how that hears of the thread's end. */
#include "coff/thread.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Served for this unit, so its code stays until every thread that it knows has ended. */
int __cxa_thread_atexit_impl(void (*)(void *), void *, void *);
extern struct unit __dso_handle;

HIDDEN __thread struct thread *current_thread;

static void end_thread(void *ending) {
    struct thread *thread = ending;
    detach_thread(thread);
    if (is_exiting) return; /* Exit handlers may still use the rest. */
    if (thread->empty_slots) thread->empty_slots(thread);
    forget_thread(thread);
    if (thread->finished) thread->finished(thread->handle);
    current_thread = NULL;
    free(thread);
}

struct thread *this_thread(void) {
    if (!current_thread) __cxa_thread_atexit_impl(end_thread, current_thread = new_thread(), &__dso_handle);
    return current_thread;
}

struct thread *catch_up(void) {
    int error = errno;
    struct thread *thread = update_thread(this_thread());
    errno = error;
    return thread;
}

char *reserve_region(void) {
    char *region = mmap(NULL, REGION_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (region == MAP_FAILED) give_up("no address space for thread-locals");
    madvise(region, REGION_SIZE, MADV_NOHUGEPAGE);
    return region;
}

/* Linux does that when a page is touched. */
void commit_pages(UNUSED char *start, UNUSED size_t size) {}

void release_region(char *region) { munmap(region, REGION_SIZE); }

ADAPT(int, __cxa_thread_atexit, win64_function function, void *object, UNUSED_3, struct unit *caller) {
    return add_thread_destructor(function, object, caller);
}

ADAPT(int, __tlregdtor, win64_function function, UNUSED_2, UNUSED_3, struct unit *caller) {
    return add_thread_destructor(function, NULL, caller);
}
