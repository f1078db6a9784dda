/* What the helpers in C need to know of AArch64. */
#ifndef TENON_MACHINE_H
#define TENON_MACHINE_H

#include "guard.h"
#include <stdint.h>
#include <ucontext.h>

/* Windows passes a pointer as Linux does. */
#define WIN64_ABI

/* Linux has no red zone, but Darwin's code may use one. */
enum { RED_ZONE = 128, REGISTER_COUNT = 33 };

/* The general registers, the stack pointer and the program counter. */
static inline const uintptr_t *registers_of(const mcontext_t *context) { return (const uintptr_t *)context->regs; }

static inline uintptr_t stack_pointer_of(const mcontext_t *context) { return context->sp; }

static inline uintptr_t program_counter_of(const mcontext_t *context) { return context->pc; }

/* Goes back from the first instruction of a function into the call that led there. */
static inline void undo_call(mcontext_t *context) { context->pc = context->regs[30] - 4; }

/* Where a word leads if it is a return address, whose high bits may be a signature. */
static inline uintptr_t as_code_address(uintptr_t word) {
    register uintptr_t link __asm__("x30") = word;
    __asm__("hint #7" : "+r"(link)); /* xpaclri */
    return link;
}

/* The default rounding, and no traps. */
static inline void reset_float_modes(void) { __asm__ volatile("msr fpcr, xzr"); }

/* Once eight arguments have taken the registers, the words of a struct guard are the first things on the stack. */
void __tenon_guard(long first, long second, long third, long, long, long, long, long, ...);

static inline void call_guarded(const struct guard *guard, long first, long second, long third) {
    __tenon_guard(first, second, third, 0, 0, 0, 0, 0, guard->target, guard->stack_bytes, guard->report, guard->context);
}

#endif
