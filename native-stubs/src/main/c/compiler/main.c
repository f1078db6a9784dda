/*
 * The compiler as an executor. Its arguments are libLLVM's path, and the milliseconds after an answer at which to end if no
 * request has come, or 0 for never. Requests come on standard input, which is a socket, and answers go back on it.
 */
#include "compiler.h"
#include "executor/inherited.h"
#include "own_start.h"
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

enum { FAILED_TO_START = 125 };

/* Memory that is given back after each request would be faulted in again for the next. */
enum { MEMORY_TO_KEEP = 16 << 20, LARGE_REQUEST = 256 << 10 };

/* Requests up to this size have one limit on memory, which is then set once. */
enum { SMALL_REQUEST = 16 << 10 };

/* One wrong bit in a count can make LLVM fill all of the machine's memory. Sound IR needs far less than this. */
static const rlim_t BASE_MEMORY = 2ul << 30, MEMORY_PER_IR_BYTE = 1000;

#define STANDARD_OUTPUT "_ZN4llvm4outsEv"
#define SET_BUFFER "_ZN4llvm11raw_ostream16SetBufferAndModeEPcmNS0_10BufferKindE"

static int jvm;
static long idle_time;
static struct rlimit memory;

/* The process ends when the JVM has closed its end. */
static size_t receive(char *into, size_t most) {
    ssize_t size;
    while ((size = recv(jvm, into, most, 0)) < 0 && errno == EINTR) continue;
    if (size <= 0) _exit(0);
    return size;
}

static void receive_all(char *into, size_t size) {
    for (size_t done = 0; done < size;) done += receive(into + done, size - done);
}

static void send_all(struct text message) {
    while (message.size) {
        ssize_t size = send(jvm, message.bytes, message.size, MSG_NOSIGNAL);
        if (size < 0 && errno != EINTR) _exit(0);
        if (size > 0) message.bytes += size, message.size -= size;
    }
}

/* This fails only if the hard limit is lower, which serves as well. */
static void limit_memory(size_t request_size) {
    rlim_t limit = BASE_MEMORY + MEMORY_PER_IR_BYTE * (request_size | (SMALL_REQUEST - 1));
    if (limit == memory.rlim_cur) return;
    memory.rlim_cur = limit;
    setrlimit(RLIMIT_DATA, &memory);
}

/* The process ends by being killed, so what passes leave in LLVM's buffer would be lost. */
static void unbuffer_output(struct job *job) {
    if (has_standard_passes(&job->request)) return;
    void *(*stream)(void) = require(job, STANDARD_OUTPUT, NULL);
    void (*set_buffer)(void *, char *, size_t, int) = require(job, SET_BUFFER, NULL);
    set_buffer(stream(), NULL, 0, 0);
}

static void serve_one(void) {
    char head[SIZE_BYTES];
    receive_all(head, sizeof head);
    size_t size = number_at(head);
    limit_memory(size);
    struct job job = {.is_alone = true};
    char *request = allocate(&job, size, 1);
    receive_all(request, size);
    run_job(&job, (struct text){request, size}, unbuffer_output);
    fflush(NULL); /* What the passes have printed is on its way before the answer is. */
    send_all(job.answer);
    bool has_llvm = job.context;
    end_job(&job);
    if (has_llvm) prepare_context();
    if (size > LARGE_REQUEST) malloc_trim(0);
}

static void *serve(void *path) {
    load_llvm(path);
    do serve_one();
    while (!idle_time || poll(&(struct pollfd){.fd = jvm, .events = POLLIN}, 1, idle_time));
    _exit(0);
}

int main(int count, char **arguments) {
    static char name[] = "tenon-compiler";
    if (count != 3) return FAILED_TO_START;
    idle_time = parse_number(arguments[2]);
    setsid(); /* Ctrl-C is for the JVM, whose shutdown hooks may still compile. */
    prctl(PR_SET_NAME, name);
    program_invocation_name = program_invocation_short_name = name;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);

    /* IR may name /dev/stdin, and a plugin may start programs. */
    close_inherited_files();
    if ((jvm = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) < 0) return FAILED_TO_START;
    close(STDIN_FILENO);
    open("/dev/null", O_RDONLY);

    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    getrlimit(RLIMIT_DATA, &memory);
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_TRIM_THRESHOLD, MEMORY_TO_KEEP);
    mallopt(M_MMAP_THRESHOLD, MEMORY_TO_KEEP);

    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    int error = pthread_create(&thread, &attributes, serve, arguments[1]);
    if (error) {
        fprintf(stderr, "cannot start a thread: %s\n", strerror(error));
        return FAILED_TO_START;
    }
    /* This is how the JVM's death shows while LLVM is busy. */
    while (poll(&(struct pollfd){.fd = jvm, .events = POLLRDHUP}, 1, -1) <= 0) continue;
    _exit(0);
}
