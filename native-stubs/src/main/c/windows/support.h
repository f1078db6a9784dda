/*
 * The helpers for Windows. Besides those that Java calls, they are the part of a C runtime that a native link takes
 * from static libraries and that belongs to one image: its start, its exit handlers and its thread-locals.
 *
 * NativeRuntime.java finds "own.NAME" before any library's NAME, and "static.NAME" after the DLLs'. In a decorated
 * name, '$' stands for '?' and '.' for '@'.
 */
#ifndef TENON_WINDOWS_SUPPORT_H
#define TENON_WINDOWS_SUPPORT_H

#define WIN32_LEAN_AND_MEAN
#include <stdbool.h>
#include <stdlib.h>
#include <windows.h>

#include "unit.h"

#define NAMED(result, label, name, ...) result name(__VA_ARGS__) __asm__(label); result name(__VA_ARGS__)
#define OWN(result, name, ...) NAMED(result, "own." #name, own_##name, __VA_ARGS__)
#define STATIC(result, name, ...) NAMED(result, "static." #name, static_##name, __VA_ARGS__)
#define OWN_VARIABLE(name) own_##name __asm__("own." #name)
#define STATIC_VARIABLE(name) static_##name __asm__("static." #name)
/* Gives what has one label another. */
#define ALSO(label, other) __asm__(".globl " label "\n.set " label ", " other)

/* Declares a function of msvcrt.dll. Any other name is the system's or the Universal C Runtime's. */
#define MSVCRT(name) __asm__("__tenon_msvcrt_" #name)

#define UNUSED __attribute__((unused))

#define GCC_THROW 0x20474343
#define MICROSOFT_THROW 0xe06d7363

/* Has a function called when a unit goes; with no unit, when the program ends. */
int when_unit_goes(void (*function)(void *), void *argument, struct unit *unit);
/* Destroys the thread's variables, and runs every exit handler. */
void run_at_exit(void);
extern void (*volatile destroy_thread_variables)(void);
extern volatile bool is_exiting;

void end_this_thread(void);

/* Calls a function in the frame that ends the search for a handler, as the one below a native main does. */
intptr_t in_top_frame(void *function, intptr_t first, intptr_t second, intptr_t third);
/* The C runtime's function that turns faults into signals, in a program that owns the process. */
extern int (*signal_filter)(DWORD, EXCEPTION_POINTERS *);

static inline void *allocate(size_t size) {
    void *block = calloc(1, size ? size : 1);
    if (!block) abort();
    return block;
}

#endif
