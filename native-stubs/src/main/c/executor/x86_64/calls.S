/* Moves between registers and the structures of executor.h. */
        .text
        .hidden call_with, upcall_entry, float_modes, set_float_modes

/* An unwinder stops here, as it would at a frame of the JVM's. */
        .globl  call_with
call_with:
        .cfi_startproc
        .cfi_undefined %rip
        push    %rbp
        mov     %rsp, %rbp
        push    %rcx
        test    $1, %sil
        jnz     1f
        push    %rcx                    /* for the alignment */
1:      mov     136(%rdi), %rax
        test    %rsi, %rsi
        jz      3f
2:      push    -8(%rax,%rsi,8)
        dec     %rsi
        jnz     2b
3:      mov     %rdx, %r11
        .irp    n, 0, 1, 2, 3, 4, 5, 6, 7
        movq    72+8*\n(%rdi), %xmm\n
        .endr
        mov     8(%rdi), %rsi
        mov     16(%rdi), %rdx
        mov     24(%rdi), %rcx
        mov     32(%rdi), %r8
        mov     40(%rdi), %r9
        mov     (%rdi), %rdi
        mov     $8, %eax                /* at most this many vector registers, for a variadic function */
        call    *%r11
        mov     -8(%rbp), %rcx
        mov     %rax, (%rcx)
        mov     %rdx, 8(%rcx)
        movq    %xmm0, 16(%rcx)
        movq    %xmm1, 24(%rcx)
        leave
        ret
        .cfi_endproc

/* A stub jumps here with its upcall's number in r10. The frame is a struct registers and a struct results. */
        .globl  upcall_entry
upcall_entry:
        .cfi_startproc
        sub     $200, %rsp
        .cfi_adjust_cfa_offset 200
        mov     %rdi, (%rsp)
        mov     %rsi, 8(%rsp)
        mov     %rdx, 16(%rsp)
        mov     %rcx, 24(%rsp)
        mov     %r8, 32(%rsp)
        mov     %r9, 40(%rsp)
        .irp    n, 0, 1, 2, 3, 4, 5, 6, 7
        movq    %xmm\n, 72+8*\n(%rsp)
        .endr
        lea     208(%rsp), %rax
        mov     %rax, 136(%rsp)
        mov     %r10, %rdi
        mov     %rsp, %rsi
        lea     144(%rsp), %rdx
        call    upcall
        mov     144(%rsp), %rax
        mov     152(%rsp), %rdx
        movq    160(%rsp), %xmm0
        movq    168(%rsp), %xmm1
        add     $200, %rsp
        .cfi_adjust_cfa_offset -200
        ret
        .cfi_endproc

        .globl  float_modes
float_modes:
        stmxcsr -8(%rsp)
        fnstcw  -4(%rsp)
        mov     -8(%rsp), %rax
        ret

        .globl  set_float_modes
set_float_modes:
        mov     %rdi, -8(%rsp)
        ldmxcsr -8(%rsp)
        fldcw   -4(%rsp)
        ret

        .section .note.GNU-stack, "", @progbits
