#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/ifunc.h>

extern char __aarch64_have_lse_atomics;

static uint64_t first, second;
static int chosen(void) { return 7; }

static void *resolve(uint64_t hwcap, const __ifunc_arg_t *more) {
    first = hwcap;
    second = more->_size >= 24 && more->_hwcap == (hwcap & ~_IFUNC_ARG_HWCAP) ? more->_hwcap2 : UINT64_MAX;
    return chosen;
}

int choice(void) __attribute__((ifunc("resolve")));

static long total;

static void *count(void *unused) {
    for (int i = 0; i < 10000; i++) __atomic_fetch_add(&total, 1, __ATOMIC_SEQ_CST);
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, 0, count, 0);
    count(0);
    pthread_join(thread, 0);
    printf("%d %lx %lx %ld %d\n", choice(), first, second, total, __aarch64_have_lse_atomics);
}
