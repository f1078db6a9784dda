/* Helpers that compilers call with a convention of their own. */
        .macro  adapt name
        .globl  win64.\name
        .type   win64.\name, @function
win64.\name:
        .endm

        .text
/* Touches each page of the %rax bytes that the caller is about to take of the stack. Changes no register. */
        adapt   __chkstk
        adapt   ___chkstk_ms
        push    %rax
        push    %rcx
        lea     24(%rsp), %rcx
1:      cmp     $4096, %rax
        jb      2f
        sub     $4096, %rcx
        sub     $4096, %rax
        test    %al, (%rcx)
        jmp     1b
2:      sub     %rax, %rcx
        test    %al, (%rcx)
        pop     %rcx
        pop     %rax
        ret

/* The function's result is still in %rax or %xmm0. */
        adapt   __security_check_cookie
        mov     win64.__security_cookie@GOTPCREL(%rip), %r11
        cmp     (%r11), %rcx
        jne     1f
        ret
1:      jmp     *win64.__stack_chk_fail@GOTPCREL(%rip)

/* Control Flow Guard, as on a system that does not enforce it. */
allow:  ret
dispatch:
        jmp     *%rax

        .section .data.rel.ro, "aw"
        .balign 8
        .globl  win64.__guard_check_icall_fptr, win64.__guard_dispatch_icall_fptr
win64.__guard_check_icall_fptr:
        .quad   allow
win64.__guard_dispatch_icall_fptr:
        .quad   dispatch

        .section .note.GNU-stack, "", @progbits
