/* The functions that glibc links into each program, because they must pass that program's __dso_handle. */
#include "unit.h"

int real_cxa_atexit(void *, void *, void *) REAL(__cxa_atexit);
int real_at_quick_exit(void *, void *) REAL(__cxa_at_quick_exit);
int real_register_atfork(void *, void *, void *, void *) REAL(__register_atfork);

/* A program that owns the process has its handlers among those of its shared libraries, as it does natively. */
int __tenon_program_atexit(void *function) { return real_cxa_atexit(function, NULL, NULL); }

int __tenon_at_quick_exit(void *function, UNUSED_2, UNUSED_3, struct unit *caller) {
    caller->known_to_libc = 1;
    return real_at_quick_exit(function, caller);
}

int __tenon_atfork(void *prepare, void *parent, void *child, struct unit *caller) {
    caller->known_to_libc = 1;
    return real_register_atfork(prepare, parent, child, caller);
}
