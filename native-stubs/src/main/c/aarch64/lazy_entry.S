/*
 * Where the first call of a lazy function comes, with its stubs' record and then the function's number on the stack.
 * It has the function linked and jumps to it, changing only x16 and x17: so it also serves functions that take or
 * preserve whole vectors, of a fixed or a scalable size.
 */
#include "registers.h"

#define AT_HWCAP 16
#define HWCAP_SVE_BIT 22

        .arch_extension sve

/* Loads or stores every scalable register, in the room of 34 vectors at sp. */
        .macro  scalable operation
        .irp    n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
        \operation p\n, [sp, #\n, mul vl]
        .endr
        .irp    n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
        \operation z\n, [sp, #(\n + 2), mul vl]
        .endr
        .endm

        .text
        .p2align 2
        .globl  __tenon_lazy_entry
        .type   __tenon_lazy_entry, %function
__tenon_lazy_entry:
        .cfi_startproc
        .cfi_adjust_cfa_offset 16
        str     x0, [sp, #-16]!
        .cfi_adjust_cfa_offset 16
        save_registers
        mov     x0, #AT_HWCAP
        bl      getauxval               /* which uses no vector */
        tbnz    x0, #HWCAP_SVE_BIT, 1f
        ldp     x0, x1, [x29, #32]
        bl      __tenon_lazy_bind
        restore_vectors
        b       2f

1:      addvl   sp, sp, #-17
        addvl   sp, sp, #-17
        scalable str
        ldp     x0, x1, [x29, #32]
        bl      __tenon_lazy_bind
        scalable ldr                    /* Loading the fixed vectors too would clear the rest of these. */
        addvl   sp, sp, #17
        addvl   sp, sp, #17
        add     sp, sp, #32 * 16

2:      restore_others
        mov     x16, x0
        ldr     x0, [sp], #32
        .cfi_def_cfa_offset 0
        br      x16
        .cfi_endproc
        .size   __tenon_lazy_entry, . - __tenon_lazy_entry

        .section .note.GNU-stack, "", %progbits
