/*
 * The frame of a guarded call. Win64 passes the guard by its address, in the place of an argument, so each of the
 * target's own moves one place back. Every place is one word, and the first four are passed in both kinds of register.
 */
        .text
        .globl  __tenon_guard, __tenon_guard_with_result, guard_landing
        .def    __tenon_guard; .scl 2; .type 32; .endef
        .def    __tenon_guard_with_result; .scl 2; .type 32; .endef

/* For a target whose result is in memory: that address comes before the guard, and stays first. */
__tenon_guard_with_result:
        xchg    %rcx, %rdx
        .seh_proc __tenon_guard
__tenon_guard:
        push    %rbp
        .seh_pushreg %rbp
        sub     $32, %rsp               /* a struct caught, and the guard's address */
        .seh_stackalloc 32
        mov     %rsp, %rbp
        .seh_setframe %rbp, 0
        .seh_endprologue
        .seh_handler guard_handler, @except, @unwind
        mov     %rcx, 24(%rbp)
        mov     %rcx, %rax
        mov     8(%rax), %r11           /* stack_bytes; the caller's fifth place is at 80(%rbp) */
1:      push    80(%rbp,%r11)
        sub     $8, %r11
        jnz     1b
        sub     $32, %rsp
        mov     %rdx, %rcx
        mov     %r8, %rdx
        mov     %r9, %r8
        mov     80(%rbp), %r9
        movaps  %xmm1, %xmm0
        movaps  %xmm2, %xmm1
        movaps  %xmm3, %xmm2
        movq    %r9, %xmm3
        call    *(%rax)
        nop
        jmp     2f
guard_landing:
        lea     -32(%rbp), %rsp
        mov     %rbp, %rcx
        mov     24(%rbp), %rdx
        call    guard_landed
        nop
2:      lea     32(%rbp), %rsp
        pop     %rbp
        ret
        .seh_endproc
