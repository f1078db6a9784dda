/* The gates for Windows. See gates.h. */
#include "../gates.h"

/* The frame, above the room that a callee may use. The integer arguments go to the room that the caller has left. */
#define VECTORS 32
#define SLOT 64
#define ENV 72
#define STATUS 80
#define ERRNO 84
#define LAST_ERROR 88
#define FRAME 104
#define INTEGERS (FRAME + 8)

#define THREAD_LAST_ERROR %gs:0x68

        .macro  call_jni function
        mov     java_vm(%rip), %rcx
        lea     ENV(%rsp), %rdx
        mov     (%rcx), %rax
        call    *\function(%rax)
        .endm

        .section .first, "xr"
        header
        .set    slot, 0
        .rept   GATES
        mov     $slot, %r11d
        jmp     described
        .balign GATE_SIZE
        .set    slot, slot + SLOT_SIZE
        .endr

/* Windows takes what has no description, as above and at the end, for code that has left the stack alone. */
described:
        sub     $FRAME, %rsp
prologue_end:
        add     slots(%rip), %r11
        mov     SLOT_STUB(%r11), %r10
        test    %r10, %r10
        jz      2f
        mov     %r11, SLOT(%rsp)
        mov     %rcx, INTEGERS(%rsp)
        mov     %rdx, INTEGERS + 8(%rsp)
        mov     %r8, INTEGERS + 16(%rsp)
        mov     %r9, INTEGERS + 24(%rsp)
        .irp    n, 0,1,2,3
        movq    %xmm\n, VECTORS + 8 * \n(%rsp)
        .endr
        mov     THREAD_LAST_ERROR, %eax
        mov     %eax, LAST_ERROR(%rsp)

        mov     $JNI_VERSION_1_8, %r8d
        call_jni GET_ENV
        mov     %eax, STATUS(%rsp)
        test    %eax, %eax
        jz      1f
        call    *errno_location(%rip)
        mov     (%rax), %eax
        mov     %eax, ERRNO(%rsp)
        xor     %r8d, %r8d
        call_jni ATTACH_CURRENT_THREAD_AS_DAEMON
        mov     %eax, STATUS(%rsp)
        test    %eax, %eax
        jnz     0f
        call_jni DETACH_CURRENT_THREAD
0:      call    *errno_location(%rip)
        mov     ERRNO(%rsp), %ecx
        mov     %ecx, (%rax)

1:      mov     LAST_ERROR(%rsp), %eax
        mov     %eax, THREAD_LAST_ERROR
        mov     SLOT(%rsp), %r11
        mov     INTEGERS(%rsp), %rcx
        mov     INTEGERS + 8(%rsp), %rdx
        mov     INTEGERS + 16(%rsp), %r8
        mov     INTEGERS + 24(%rsp), %r9
        .irp    n, 0,1,2,3
        movq    VECTORS + 8 * \n(%rsp), %xmm\n
        .endr
        mov     SLOT_STUB(%r11), %r10
        cmpl    $0, STATUS(%rsp)
        je      3f
2:      lea     return_zero(%rip), %r10
3:      add     $FRAME, %rsp
        rex.W jmp *%r10                 /* The prefix tells the unwinder that this ends an epilogue. */
end:

return_zero:
        xor     %eax, %eax
        xorps   %xmm0, %xmm0
        mov     SLOT_RESULT_SIZE(%r11), %rdx
        test    %rdx, %rdx
        jz      5f
4:      dec     %rdx
        mov     %al, (%rcx,%rdx)
        jnz     4b
        mov     %rcx, %rax
5:      ret

/* UNWIND_INFO of version 1, with the one code UWOP_ALLOC_SMALL. */
        .balign 4
unwind_data:
        .byte   1, prologue_end - described, 1, 0
        .byte   prologue_end - described, (FRAME - 8) / 8 << 4 | 2, 0, 0
