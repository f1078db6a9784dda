/* The frame of a guarded call: see guard.h. */
        .text
        .p2align 2
        .globl  __tenon_guard
        .type   __tenon_guard, %function
__tenon_guard:
        .cfi_startproc
        .cfi_personality 0x1b, __tenon_guard_personality
        stp     x29, x30, [sp, #-16]!
        mov     x29, sp
        .cfi_def_cfa x29, 16
        .cfi_offset x29, -16
        .cfi_offset x30, -8
        ldp     x16, x9, [x29, #16]     /* target and stack_bytes; the arguments follow the 32 bytes of the guard */
1:      add     x10, x29, x9
        ldp     x11, x12, [x10, #32]
        stp     x11, x12, [sp, #-16]!
        subs    x9, x9, #16
        b.ne    1b
        blr     x16
        adrp    x9, __tenon_guard_stopped
        ldr     x9, [x9, :lo12:__tenon_guard_stopped]
        cbz     x9, 2f
        stp     x0, x1, [sp, #-80]!     /* The exception may be another thread's, and the result a real one. */
        stp     q0, q1, [sp, #16]
        stp     q2, q3, [sp, #48]
        add     x0, x29, #16
        bl      __tenon_guard_resumed
        ldp     q0, q1, [sp, #16]
        ldp     q2, q3, [sp, #48]
        ldp     x0, x1, [sp]
2:      mov     sp, x29
        ldp     x29, x30, [sp], #16
        .cfi_def_cfa sp, 0
        .cfi_restore x29
        .cfi_restore x30
        ret
        .cfi_endproc
        .size   __tenon_guard, . - __tenon_guard

        .section .note.GNU-stack, "", %progbits
