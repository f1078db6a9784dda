/*
 * Stands in for a load from gs:0x58, as "push %rax; call here; pop %reg". It replaces the pushed word with the address of
 * the thread's array of blocks, and changes no register and no flag. Win64 code has no red zone.
 */
#include "extended_state.h"

#ifdef _WIN32
#define NAME __tenon_thread_vector
        .def    NAME; .scl 2; .type 32; .endef

/* The thread's record, or 0, in %rax. */
        .macro  load_thread
        mov     thread_slots_field(%rip), %rax
        mov     %gs:(%rax), %rax
        test    %rax, %rax
        jz      2f
        add     thread_slot_offset(%rip), %rax
        mov     (%rax), %rax
        .endm
#else
#define NAME win64.__tenon_thread_vector
        .type   NAME, @function
        .section .note.GNU-stack, "", @progbits

        .macro  load_thread
        lea     current_thread@tlsdesc(%rip), %rax
        call    *current_thread@tlscall(%rax)
        mov     %fs:(%rax), %rax
        .endm
#endif

        .text
        .globl  NAME
NAME:   seto    %al
        lahf
        push    %rax
        push    %rcx
        load_thread
        test    %rax, %rax
        jz      2f
        mov     thread_generation(%rip), %rcx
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
        sub     $32, %rsp               /* a Win64 callee's room */
        call    catch_up
        add     $32, %rsp
        mov     %rax, %rsi
        restore_extended_state
        mov     %rsi, %rax
        lea     -64(%rbp), %rsp
        .irp    register, r11, r10, r9, r8, rdi, rsi, rdx, rbx, rbp
        pop     %\register
        .endr
        jmp     1b
#ifndef _WIN32
        .size   NAME, . - NAME
#endif
