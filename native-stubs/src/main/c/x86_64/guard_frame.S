/* The frame of a guarded call: see guard.h. */
        .text
        .globl  __tenon_guard
        .type   __tenon_guard, @function
__tenon_guard:
        .cfi_startproc
        .cfi_personality 0x1b, __tenon_guard_personality
        push    %rbp
        .cfi_def_cfa_offset 16
        .cfi_offset %rbp, -16
        mov     %rsp, %rbp
        .cfi_def_cfa_register %rbp
        mov     24(%rbp), %r11          /* stack_bytes; the arguments follow the 32 bytes of the guard */
1:      push    40(%rbp,%r11)
        sub     $8, %r11
        jnz     1b
        call    *16(%rbp)
        cmpq    $0, __tenon_guard_stopped(%rip)
        jne     3f
2:      .cfi_remember_state
        leave
        .cfi_def_cfa %rsp, 8
        ret
        .cfi_restore_state
3:      sub     $48, %rsp               /* The exception may be another thread's, and the result a real one. */
        movaps  %xmm0, (%rsp)
        movaps  %xmm1, 16(%rsp)
        mov     %rax, 32(%rsp)
        mov     %rdx, 40(%rsp)
        lea     16(%rbp), %rdi
        call    __tenon_guard_resumed@PLT
        movaps  (%rsp), %xmm0
        movaps  16(%rsp), %xmm1
        mov     32(%rsp), %rax
        mov     40(%rsp), %rdx
        jmp     2b
        .cfi_endproc
        .size   __tenon_guard, . - __tenon_guard

        .section .note.GNU-stack, "", @progbits
