/* The frame of a guarded call: see guard.h. */
        .text
        .p2align 2
        .globl  __tenon_guard, __tenon_guard_landing
        .type   __tenon_guard, %function
__tenon_guard:
        .cfi_startproc
        .cfi_personality 0x1b, __tenon_guard_personality
        stp     x29, x30, [sp, #-16]!
        mov     x29, sp
        .cfi_def_cfa x29, 16
        .cfi_offset x29, -16
        .cfi_offset x30, -8
        ldp     x16, x9, [x29, #16]     /* target and stack_bytes; the arguments follow the 48 bytes of the guard */
1:      add     x10, x29, x9
        ldp     x11, x12, [x10, #48]
        stp     x11, x12, [sp, #-16]!
        subs    x9, x9, #16
        b.ne    1b
        blr     x16
        b       2f
__tenon_guard_landing:
        ldr     x0, [sp]                /* the exception, which the personality routine left there */
        add     x1, x29, #16
        bl      __tenon_guard_caught
2:      mov     sp, x29
        ldp     x29, x30, [sp], #16
        .cfi_def_cfa sp, 0
        .cfi_restore x29
        .cfi_restore x30
        ret
        .cfi_endproc
        .size   __tenon_guard, . - __tenon_guard

        .section .note.GNU-stack, "", %progbits
