/* Asks Java for a lazy function, and hides from the caller what the JVM does to a thread. */
#include "machine.h"
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

enum { LINK_FAILED = 125, SECONDS_TO_EXIT = 5 };

/* LazyCalls.java answers so when the call has nowhere to go. */
#define GIVE_UP ((void *)1)

/* The linker writes it in front of the stubs' slots. */
struct lazy_stubs {
    void *entry;
    void *(*bind)(uint64_t key, uint64_t function);
    uint64_t key;
};

void *__tenon_lazy_bind(const struct lazy_stubs *stubs, uint64_t function) {
    int error = errno, cancellation;
    sigset_t mask;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    sigset_t faults;
    sigemptyset(&faults);
    sigaddset(&faults, SIGSEGV);
    sigaddset(&faults, SIGBUS);
    sigaddset(&faults, SIGFPE);
    sigaddset(&faults, SIGILL);
    pthread_sigmask(SIG_UNBLOCK, &faults, &mask);
    /* Java code expects the default rounding, and no traps. The caller restores the modes. */
    reset_float_modes();
    void *target = stubs->bind(stubs->key, function);
    /* No answer means that the JVM has stopped. The process is about to end, with a status of its own. */
    if (!target) sleep(SECONDS_TO_EXIT);
    if (!target || target == GIVE_UP) {
        /* As the system's loader does. Exit handlers may be lazy too. */
        fflush(NULL);
        _exit(LINK_FAILED);
    }
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    pthread_setcancelstate(cancellation, NULL);
    errno = error;
    return target;
}
