/* The frame of a guarded call: see guard.h. */
        .text
        .globl  __tenon_guard, __tenon_guard_landing
        .type   __tenon_guard, @function
__tenon_guard:
        .cfi_startproc
        .cfi_personality 0x1b, __tenon_guard_personality
        push    %rbp
        .cfi_def_cfa_offset 16
        .cfi_offset %rbp, -16
        mov     %rsp, %rbp
        .cfi_def_cfa_register %rbp
        mov     24(%rbp), %r11          /* stack_bytes; the arguments follow the 48 bytes of the guard */
1:      push    56(%rbp,%r11)
        sub     $8, %r11
        jnz     1b
        call    *16(%rbp)
        jmp     2f
__tenon_guard_landing:
        mov     (%rsp), %rdi            /* the exception, which the personality routine left there */
        lea     16(%rbp), %rsi
        call    __tenon_guard_caught@PLT
2:      leave
        .cfi_def_cfa %rsp, 8
        ret
        .cfi_endproc
        .size   __tenon_guard, . - __tenon_guard

        .section .note.GNU-stack, "", @progbits
