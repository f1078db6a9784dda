/* Finds a method with the arguments' registers saved, and jumps to it. */
        .macro  find load
        .irp    register, rdi, rsi, rdx, rcx, r8, r9, rax
        push    %\register
        .endr
        \load
        call    _find_method
        mov     %rax, %r11
        .irp    register, rax, r9, r8, rcx, rdx, rsi, rdi
        pop     %\register
        .endr
        .endm

        .globl  _objc_msgSend, _objc_msgSendSuper2
_objc_msgSend:
        find    "mov (%rdi), %rdi"
        jmp     *%r11
_objc_msgSendSuper2:
        find    "mov 8(%rdi), %rdi; mov 8(%rdi), %rdi"
        mov     (%rdi), %rdi
        jmp     *%r11
