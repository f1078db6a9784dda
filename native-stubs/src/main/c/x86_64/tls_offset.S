/*
 * The resolver of a TLS descriptor whose variable has no fixed offset. It takes the descriptor in %rax, returns the
 * variable's offset from the thread pointer there, and changes no other register.
 *
 * A descriptor is: this function, the module, the offset, and the oldest generation of a thread's module table that
 * is known to cover the module (all ones at first). glibc keeps that table at %fs:8, in rows of 16 bytes: the
 * generation in row 0, and in each other row the module's block, or -1.
 */
#include "extended_state.h"

        .text
        .globl  __tenon_tls_offset
        .type   __tenon_tls_offset, @function
__tenon_tls_offset:
        .cfi_startproc
        push    %rdi
        .cfi_adjust_cfa_offset 8
        push    %rsi
        .cfi_adjust_cfa_offset 8
        mov     %fs:8, %rsi
        mov     (%rsi), %rdi
        cmp     24(%rax), %rdi
        jb      2f
        mov     8(%rax), %rdi
        shl     $4, %rdi
        mov     (%rsi,%rdi), %rdi
        cmp     $-1, %rdi
        je      2f
        add     16(%rax), %rdi
        mov     %rdi, %rax
        .cfi_remember_state
1:      sub     %fs:0, %rax
        pop     %rsi
        .cfi_adjust_cfa_offset -8
        pop     %rdi
        .cfi_adjust_cfa_offset -8
        ret
        .cfi_restore_state

2:      /* This thread's first use: __tls_get_addr may allocate, and so change any vector register. */
        push    %rbp
        .cfi_adjust_cfa_offset 8
        .cfi_rel_offset %rbp, 0
        mov     %rsp, %rbp
        .cfi_def_cfa_register %rbp
        .irp    register, rbx, r12, rcx, rdx, r8, r9, r10, r11
        push    %\register
        .endr
        .cfi_offset %rbx, -40
        .cfi_offset %r12, -48
        mov     %rax, %r12
        save_extended_state
        lea     8(%r12), %rdi
        call    __tls_get_addr@PLT
        mov     %rax, %rdi
        mov     %fs:8, %rsi
        mov     (%rsi), %rsi
        cmp     24(%r12), %rsi
        jae     3f
        mov     %rsi, 24(%r12)
3:      restore_extended_state
        mov     %rdi, %rax
        lea     -64(%rbp), %rsp
        .irp    register, r11, r10, r9, r8, rdx, rcx, r12, rbx, rbp
        pop     %\register
        .endr
        .cfi_def_cfa %rsp, 24
        jmp     1b
        .cfi_endproc
        .size   __tenon_tls_offset, . - __tenon_tls_offset

        .section .note.GNU-stack, "", @progbits
