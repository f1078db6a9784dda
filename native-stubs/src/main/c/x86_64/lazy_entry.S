/*
 * Where the first call of a lazy function comes, with the function's number and then its stubs' record pushed above the
 * return address. It has the function linked and jumps to it, changing only %r11 and the flags: so it serves System V
 * and Win64 alike, whichever vector registers the processor has.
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
        mov     8(%rbp), %rdi
        mov     16(%rbp), %rsi
        call    __tenon_lazy_bind@PLT
        mov     %rax, %r11
        restore_extended_state
        lea     -72(%rbp), %rsp
        .irp    register, r10, r9, r8, rdi, rsi, rdx, rcx, rax, rbx, rbp
        pop     %\register
        .endr
        .cfi_def_cfa %rsp, 24
        add     $16, %rsp
        .cfi_def_cfa_offset 8
        jmp     *%r11
        .cfi_endproc
        .size   __tenon_lazy_entry, . - __tenon_lazy_entry
        .section .note.GNU-stack, "", @progbits
