/* Not the C library's start file, which may not be installed, and would tie a program to the version that it was built on. */
        .text
        .p2align 2
        .globl  _start
        .type   _start, %function
_start:
        .cfi_startproc
        .cfi_undefined x30
        mov     x29, #0
        mov     x5, x0
        ldr     x1, [sp]
        add     x2, sp, #8
        adrp    x3, __tenon_construct
        add     x3, x3, :lo12:__tenon_construct
        mov     x4, #0
        mov     x6, sp
        adrp    x0, __tenon_program             /* its first word is main */
        ldr     x0, [x0, :lo12:__tenon_program]
        bl      __libc_start_main
        brk     #0
        .cfi_endproc
        .size   _start, . - _start

        .hidden __tenon_construct, __tenon_program
        .section .note.GNU-stack, "", %progbits
