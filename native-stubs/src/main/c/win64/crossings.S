/* The two ways between Java, which knows only System V, and Win64. Win64Calls.java is the other half. */
        .text

/*
 * Calls the function in %rdi with the arguments that are on the stack, at least four. Those four are where Win64 wants
 * their home, and go into both kinds of register. The function preserves more than its caller expects.
 */
        .globl  win64_enter
        .type   win64_enter, @function
win64_enter:
        mov     8(%rsp), %rcx
        mov     16(%rsp), %rdx
        mov     24(%rsp), %r8
        mov     32(%rsp), %r9
        movq    %rcx, %xmm0
        movq    %rdx, %xmm1
        movq    %r8, %xmm2
        movq    %r9, %xmm3
        jmp     *%rdi

/* The same for C: calls the function in %rdi with as many arguments as %rsi says, from the array in %rdx. */
        .globl  win64_call
        .type   win64_call, @function
win64_call:
        push    %rbp
        mov     %rsp, %rbp
        test    $1, %sil
        jz      1f
        push    %rax
1:      push    -8(%rdx,%rsi,8)
        dec     %rsi
        jnz     1b
        call    win64_enter@PLT
        leave
        ret

/*
 * Entered as a Win64 function. Calls the one in %rax with the address of all the integer arguments, and of the four
 * floating-point registers. Its result goes into both kinds of register.
 */
        .globl  win64_leave
        .type   win64_leave, @function
win64_leave:
        mov     %rcx, 8(%rsp)
        mov     %rdx, 16(%rsp)
        mov     %r8, 24(%rsp)
        mov     %r9, 32(%rsp)
        push    %rdi
        push    %rsi
        lea     24(%rsp), %rdi
        sub     $200, %rsp
        .irp    n, 0, 1, 2, 3
        movq    %xmm\n, 8 * \n(%rsp)
        .endr
        .irp    n, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        movaps  %xmm\n, 16 * \n - 64(%rsp)
        .endr
        mov     %rsp, %rsi
        mov     %rax, %rdx
        call    *.Lcall_java(%rip)
        movq    %rax, %xmm0
        .irp    n, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        movaps  16 * \n - 64(%rsp), %xmm\n
        .endr
        add     $200, %rsp
        pop     %rsi
        pop     %rdi
        ret

.Lplainly:
        jmp     *%rdx

/* guarded_calls.c comes between, once it is linked. */
        .data
        .p2align 3
        .globl  win64_call_java
win64_call_java:
.Lcall_java:
        .quad   .Lplainly

        .section .note.GNU-stack, "", @progbits
