/* Not the C library's start file, which may not be installed, and would tie a program to the version that it was built on. */
        .text
        .globl  _start
        .type   _start, @function
_start:
        .cfi_startproc
        .cfi_undefined %rip
        xor     %ebp, %ebp
        mov     %rdx, %r9
        pop     %rsi
        mov     %rsp, %rdx
        and     $-16, %rsp
        push    %rax
        push    %rsp
        xor     %r8d, %r8d
        lea     __tenon_construct(%rip), %rcx
        mov     __tenon_program(%rip), %rdi     /* its first word is main */
        call    *__libc_start_main@GOTPCREL(%rip)
        hlt
        .cfi_endproc
        .size   _start, . - _start

        .hidden __tenon_construct, __tenon_program
        .section .note.GNU-stack, "", @progbits
