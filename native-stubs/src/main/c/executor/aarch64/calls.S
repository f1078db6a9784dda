/* Moves between registers and the structures of executor.h. */
        .text
        .p2align 2
        .hidden call_with, upcall_entry, float_modes, set_float_modes

/* An unwinder stops here, as it would at a frame of the JVM's. */
        .globl  call_with
call_with:
        .cfi_startproc
        .cfi_undefined x30
        stp     x29, x30, [sp, #-32]!
        mov     x29, sp
        str     x3, [x29, #16]
        mov     x16, x2
        mov     x9, x0
        ldr     x10, [x9, #136]
        add     x1, x1, #1
        ands    x1, x1, #-2             /* in pairs, for the alignment */
        b.eq    2f
        add     x10, x10, x1, lsl #3
1:      ldp     x11, x12, [x10, #-16]!
        stp     x11, x12, [sp, #-16]!
        subs    x1, x1, #2
        b.ne    1b
2:      ldp     x0, x1, [x9]
        ldp     x2, x3, [x9, #16]
        ldp     x4, x5, [x9, #32]
        ldp     x6, x7, [x9, #48]
        ldr     x8, [x9, #64]
        ldp     d0, d1, [x9, #72]
        ldp     d2, d3, [x9, #88]
        ldp     d4, d5, [x9, #104]
        ldp     d6, d7, [x9, #120]
        blr     x16
        ldr     x9, [x29, #16]
        stp     x0, x1, [x9]
        stp     d0, d1, [x9, #16]
        stp     d2, d3, [x9, #32]
        mov     sp, x29
        ldp     x29, x30, [sp], #32
        ret
        .cfi_endproc

/* A stub jumps here with its upcall's number in x17. The frame has a struct registers and a struct results. */
        .globl  upcall_entry
upcall_entry:
        .cfi_startproc
        stp     x29, x30, [sp, #-208]!
        .cfi_def_cfa_offset 208
        .cfi_offset x29, -208
        .cfi_offset x30, -200
        mov     x29, sp
        stp     x0, x1, [sp, #16]
        stp     x2, x3, [sp, #32]
        stp     x4, x5, [sp, #48]
        stp     x6, x7, [sp, #64]
        str     x8, [sp, #80]
        stp     d0, d1, [sp, #88]
        stp     d2, d3, [sp, #104]
        stp     d4, d5, [sp, #120]
        stp     d6, d7, [sp, #136]
        add     x9, sp, #208
        str     x9, [sp, #152]
        mov     x0, x17
        add     x1, sp, #16
        add     x2, sp, #160
        bl      upcall
        ldp     x0, x1, [sp, #160]
        ldp     d0, d1, [sp, #176]
        ldp     d2, d3, [sp, #192]
        ldp     x29, x30, [sp], #208
        .cfi_def_cfa_offset 0
        .cfi_restore x29
        .cfi_restore x30
        ret
        .cfi_endproc

        .globl  float_modes
float_modes:
        mrs     x0, fpcr
        ret

        .globl  set_float_modes
set_float_modes:
        msr     fpcr, x0
        ret

        .section .note.GNU-stack, "", %progbits
