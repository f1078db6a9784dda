/*
 * The resolver of a TLS descriptor whose variable has no fixed offset. It takes the descriptor in x0, returns the
 * variable's offset from the thread pointer there, and changes no other register, nor the flags.
 *
 * A descriptor is: this function, the module, the offset, and the oldest generation of a thread's module table that
 * is known to cover the module (all ones at first). glibc keeps that table where the thread pointer points, in rows of
 * 16 bytes: the generation in row 0, and in each other row the module's block, or -1.
 */
#include "registers.h"

        .text
        .p2align 2
        .globl  __tenon_tls_offset
        .type   __tenon_tls_offset, %function
__tenon_tls_offset:
        .cfi_startproc
        stp     x1, x2, [sp, #-32]!
        .cfi_adjust_cfa_offset 32
        stp     x3, x0, [sp, #16]
        mrs     x1, tpidr_el0
        ldr     x1, [x1]
        ldr     x2, [x1]
        ldr     x3, [x0, #24]
        sub     x2, x2, x3
        orr     x2, x2, x3
        tbnz    x2, #63, 2f             /* this thread's table is older, or none is known to cover it */
        ldp     x2, x3, [x0, #8]
        add     x1, x1, x2, lsl #4
        ldr     x1, [x1]
        add     x2, x1, #1
        cbz     x2, 2f
        add     x0, x1, x3
        .cfi_remember_state
1:      mrs     x1, tpidr_el0
        sub     x0, x0, x1
        ldr     x3, [sp, #16]
        ldp     x1, x2, [sp], #32
        .cfi_adjust_cfa_offset -32
        ret
        .cfi_restore_state

2:      /* This thread's first use: __tls_get_addr may allocate, and so change any register. */
        save_registers
        add     x0, x0, #8
        bl      __tls_get_addr
        mrs     x1, tpidr_el0
        ldr     x1, [x1]
        ldr     x1, [x1]
        ldr     x2, [x29, #40]          /* the descriptor */
        ldr     x3, [x2, #24]
        cmp     x1, x3
        b.hs    3f
        str     x1, [x2, #24]
3:      restore_vectors
        restore_others
        b       1b
        .cfi_endproc
        .size   __tenon_tls_offset, . - __tenon_tls_offset

        .section .note.GNU-stack, "", %progbits
