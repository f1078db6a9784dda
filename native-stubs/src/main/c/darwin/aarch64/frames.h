/* For assembly that makes one call, and keeps its first argument meanwhile. */

        .macro  function name
        .globl  darwin_\name
        .type   darwin_\name, %function
darwin_\name:
        .cfi_startproc
        stp     x0, x30, [sp, #-16]!
        .cfi_adjust_cfa_offset 16
        .cfi_rel_offset x30, 8
        .endm

        .macro  restore register
        ldp     \register, x30, [sp], #16
        .cfi_adjust_cfa_offset -16
        .cfi_restore x30
        .endm
