/* The start and the end of a program's executor. RemoteProgram.java has the other side. */
#include "executor/executor.h"
#include "own_start.h"
#include "process/process.h"
#include "program.h"
#include "run_folder.h"
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#define FOR_JVM __attribute__((visibility("default")))
#define SETTINGS "TENON_EXECUTOR="

static struct arguments arguments;

/* The last that begins so, or null. */
static char **variable(const char *start) {
    char **found = NULL;
    for (char **entry = arguments.vector + arguments.count + 1; *entry; entry++) found = strncmp(*entry, start, strlen(start)) ? found : entry;
    return found;
}

/* Go's runtime walks from argv past the environment to the auxiliary vector, so what comes before moves up to close the gap. */
static void drop(char **word) {
    if (!word) return;
    memmove(arguments.vector + 1, arguments.vector, (word - arguments.vector) * sizeof *word);
    arguments.vector++;
}

/* A child is started through the loader, which puts the executor's path first. */
static void drop_own_words(int is_child) {
    struct arguments old = arguments;
    drop(variable(SETTINGS));
    drop(variable("GLIBC_TUNABLES="));
    arguments.count -= is_child, arguments.vector += is_child;
    ((long *)arguments.vector)[-1] = arguments.count;
    environ = arguments.vector + arguments.count + 1;
    give_loader_arguments(old, arguments);
    char *name = arguments.vector[0], *slash = strrchr(name, '/');
    program_invocation_name = name, program_invocation_short_name = slash ? slash + 1 : name;
    prctl(PR_SET_NAME, program_invocation_short_name);
}

/* The signal comes when the thread that started this process ends, so the JVM keeps that thread. */
static void become_child(void) {
    sigset_t quit;
    sigemptyset(&quit);
    sigaddset(&quit, SIGQUIT); /* which all of a JVM's threads but one block */
    sigprocmask(SIG_UNBLOCK, &quit, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != programs_jvm) _exit(FAILED_TO_START);
    close_inherited_files();
}

/* The settings are the JVM's number, its descriptor of the shared file, the place of the control in it, and 1 for a child. */
int main(int count, char **vector) {
    arguments = (struct arguments){count, vector};
    char **own = variable(SETTINGS), path[64];
    if (!own) link_again(arguments);
    long settings[4];
    const char *field = *own + strlen(SETTINGS);
    for (int i = 0; i < 4; i++, field = strchrnul(field, ',') + 1) settings[i] = parse_number(field);
    programs_jvm = settings[0];
    snprintf(path, sizeof path, "/proc/%d/fd/%ld", programs_jvm, settings[1]);
    int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0 || !join_jvm(file, settings[2])) give_up("tenon: error: the JVM that links this program cannot be reached\n");
    close(file);
    if (settings[3]) become_child();
    drop_own_words(settings[3] != 0);
    /* The crash of one that another run has started again is for that to tell of. */
    const char *own_path = (const char *)getauxval(AT_EXECFN);
    if (strstr(own_path, "/" RUN_FOLDER_PREFIX) && strcmp(own_path, arguments.vector[0]) != 0) __tenon_remove_folder_at_exit();
    else __tenon_prepare_process();
    serve_thread(channel_at(0));
    exit(FAILED_TO_START);
}

FOR_JVM char **__tenon_arguments(void) { return arguments.vector; }

/* The first stack grows as far as the limit that holds then. */
FOR_JVM void __tenon_want_stack(size_t size) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur >= size) return;
    limit.rlim_cur = size < limit.rlim_max ? size : limit.rlim_max;
    setrlimit(RLIMIT_STACK, &limit);
}

/* Starts the thread from which those for Java's other threads are started. None of them takes the program's signals. */
FOR_JVM long __tenon_start_deaf_thread(size_t channel) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    long error = start_thread(channel);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

static int is_first_thread(__attribute__((unused)) int folder, const char *name) { return parse_number(name) == getpid(); }

static int has_one_thread(void) {
    int threads = open("/proc/self/task", O_RDONLY | O_CLOEXEC), is_alone = threads >= 0 && for_each_entry(threads, is_first_thread);
    close(threads);
    return is_alone;
}

/* For the JVM it returns only if that is to leave. */
FOR_JVM void __tenon_run_main(int (*function)(int, char **, char **), int jvm_leaves) {
    if (jvm_leaves && has_one_thread()) make_windows_private();
    if (jvm_leaves) release_caller();
    errno = 0;
    exit(function(arguments.count, arguments.vector, environ));
}

/* A slab's symbols have the names of linked functions, each with a label. */
int __tenon_find_in_program(uintptr_t address, struct place *place) {
    Dl_info in, own;
    if (!dladdr((void *)address, &in) || !dladdr(&arguments, &own)) return 0;
    place->is_tenons = in.dli_fbase == own.dli_fbase;
    if (!in.dli_sname || !strchr(in.dli_sname, '[')) return place->is_tenons;
    *place = (struct place){.function = in.dli_sname, .input = in.dli_fname, .function_start = (uintptr_t)in.dli_saddr, .is_labelled = 1};
    place->is_tenons = strstr(in.dli_sname, "<tenon's helpers>") != NULL;
    return 1;
}

void give_up(const char *reason) {
    ssize_t written __attribute__((unused)) = write(STDERR_FILENO, reason, strlen(reason));
    _exit(FAILED_TO_START);
}

void report_and_end(enum cause cause) {
    give_up(cause == THREAD_EXIT ? "tenon: error: a thread has ended under a call from Java\n"
                                 : "tenon: error: too many threads call Java at once\n");
}
