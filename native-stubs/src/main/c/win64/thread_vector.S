/*
 * Stands in for a load from gs:0x58, as "push %rax; call here; pop %reg". It replaces the pushed word with the address of
 * the thread's array of blocks, and changes no register and no flag. Win64 code has no red zone.
 */
#include "extended_state.h"

        .text
        .globl  win64.__tenon_thread_vector
        .type   win64.__tenon_thread_vector, @function
win64.__tenon_thread_vector:
        seto    %al
        lahf
        push    %rax
        push    %rcx
        lea     win64_current_thread@tlsdesc(%rip), %rax
        call    *win64_current_thread@tlscall(%rax)
        mov     %fs:(%rax), %rax
        mov     win64_generation(%rip), %rcx
        test    %rax, %rax
        jz      2f
        cmp     8(%rax), %rcx
        jne     2f
1:      mov     24(%rsp), %rcx          /* the caller's %rax */
        mov     %rax, 24(%rsp)
        mov     8(%rsp), %rax
        add     $0x7f, %al
        sahf
        mov     %rcx, %rax
        pop     %rcx
        lea     8(%rsp), %rsp
        ret

2:      push    %rbp
        mov     %rsp, %rbp
        .irp    register, rbx, rdx, rsi, rdi, r8, r9, r10, r11
        push    %\register
        .endr
        save_extended_state
        call    catch_up
        mov     %rax, %rdi
        restore_extended_state
        mov     %rdi, %rax
        lea     -64(%rbp), %rsp
        .irp    register, r11, r10, r9, r8, rdi, rsi, rdx, rbx, rbp
        pop     %\register
        .endr
        jmp     1b
        .size   win64.__tenon_thread_vector, . - win64.__tenon_thread_vector

        .section .note.GNU-stack, "", @progbits
