/* What compiled code calls with a convention of its own. */
        .text

/*
 * Takes a thread-local variable's descriptor in %rdi, returns the variable's address, and changes no other register.
 * The linker has put the address of a TLS descriptor, as ELF has them, in the second word, and an addend in the third.
 */
        .globl  darwin__tlv_bootstrap
        .type   darwin__tlv_bootstrap, @function
darwin__tlv_bootstrap:
        .cfi_startproc
        mov     8(%rdi), %rax
        call    *(%rax)
        add     %fs:0, %rax
        add     16(%rdi), %rax
        ret
        .cfi_endproc
        .size   darwin__tlv_bootstrap, . - darwin__tlv_bootstrap

/* Touches each page of a frame of %rax bytes that the caller is about to make, and changes no register. */
        .globl  darwin____chkstk_darwin
        .type   darwin____chkstk_darwin, @function
darwin____chkstk_darwin:
        .cfi_startproc
        push    %rcx
        .cfi_adjust_cfa_offset 8
        push    %rax
        .cfi_adjust_cfa_offset 8
        lea     24(%rsp), %rcx
        jmp     2f
1:      sub     $4096, %rcx
        sub     $4096, %rax
        test    %al, (%rcx)
2:      cmp     $4096, %rax
        jae     1b
        pop     %rax
        .cfi_adjust_cfa_offset -8
        pop     %rcx
        .cfi_adjust_cfa_offset -8
        ret
        .cfi_endproc
        .size   darwin____chkstk_darwin, . - darwin____chkstk_darwin

        .section .note.GNU-stack, "", @progbits
