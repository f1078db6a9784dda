/*
 * Stands in for a load from gs:0x58, as "push %rax; call here; pop %reg". It replaces the pushed word with the address of
 * the thread's array of blocks, and changes no register and no flag. Win64 code has no red zone.
 */
#include "extended_state.h"

        .text
        .globl  __tenon_thread_vector
        .def    __tenon_thread_vector; .scl 2; .type 32; .endef
__tenon_thread_vector:
        seto    %al
        lahf
        push    %rax
        push    %rcx
        mov     thread_slots_field(%rip), %rax
        mov     %gs:(%rax), %rax
        test    %rax, %rax
        jz      2f
        add     thread_slot_offset(%rip), %rax
        mov     (%rax), %rax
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
        .irp    register, rbx, rdx, rsi, r8, r9, r10, r11
        push    %\register
        .endr
        save_extended_state
        sub     $32, %rsp
        call    catch_up
        add     $32, %rsp
        mov     %rax, %rsi
        restore_extended_state
        mov     %rsi, %rax
        lea     -56(%rbp), %rsp
        .irp    register, r11, r10, r9, r8, rsi, rdx, rbx, rbp
        pop     %\register
        .endr
        jmp     1b
