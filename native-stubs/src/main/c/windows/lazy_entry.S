/*
 * Where the first call of a lazy function comes, with the function's number and then %r11 pushed above the return
 * address, and its stubs' record in %r11. It has the function linked and goes there, changing only the flags.
 */
#include "extended_state.h"

        .text
        .globl  __tenon_lazy_entry
        .def    __tenon_lazy_entry; .scl 2; .type 32; .endef
        .seh_proc __tenon_lazy_entry
__tenon_lazy_entry:
        .seh_stackalloc 16
        push    %rbp
        .seh_pushreg %rbp
        push    %rbx
        .seh_pushreg %rbx
        mov     %rsp, %rbp
        .seh_setframe %rbp, 0
        .seh_endprologue
        .irp    register, rax, rcx, rdx, r8, r9, r10
        push    %\register
        .endr
        save_extended_state
        mov     %r11, %rcx
        mov     24(%rbp), %rdx
        sub     $32, %rsp
        call    __tenon_lazy_bind
        add     $32, %rsp
        mov     %rax, 24(%rbp)
        restore_extended_state
        lea     -48(%rbp), %rsp
        .irp    register, r10, r9, r8, rdx, rcx, rax, rbx, rbp
        pop     %\register
        .endr
        pop     %r11
        ret
        .seh_endproc
