/*
 * Where the first call of a lazy function comes, with the function's number and then %r11 pushed above the return
 * address, and its stubs' record in %r11. It has the function linked and goes there, changing only the flags.
 */
#include "extended_state.h"

        .text
        .globl  __tenon_lazy_entry
        .def    __tenon_lazy_entry; .scl 2; .type 32; .endef
__tenon_lazy_entry:
        push    %rbp
        mov     %rsp, %rbp
        .irp    register, rbx, rax, rcx, rdx, r8, r9, r10
        push    %\register
        .endr
        save_extended_state
        mov     %r11, %rcx
        mov     16(%rbp), %rdx
        sub     $32, %rsp
        call    __tenon_lazy_bind
        add     $32, %rsp
        mov     %rax, 16(%rbp)
        restore_extended_state
        lea     -56(%rbp), %rsp
        .irp    register, r10, r9, r8, rdx, rcx, rax, rbx, rbp
        pop     %\register
        .endr
        pop     %r11
        ret
