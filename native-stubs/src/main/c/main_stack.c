/* Tells a program the bounds of the stack that its main runs on, which is one of the JVM's and not the process's first. */
#include "crash.h"
#include "unit.h"
#include <errno.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

int real_getattr(pthread_t, pthread_attr_t *) REAL(pthread_getattr_np);

/* Stands for __libc_stack_end. glibc keeps a thread's description at the top of its stack, above every frame. */
void *__tenon_program_stack_end;

void __tenon_note_main_stack(void) { __tenon_program_stack_end = (void *)pthread_self(); }

/* The system reads the new mask before it refuses the request. */
static int is_readable(const void *address) {
    int error = errno;
    int readable = syscall(SYS_rt_sigprocmask, -1, address, NULL, NSIG / 8) == 0 || errno != EFAULT;
    errno = error;
    return readable;
}

/* The JVM's guard pages lie inside the stack. A runtime expects an overflow below the bound, and room down to it. */
int __tenon_program_getattr(pthread_t thread, pthread_attr_t *attributes) {
    int error = real_getattr(thread, attributes);
    void *low;
    size_t size, guard = 0;
    if (error || (void *)thread != __tenon_program_stack_end) return error;
    pthread_attr_getstack(attributes, &low, &size);
    while (guard < size && !is_readable((char *)low + guard)) guard += getpagesize();
    return pthread_attr_setstack(attributes, (char *)low + guard, size - guard);
}
