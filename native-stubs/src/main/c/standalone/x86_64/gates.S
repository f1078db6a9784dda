/* The gates for System V. See gates.h. */
#include "../gates.h"

/* The frame, above eight vectors of which only the low halves can be arguments. */
#define SLOT 64
#define ENV 72
#define ERRNO_ADDRESS 80
#define ERRNO 88
#define FRAME 104

        .macro  call_jni function
        mov     java_vm(%rip), %rdi
        lea     ENV(%rsp), %rsi
        mov     (%rdi), %rax
        call    *\function(%rax)
        .endm

        .section .first, "ax", @progbits
        header
described:
        .cfi_startproc
        .set    slot, 0
        .rept   GATES
        mov     $slot, %r11d
        jmp     enter
        .balign GATE_SIZE
        .set    slot, slot + SLOT_SIZE
        .endr

enter:  add     slots(%rip), %r11
        cmpq    $0, SLOT_STUB(%r11)
        je      return_zero
        .irp    register, rdi, rsi, rdx, rcx, r8, r9
        push    %\register
        .cfi_adjust_cfa_offset 8
        .endr
        sub     $FRAME, %rsp
        .cfi_adjust_cfa_offset FRAME
        .irp    n, 0,1,2,3,4,5,6,7
        movq    %xmm\n, 8 * \n(%rsp)
        .endr
        mov     %r11, SLOT(%rsp)
        call    *errno_location(%rip)
        mov     %rax, ERRNO_ADDRESS(%rsp)
        mov     (%rax), %eax
        mov     %eax, ERRNO(%rsp)

        mov     $JNI_VERSION_1_8, %edx
        call_jni GET_ENV
        test    %eax, %eax
        jz      1f
        xor     %edx, %edx
        call_jni ATTACH_CURRENT_THREAD_AS_DAEMON
        test    %eax, %eax
        jnz     1f
        cmpq    $0, set_specific(%rip)
        je      0f
        mov     detaching_key(%rip), %edi
        mov     java_vm(%rip), %rsi
        call    *set_specific(%rip)
        test    %eax, %eax
        jz      1f
0:      call_jni DETACH_CURRENT_THREAD

1:      mov     ERRNO_ADDRESS(%rsp), %rdx
        mov     ERRNO(%rsp), %ecx
        mov     %ecx, (%rdx)
        mov     SLOT(%rsp), %r11
        .irp    n, 0,1,2,3,4,5,6,7
        movq    8 * \n(%rsp), %xmm\n
        .endr
        add     $FRAME, %rsp
        .cfi_adjust_cfa_offset -FRAME
        .irp    register, r9, r8, rcx, rdx, rsi, rdi
        pop     %\register
        .cfi_adjust_cfa_offset -8
        .endr
        test    %eax, %eax
        jnz     return_zero
        jmp     *SLOT_STUB(%r11)

return_zero:
        xor     %eax, %eax
        xor     %edx, %edx
        xorps   %xmm0, %xmm0
        xorps   %xmm1, %xmm1
        mov     SLOT_RESULT_SIZE(%r11), %rcx
        jrcxz   2f
        mov     %rdi, %rsi
        rep stosb
        mov     %rsi, %rax
2:      ret
        .cfi_endproc
end:
        .section .note.GNU-stack, "", @progbits
