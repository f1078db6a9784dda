/* What the helpers in C need to know of x86-64. */
#ifndef TENON_MACHINE_H
#define TENON_MACHINE_H

#include "guard.h"
#include <stdint.h>
#include <ucontext.h>

#define WIN64_ABI __attribute__((ms_abi))

enum { RED_ZONE = 128, REGISTER_COUNT = REG_RIP + 1, EXTENDED_REGISTER_COUNT = 16 };

/* The general registers and the program counter. */
static inline const uintptr_t *registers_of(const mcontext_t *context) { return (const uintptr_t *)context->gregs; }

/* APX's sixteen more, from the xsave area of a signal's frame; NULL if they are not in use. */
static inline const uintptr_t *extended_registers_of(const mcontext_t *context) {
    enum { MAGIC_AT = 464, MAGIC = 0x46505853, IN_USE_AT = 512, APX = 19, APX_AT = 960 };
    const char *state = (const char *)context->fpregs;
    int has_them = state && *(const uint32_t *)(state + MAGIC_AT) == MAGIC && *(const uint64_t *)(state + IN_USE_AT) >> APX & 1;
    return has_them ? (const uintptr_t *)(state + APX_AT) : 0;
}

static inline uintptr_t stack_pointer_of(const mcontext_t *context) { return context->gregs[REG_RSP]; }

static inline uintptr_t program_counter_of(const mcontext_t *context) { return context->gregs[REG_RIP]; }

/* Goes back from the first instruction of a function into the call that led there. */
static inline void undo_call(mcontext_t *context) {
    context->gregs[REG_RIP] = *(greg_t *)context->gregs[REG_RSP] - 1;
    context->gregs[REG_RSP] += sizeof(greg_t);
}

/* Where a word leads if it is a return address. */
static inline uintptr_t as_code_address(uintptr_t word) { return word; }

/* The default rounding, and no traps. */
static inline void reset_float_modes(void) {
    __asm__ volatile("fninit");
    __builtin_ia32_ldmxcsr(0x1f80);
}

/* The struct guard is the first thing on the stack. */
void __tenon_guard(struct guard guard, long first, long second, long third);

static inline void call_guarded(const struct guard *guard, long first, long second, long third) {
    __tenon_guard(*guard, first, second, third);
}

#endif
