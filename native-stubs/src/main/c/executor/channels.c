/* The executor's end of the channels: it serves the JVM's calls, and makes upcalls. */
#include "executor.h"
#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/*
 * For this long a waiting thread only offers its core to others: sleeping and waking cost about as much. After it has
 * woken the JVM's thread it allows for that thread's waking, or each would always find the other asleep.
 */
enum { YIELDING_NANOS = 50000, AFTER_WAKING_NANOS = 250000 };

int programs_jvm;

static __thread int has_woken;

static __thread struct channel *own;

/* Its destructor tells of a thread that ends with a channel. */
static pthread_key_t has_channel;

static void relax(void) {
#ifdef __x86_64__
    __builtin_ia32_pause();
#else
    __asm__ volatile("isb");
#endif
}

static int64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static int is_own_turn(struct channel *channel) {
    return __atomic_load_n(&channel->turn, __ATOMIC_ACQUIRE) & EXECUTORS_TURN;
}

/* One that nobody has reaped still has its number, but no executable. */
static int jvm_has_ended(void) {
    char path[32], target;
    snprintf(path, sizeof path, "/proc/%d/exe", programs_jvm);
    return readlink(path, &target, 1) < 0 && errno == ENOENT && access("/proc/self", F_OK) == 0;
}

static void await_turn(struct channel *channel) {
    for (uint32_t spins = control->spins; spins > 0; spins--) {
        if (is_own_turn(channel)) return;
        relax();
    }
    int error = errno;
    int64_t end = now() + (has_woken ? AFTER_WAKING_NANOS : YIELDING_NANOS);
    while (!is_own_turn(channel) && now() < end) sched_yield();
    while (!is_own_turn(channel)) {
        uint32_t awake = JVMS_TURN;
        __atomic_compare_exchange_n(&channel->turn, &awake, SLEEPING, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
        syscall(SYS_futex, &channel->turn, FUTEX_WAIT, SLEEPING, programs_jvm ? &(struct timespec){.tv_sec = 1} : NULL);
        if (programs_jvm && !is_own_turn(channel) && jvm_has_ended()) give_up("tenon: error: the JVM that links this program has ended\n");
    }
    errno = error;
}

static void post(struct channel *channel, enum message message) {
    channel->message = message;
    has_woken = __atomic_exchange_n(&channel->turn, JVMS_TURN, __ATOMIC_SEQ_CST) & SLEEPING;
    if (has_woken) syscall(SYS_futex, &channel->turn, FUTEX_WAKE, 1);
}

void ring_bell(void) {
    __atomic_add_fetch(&control->bell, 1, __ATOMIC_SEQ_CST);
    syscall(SYS_futex, &control->bell, FUTEX_WAKE, INT_MAX);
}

static void call(struct channel *channel) {
    struct registers registers = {0};
    const uint64_t *word = channel->words + 1;
    for (unsigned i = 0; i < channel->generals; i++) registers.general[i] = *word++;
    for (unsigned i = 0; i < channel->vectors; i++) registers.vector[i] = *word++;
    registers.stack = word;
    int keeps_modes = channel->message == CALL_KEEPING_MODES && !programs_jvm;
    uint64_t modes = keeps_modes ? float_modes() : 0;
    struct results results = {0};
    call_with(&registers, channel->stack_words, channel->words[0], &results);
    if (is_fork) _exit(0); /* There is no Java here to return to. */
    if (keeps_modes) set_float_modes(modes);
    channel->error = errno;
    memcpy(channel->words, &results, sizeof results);
    post(channel, RETURN);
}

/* Answers the call that is under way, which is never to return. */
void release_caller(void) { post(own, RETURN); }

/* Returns at the first message that asks for nothing. */
static void serve(struct channel *channel) {
    for (;;) {
        await_turn(channel);
        if (channel->message == GREETING) post(channel, RETURN);
        else if (channel->message == CALL || channel->message == CALL_KEEPING_MODES) call(channel);
        else return;
    }
}

void serve_thread(struct channel *channel) {
    own = channel;
    channel->thread = syscall(SYS_gettid);
    pthread_setspecific(has_channel, channel);
    serve(channel);
    /* The Java thread has ended. A destructor that makes an upcall gets another channel. */
    pthread_setspecific(has_channel, own = NULL);
    __atomic_store_n(&channel->state, FREE, __ATOMIC_RELEASE);
}

static void *run_thread(void *channel) {
    serve_thread(channel);
    return NULL;
}

/* Returns an error number. */
long start_thread(size_t index) {
    pthread_t thread;
    int error = pthread_create(&thread, NULL, run_thread, channel_at(index));
    if (!error) pthread_detach(thread);
    return error;
}

/* For a thread that no Java thread has called. */
static struct channel *claim_channel(void) {
    for (uint32_t i = 0; i < CHANNELS - FIRST_UPCALL_CHANNEL; i++) {
        struct channel *channel = channel_at(FIRST_UPCALL_CHANNEL + i);
        uint32_t expected = FREE;
        if (!__atomic_compare_exchange_n(&channel->state, &expected, CLAIMED, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
            continue;
        for (uint32_t known = 0; known <= i;)
            if (__atomic_compare_exchange_n(&control->upcall_channels, &known, i + 1, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
                break;
        channel->turn = EXECUTORS_TURN;
        channel->thread = syscall(SYS_gettid);
        pthread_setspecific(has_channel, channel);
        __atomic_store_n(&channel->state, UNSERVED, __ATOMIC_SEQ_CST);
        ring_bell();
        return channel;
    }
    report_and_end(TOO_MANY_THREADS);
}

static void thread_ended(void *value) {
    struct channel *channel = value;
    if (is_fork || (programs_jvm && channel == channel_at(0))) return;
    if (channel < channel_at(FIRST_UPCALL_CHANNEL)) report_and_end(THREAD_EXIT);
    own = NULL;
    post(channel, QUIT);
}

/* Called by upcall_entry. */
void upcall(uint64_t number, const struct registers *registers, struct results *results) {
    if (is_fork) give_up("tenon: a forked process cannot call Java\n");
    int error = errno;
    struct channel *channel = own = own ? own : claim_channel();
    channel->words[0] = number;
    memcpy(channel->words + 1, registers, sizeof *registers);
    post(channel, UPCALL);
    serve(channel);
    memcpy(results, channel->words, sizeof *results);
    errno = error;
}

void prepare_channels(void) { pthread_key_create(&has_channel, thread_ended); }
