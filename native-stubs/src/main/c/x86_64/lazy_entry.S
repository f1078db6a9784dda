/*
 * Where the first call of a lazy function comes, with the function's number and then %r11 pushed above the return
 * address, and its stubs' record in %r11. It has the function linked and goes there, changing only the flags: so it serves
 * System V and Win64 alike, and a caller that knows which registers a function of its own object leaves alone.
 */
#include "extended_state.h"

        .text
        .globl  __tenon_lazy_entry
        .type   __tenon_lazy_entry, @function
__tenon_lazy_entry:
        .cfi_startproc
        .cfi_adjust_cfa_offset 16
        push    %rbp
        .cfi_adjust_cfa_offset 8
        .cfi_rel_offset %rbp, 0
        mov     %rsp, %rbp
        .cfi_def_cfa_register %rbp
        .irp    register, rbx, rax, rcx, rdx, rsi, rdi, r8, r9, r10
        push    %\register
        .endr
        .cfi_offset %rbx, -40
        save_extended_state
        mov     %r11, %rdi
        mov     16(%rbp), %rsi
        call    __tenon_lazy_bind@PLT
        mov     %rax, 16(%rbp)
        restore_extended_state
        lea     -72(%rbp), %rsp
        .irp    register, r10, r9, r8, rdi, rsi, rdx, rcx, rax, rbx, rbp
        pop     %\register
        .endr
        .cfi_def_cfa %rsp, 24
        pop     %r11
        .cfi_def_cfa_offset 16
        ret
        .cfi_endproc
        .size   __tenon_lazy_entry, . - __tenon_lazy_entry
        .section .note.GNU-stack, "", @progbits
