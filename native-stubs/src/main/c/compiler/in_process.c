/* The compiler as a shared library in the JVM. An answer is null for want of memory, and goes back to tenon_free. */
#include "compiler.h"
#include <pthread.h>
#include <stdlib.h>

#define EXPORTED __attribute__((visibility("default")))

struct call {
    struct text request;
    char *answer;
};

static char *take_answer(struct job *job) {
    char *answer = malloc(job->answer.size);
    if (answer) memcpy(answer, job->answer.bytes, job->answer.size);
    end_job(job);
    return answer;
}

static void load(struct job *job, const char *path) {
    if (setjmp(job->failed)) return;
    load_llvm(path);
    check_llvm(job);
    if (!equal(path, llvm_path))
        fail(job, "HOST_FAILURE", ANY_FILE, format(job, "cannot use %s, since this process already compiles with %s", path, llvm_path));
    answer_with(job, text_of(""));
}

/* Comes before the first request. */
EXPORTED char *tenon_load_llvm(const char *path) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct job job = {0};
    char *copy = strdup(path);
    if (!copy) return NULL;
    pthread_mutex_lock(&lock);
    load(&job, copy);
    if (llvm_path != copy) free(copy);
    pthread_mutex_unlock(&lock);
    return take_answer(&job);
}

static void *run_call(void *argument) {
    struct call *call = argument;
    struct job job = {0};
    run_job(&job, call->request, NULL);
    call->answer = take_answer(&job);
    return NULL;
}

/* The caller's thread may have little stack. */
EXPORTED char *tenon_compile(const char *request, size_t size) {
    struct call call = {{request, size}, NULL};
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    if (pthread_create(&thread, &attributes, run_call, &call) == 0) pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    return call.answer;
}

EXPORTED void tenon_free(char *answer) { free(answer); }
