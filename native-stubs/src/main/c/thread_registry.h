/* The functions of the thread registry that helpers call. It is a shared library: see registry/registry.h. */
#ifndef TENON_THREAD_REGISTRY_H
#define TENON_THREAD_REGISTRY_H

#include "unit.h"
#include <pthread.h>

#define REGISTRY(name) __asm__("__tenon_registry_" #name)

/* Its address stands for the session. */
extern const char __tenon_session_mark;

int add_destructor(void *destructor, void *object, struct unit *owner, const void *session) REGISTRY(add_destructor);
int add_key(pthread_key_t *key, void (*destructor)(void *), struct unit *owner, const void *session) REGISTRY(add_key);
void forget(const void *start, const void *end) REGISTRY(forget);
long thread_use(const void *start, const void *end, long running_only) REGISTRY(thread_use);
void retire_and_wait(const void *start, const void *end) REGISTRY(retire_and_wait);
void thread_enters(void *function) REGISTRY(thread_enters);

#endif
