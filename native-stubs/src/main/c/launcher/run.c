/* Has the program linked, and becomes it. */
#include "launcher.h"
#include "run_folder.h"
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>

/* A server that works says so more often than this. */
enum { SILENCE_MILLISECONDS = 1500, BUSY_FILE_ATTEMPTS = 1000 };

/* Where the executable goes: a folder with a slash after it, or else a file in memory. */
static char *folder, *place;
static int file_in_memory = -1;

/* The caller's, which waiting for a child must not depend on or change. */
static struct sigaction child_action;
static sigset_t mask;

static pid_t jvm;

/* Not the C library's function, so that on a system that is too old the JVM gets to say so. */
static int new_file_in_memory(void) { return syscall(SYS_memfd_create, "tenon", MFD_CLOEXEC); }

static void choose_place(const struct run *run) {
    folder = new_run_folder(run->program_name != NULL);
    file_in_memory = folder ? -1 : new_file_in_memory();
    if (!folder && file_in_memory < 0) fail("create", "a file for the program");
    place = folder ? format("%s/", folder) : format("/proc/%d/fd/%d", getpid(), file_in_memory);
}

static void expect_children(void) {
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &child_action);
    sigprocmask(SIG_UNBLOCK, &child, &mask);
}

static void expect_no_children(void) {
    sigaction(SIGCHLD, &child_action, NULL);
    sigprocmask(SIG_SETMASK, &mask, NULL);
}

/* As a shell gives it. */
static int status_of(pid_t child) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {}
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static _Noreturn void end(int status) {
    remove_folder(folder);
    _exit(status);
}

static size_t count_of(char **strings) {
    size_t count = 0;
    while (strings[count]) count++;
    return count;
}

static char **joined(char **first, char **second) {
    char **both = calloc(count_of(first) + count_of(second) + 1, sizeof *both);
    if (!both) fail("allocate", "memory");
    memcpy(mempcpy(both, first, count_of(first) * sizeof *both), second, count_of(second) * sizeof *both);
    return both;
}

static void add_line(struct text *text, const struct run *run) {
    for (int i = 0; i < run->line_size; i++) add(text, run->line[i]);
    add(text, "--");
}

/* See program/again.c. */
static void write_recipe(const struct run *run) {
    struct text recipe = {0};
    char *current = run->current_folder ? run->current_folder : getcwd(NULL, 0);
    int file = folder && current ? open(format("%s" RECIPE, place), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR) : -1;
    if (file < 0) return;
    add(&recipe, format("%s/bin/tenon", image));
    add(&recipe, "run again");
    add(&recipe, current);
    add_line(&recipe, run);
    if (write(file, recipe.bytes, recipe.size) < 0) fail("write to", folder);
    close(file);
}

/* The message is the executable, and for an executor the variables that it needs. */
static _Noreturn void become_program(const struct run *run, char **message) {
    char *path = message[0], *name = run->program_name ? run->program_name : folder ? path : format("/proc/%d/exe", getpid());
    char **arguments = joined((char *[]){name, NULL}, run->arguments), **environment = joined(environ, message + 1);
    if (message[1]) write_recipe(run);
    chmod(path, S_IRWXU);
    if (!folder) { /* No file can be run while it is open for writing. */
        int readable = open(path, O_RDONLY | O_CLOEXEC);
        close(file_in_memory);
        path = format("/proc/self/fd/%d", readable);
    }
    /* A compiler that the JVM has just started may hold the file for a moment. */
    for (int attempt = 0; execve(path, arguments, environment) < 0 && errno == ETXTBSY && attempt < BUSY_FILE_ATTEMPTS; attempt++) usleep(1000);
    int error = errno;
    remove_folder(folder);
    errno = error;
    fail("start", "the program");
}

/* The server asks for that, so that a compiler has this process's terminal, folder and limits. The reply is its status in a byte, and its output. */
static int compile_for_server(int server, char **command) {
    int output = new_file_in_memory();
    expect_children();
    pid_t child = output < 0 ? -1 : fork();
    if (child == 0) {
        dup2(output, STDOUT_FILENO);
        execv(command[0], command);
        _exit(127);
    }
    char status = child < 0 ? 0 : status_of(child);
    expect_no_children();
    off_t size = lseek(output, 0, SEEK_END);
    char *bytes = child < 0 ? NULL : malloc(size + 1);
    int sent = bytes && pread(output, bytes + 1, size, 0) == size && (bytes[0] = status, send_message(server, STATUS, (struct text){bytes, size + 1}));
    free(bytes);
    close(output);
    return sent;
}

static int connect_to_server(void) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    char *path = server_socket(0);
    if (!path || strlen(path) >= sizeof address.sun_path) return -1;
    strcpy(address.sun_path, path);
    int server = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct timeval patience = {SILENCE_MILLISECONDS / 1000, SILENCE_MILLISECONDS % 1000 * 1000};
    struct ucred peer;
    if (setsockopt(server, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) == 0 && connect(server, (struct sockaddr *)&address, sizeof address) == 0 &&
        getsockopt(server, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 && peer.uid == geteuid())
        return server;
    close(server);
    return -1;
}

/* Returns if there is no server, or it does not do the link. */
static void ask_server(const struct run *run) {
    char *current = run->current_folder ? run->current_folder : getcwd(NULL, 0);
    int server = current && folder ? connect_to_server() : -1;
    if (server < 0) return;
    struct text message = {0};
    add(&message, standing());
    add(&message, place);
    add(&message, current);
    add_line(&message, run);
    for (char **variable = environ; *variable; variable++) add(&message, *variable);
    for (int goes_on = send_message(server, REQUEST, message); goes_on;) {
        enum kind kind = receive_message(server, SILENCE_MILLISECONDS, &message);
        if (kind == EXECUTE) become_program(run, strings_of(message));
        if (kind == STATUS) end(FAILURE);
        if (kind == ERRORS) dprintf(STDERR_FILENO, "%s", message.bytes);
        goes_on = kind == WAIT || kind == ERRORS || (kind == COMPILE && compile_for_server(server, strings_of(message)));
    }
    close(server);
    remove_folder(folder); /* The server may yet write to it. */
    choose_place(run);
}

static void abandon_link(__attribute__((unused)) int number) {
    kill(jvm, SIGKILL);
    waitpid(jvm, NULL, 0);
    end(FAILURE);
}

/*
 * The JVM's parent, which reaps it, and ends it if the launcher dies. To keep a JVM for a running program, the launcher
 * kills this process instead: so the program has no child that it did not start.
 */
static _Noreturn void tend_jvm(const struct run *run, pid_t launcher, int replies) {
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    if ((jvm = fork()) == 0) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        if (run->current_folder && chdir(run->current_folder) != 0) fail("enter", run->current_folder);
        char **words = joined((char *[]){"run", NULL}, run->line);
        words[1 + run->line_size] = NULL;
        become_jvm(0, (char *[]){format("-Dtenon.launcher=%d,%d,%s", launcher, fcntl(replies, F_DUPFD, STDERR_FILENO + 1), place), NULL}, words);
    }
    if (jvm < 0) fail("start", "the JVM");
    close(replies);
    signal(SIGHUP, abandon_link);
    prctl(PR_SET_PDEATHSIG, SIGHUP);
    sigdelset(&all, SIGHUP);
    sigprocmask(SIG_SETMASK, &all, NULL);
    if (getppid() != launcher) abandon_link(0);
    _exit(status_of(jvm));
}

static _Noreturn void ask_own_jvm(const struct run *run) {
    int ends[2];
    pid_t launcher = getpid();
    expect_children();
    pid_t parent = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (parent < 0) fail("start", "the JVM");
    if (parent == 0) tend_jvm(run, launcher, ends[1]);
    close(ends[1]);
    struct text reply;
    char **message = receive_message(ends[0], -1, &reply) == EXECUTE ? strings_of(reply) : NULL;
    if (message && message[1]) kill(parent, SIGKILL);
    int status = status_of(parent);
    expect_no_children();
    if (!message) end(status);
    become_program(run, message);
}

void run(struct run run) {
    choose_place(&run);
    ask_server(&run);
    ask_own_jvm(&run);
}
