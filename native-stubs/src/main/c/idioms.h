/*
 * Finds parts of a language's runtime by their instructions. A library that is stripped has no names for them, and Rust's
 * linker leaves the catching half of the runtime out unless the library uses it. Each answer is null unless all fits.
 */
#ifndef TENON_IDIOMS_H
#define TENON_IDIOMS_H

#include <stddef.h>

/* __cxa_get_globals: in __cxa_throw, the first call whose result has its second word incremented. */
void *find_get_globals(const unsigned char *code, const unsigned char *end);

/* The function with which Rust's exception_cleanup, which begins here, frees the exception before it aborts. */
void *find_panic_drop(const unsigned char *code);

/*
 * Finds the next function that only says whether a thread-local word is zero, as Rust's is_zero_slow_path does of the count
 * of panics. Returns this thread's word, and moves `code` past the function.
 */
size_t *next_tested_thread_local(const unsigned char **code, const unsigned char *end);

#endif
