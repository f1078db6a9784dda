/* For assembly that calls C where its own caller expects every register to stay. */

/* Makes a frame, and saves below it all that a call may change but x0. */
        .macro  save_registers
        stp     x29, x30, [sp, #-16]!
        .cfi_adjust_cfa_offset 16
        .cfi_rel_offset x29, 0
        .cfi_rel_offset x30, 8
        mov     x29, sp
        .cfi_def_cfa_register x29
        .irp    pair, "x1, x2", "x3, x4", "x5, x6", "x7, x8", "x9, x10", "x11, x12", "x13, x14", "x15, x16", "x17, x18"
        stp     \pair, [sp, #-16]!
        .endr
        mrs     x1, nzcv
        mrs     x2, fpcr
        mrs     x3, fpsr
        stp     x1, x2, [sp, #-32]!
        str     x3, [sp, #16]
        .irp    n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
        str     q\n, [sp, #-16]!
        .endr
        .endm

        .macro  restore_vectors
        .irp    n, 31,30,29,28,27,26,25,24,23,22,21,20,19,18,17,16,15,14,13,12,11,10,9,8,7,6,5,4,3,2,1,0
        ldr     q\n, [sp], #16
        .endr
        .endm

/* Comes after the vectors, and ends the frame. */
        .macro  restore_others
        ldr     x3, [sp, #16]
        ldp     x1, x2, [sp], #32
        msr     nzcv, x1
        msr     fpcr, x2
        msr     fpsr, x3
        .irp    pair, "x17, x18", "x15, x16", "x13, x14", "x11, x12", "x9, x10", "x7, x8", "x5, x6", "x3, x4", "x1, x2"
        ldp     \pair, [sp], #16
        .endr
        .cfi_def_cfa_register sp
        ldp     x29, x30, [sp], #16
        .cfi_adjust_cfa_offset -16
        .cfi_restore x29
        .cfi_restore x30
        .endm
