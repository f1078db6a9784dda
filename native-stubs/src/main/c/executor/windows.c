/*
 * Memory that the JVM writes in place. It is mapped shared, which a forked child must not notice: so the parent copies it
 * just before a fork, and the child puts the copy in its place.
 */
#include "executor.h"
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

int __register_atfork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void), void *owner);

enum { HIGH_DESCRIPTORS = 900 };

struct window {
    struct window *next;
    char *address, *copy;
    size_t size;
    int protection, file;
    ino_t inode;
};

int is_fork;

static struct window *windows;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Returns a descriptor, or an error number with a minus sign. */
long new_file(size_t size) {
    int file = memfd_create("tenon-shared", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (file >= 0 && ftruncate(file, size) == 0) return file;
    int error = errno;
    close(file);
    return -error;
}

/* Before glibc 2.33 there is no function fstat. */
static ino_t inode_of(int file) {
    struct stat status;
    return syscall(SYS_fstat, file, &status) == 0 ? status.st_ino : 0;
}

/* Linked code may have closed the descriptor, and opened something else. */
static int has_file(const struct window *window) { return inode_of(window->file) == window->inode; }

/* A program expects the lowest numbers for itself. */
static int out_of_the_way(int file) {
    int high = fcntl(file, F_DUPFD_CLOEXEC, HIGH_DESCRIPTORS);
    if (high < 0) return file;
    close(file);
    return high;
}

/* Takes the descriptor over, and returns the address; or an error number with a minus sign. */
long map_window(void *address, size_t size, int protection, int file) {
    struct window *window = malloc(sizeof *window);
    char *mapped = window ? mmap(address, size, protection, MAP_SHARED | (address ? MAP_FIXED : 0), file, 0) : MAP_FAILED;
    if (mapped == MAP_FAILED) {
        int error = errno;
        free(window);
        close(file);
        return -error;
    }
    if (programs_jvm) file = out_of_the_way(file);
    pthread_mutex_lock(&lock);
    *window = (struct window){windows, mapped, NULL, size, protection, file, inode_of(file)};
    windows = window;
    pthread_mutex_unlock(&lock);
    return (long)mapped;
}

void forget_window(void *address) {
    pthread_mutex_lock(&lock);
    struct window **link = &windows;
    while (*link && (*link)->address != address) link = &(*link)->next;
    struct window *window = *link;
    if (window) *link = window->next;
    pthread_mutex_unlock(&lock);
    if (window && has_file(window)) close(window->file);
    free(window);
}

/* Reading a hole through the mapping would fill it. */
static void copy_what_is_there(struct window *window) {
    if (!has_file(window)) {
        memcpy(window->copy, window->address, window->size);
        return;
    }
    for (off_t start, end = 0; (start = lseek(window->file, end, SEEK_DATA)) >= 0;) {
        end = lseek(window->file, start, SEEK_HOLE);
        memcpy(window->copy + start, window->address + start, end - start);
    }
}

static void before_fork(void) {
    int error = errno;
    pthread_mutex_lock(&lock);
    for (struct window *window = windows; window; window = window->next) {
        window->copy = mmap(NULL, window->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (window->copy != MAP_FAILED) copy_what_is_there(window);
    }
    errno = error;
}

static void in_parent(void) {
    for (struct window *window = windows; window; window = window->next)
        if (window->copy != MAP_FAILED) munmap(window->copy, window->size);
    pthread_mutex_unlock(&lock);
}

static void take_copies(void) {
    for (struct window *window = windows; window; window = window->next) {
        int flags = MREMAP_MAYMOVE | MREMAP_FIXED;
        if (window->copy == MAP_FAILED || mremap(window->copy, window->size, window->size, flags, window->address) == MAP_FAILED)
            give_up("tenon: no memory for a forked process's variables\n");
        mprotect(window->address, window->size, window->protection);
        if (has_file(window)) close(window->file);
    }
    windows = NULL;
    pthread_mutex_unlock(&lock);
}

static void in_child(void) {
    is_fork = 1;
    take_copies();
}

/* For when the JVM leaves. No other thread may be writing to them. */
void make_windows_private(void) {
    before_fork();
    take_copies();
}

/* As the first handlers, these are the last before a fork and the first after it. */
void prepare_windows(void) { __register_atfork(before_fork, in_parent, in_child, NULL); }
