/* setjmp and longjmp, in the layout of Windows' jmp_buf. No frame is unwound. */
        .text
        .irp    name, setjmp, _setjmp, _setjmpex, __intrinsic_setjmp, __intrinsic_setjmpex
        .globl  win64.\name
        .type   win64.\name, @function
win64.\name:
        .endr
        movq    $0, (%rcx)
        mov     %rbx, 8(%rcx)
        lea     8(%rsp), %rax
        mov     %rax, 16(%rcx)
        mov     %rbp, 24(%rcx)
        mov     %rsi, 32(%rcx)
        mov     %rdi, 40(%rcx)
        .irp    n, 12, 13, 14, 15
        mov     %r\n, 8 * \n - 48(%rcx)
        .endr
        mov     (%rsp), %rax
        mov     %rax, 80(%rcx)
        stmxcsr 88(%rcx)
        fnstcw  92(%rcx)
        .irp    n, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        movups  %xmm\n, 16 * \n(%rcx)
        .endr
        xor     %eax, %eax
        ret

        .globl  win64.longjmp
        .type   win64.longjmp, @function
win64.longjmp:
        cmp     $1, %edx
        adc     $0, %edx                /* 0 becomes 1 */
        mov     %edx, %eax
        mov     8(%rcx), %rbx
        mov     24(%rcx), %rbp
        mov     32(%rcx), %rsi
        mov     40(%rcx), %rdi
        .irp    n, 12, 13, 14, 15
        mov     8 * \n - 48(%rcx), %r\n
        .endr
        ldmxcsr 88(%rcx)
        fldcw   92(%rcx)
        .irp    n, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        movups  16 * \n(%rcx), %xmm\n
        .endr
        mov     80(%rcx), %rdx
        mov     16(%rcx), %rsp
        jmp     *%rdx

        .section .note.GNU-stack, "", @progbits
