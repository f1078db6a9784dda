/* Darwin's objects start with a signature. Where there is room, glibc's own object follows it. */
#include "darwin.h"
#include <pthread.h>
#include <unistd.h>

/* On AArch64 glibc's needs all the room, and nothing but pthread_attr_init sets a signature. */
struct attributes {
    pthread_attr_t host;
};

struct once {
    long signature;
    pthread_once_t host;
};

_Static_assert(sizeof(struct attributes) <= 64 && sizeof(struct once) <= 16, "Darwin's types have no more room");

enum { DARWIN_JOINABLE = 1, DARWIN_DETACHED };

int darwin_pthread_attr_init(struct attributes *attributes) { return pthread_attr_init(&attributes->host); }
int darwin_pthread_attr_destroy(struct attributes *attributes) { return pthread_attr_destroy(&attributes->host); }

int darwin_pthread_attr_setdetachstate(struct attributes *attributes, int state) {
    if (state != DARWIN_JOINABLE && state != DARWIN_DETACHED) return EINVAL;
    return pthread_attr_setdetachstate(&attributes->host,
                                       state == DARWIN_DETACHED ? PTHREAD_CREATE_DETACHED : PTHREAD_CREATE_JOINABLE);
}

int darwin_pthread_attr_getdetachstate(const struct attributes *attributes, int *state) {
    int error = pthread_attr_getdetachstate(&attributes->host, state);
    *state = *state == PTHREAD_CREATE_DETACHED ? DARWIN_DETACHED : DARWIN_JOINABLE;
    return error;
}

int darwin_pthread_attr_setstacksize(struct attributes *attributes, size_t size) {
    return pthread_attr_setstacksize(&attributes->host, size);
}

int darwin_pthread_attr_getstacksize(const struct attributes *attributes, size_t *size) {
    return pthread_attr_getstacksize(&attributes->host, size);
}

int darwin_pthread_create(pthread_t *thread, const struct attributes *attributes, void *(*run)(void *),
                          void *argument) {
    return error_to_darwin(pthread_create(thread, attributes ? &attributes->host : NULL, run, argument));
}

int darwin_pthread_join(pthread_t thread, void **result) { return error_to_darwin(pthread_join(thread, result)); }
int darwin_pthread_once(struct once *once, void (*run)(void)) { return pthread_once(&once->host, run); }

int darwin_pthread_setname_np(const char *name) {
    char shorter[16] = "";
    for (size_t i = 0; name[i] && i < sizeof shorter - 1; i++) shorter[i] = name[i];
    return error_to_darwin(pthread_setname_np(pthread_self(), shorter));
}

static char *stack_of(pthread_t thread, size_t *size) {
    pthread_attr_t attributes;
    void *lowest;
    if (pthread_getattr_np(thread, &attributes) != 0) return *size = 0, NULL;
    pthread_attr_getstack(&attributes, &lowest, size);
    pthread_attr_destroy(&attributes);
    return (char *)lowest + *size;
}

/* The address is that of its upper end. */
void *darwin_pthread_get_stackaddr_np(pthread_t thread) { return stack_of(thread, &(size_t){0}); }

size_t darwin_pthread_get_stacksize_np(pthread_t thread) {
    size_t size;
    return stack_of(thread, &size), size;
}

/* A key has eight bytes on Darwin, and four here. */
int darwin_pthread_key_create(unsigned long *key, void (*destructor)(void *)) {
    pthread_key_t host;
    int error = pthread_key_create(&host, destructor);
    if (!error) *key = host;
    return error_to_darwin(error);
}

int __cxa_thread_atexit_impl(void *destructor, void *object, void *in_image);

void darwin__tlv_atexit(void *destructor, void *object) { __cxa_thread_atexit_impl(destructor, object, destructor); }

/* The kernel's number of a thread is the inverted upper part of its clock's. */
uint32_t darwin_pthread_mach_thread_np(pthread_t thread) {
    clockid_t clock;
    return pthread_getcpuclockid(thread, &clock) == 0 ? ~clock >> 3 : 0;
}

int darwin_pthread_threadid_np(pthread_t thread, uint64_t *number) {
    *number = darwin_pthread_mach_thread_np(thread ? thread : pthread_self());
    return *number ? 0 : ESRCH;
}
