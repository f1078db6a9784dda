/* The gates for AArch64. See gates.h. */
#include "../gates.h"

/* The frame. Only the low halves of vectors can be arguments. */
#define INTEGERS 16
#define VECTORS 80
#define RESULT_AND_SLOT 144
#define ERRNO_AND_ADDRESS 160
#define ENV 176
#define FRAME 192

        .macro  call_jni function
        ldr     x0, java_vm
        add     x1, sp, #ENV
        ldr     x9, [x0]
        ldr     x9, [x9, #\function]
        blr     x9
        .endm

/* Loads or stores the arguments, and the slot's address in x17. */
        .macro  arguments operation
        \operation x0, x1, [sp, #INTEGERS]
        \operation x2, x3, [sp, #INTEGERS + 16]
        \operation x4, x5, [sp, #INTEGERS + 32]
        \operation x6, x7, [sp, #INTEGERS + 48]
        \operation d0, d1, [sp, #VECTORS]
        \operation d2, d3, [sp, #VECTORS + 16]
        \operation d4, d5, [sp, #VECTORS + 32]
        \operation d6, d7, [sp, #VECTORS + 48]
        \operation x8, x17, [sp, #RESULT_AND_SLOT]
        .endm

        .section .first, "ax", %progbits
        header
described:
        .cfi_startproc
        .set    slot, 0
        .rept   GATES
        mov     x17, #slot
        b       enter
        .balign GATE_SIZE
        .set    slot, slot + SLOT_SIZE
        .endr

enter:  ldr     x16, slots
        add     x17, x17, x16
        ldr     x16, [x17, #SLOT_STUB]
        cbz     x16, return_zero
        stp     x29, x30, [sp, #-FRAME]!
        .cfi_adjust_cfa_offset FRAME
        .cfi_rel_offset x29, 0
        .cfi_rel_offset x30, 8
        mov     x29, sp
        arguments stp
        ldr     x9, errno_location
        blr     x9
        ldr     w1, [x0]
        stp     x1, x0, [sp, #ERRNO_AND_ADDRESS]

        ldr     w2, =JNI_VERSION_1_8
        call_jni GET_ENV
        cbz     w0, 1f
        mov     x2, #0
        call_jni ATTACH_CURRENT_THREAD_AS_DAEMON
        cbnz    w0, 1f
        ldr     x9, set_specific
        cbz     x9, 0f
        ldr     w0, detaching_key
        ldr     x1, java_vm
        blr     x9
        cbz     w0, 1f
0:      call_jni DETACH_CURRENT_THREAD

1:      mov     w9, w0
        ldp     x1, x0, [sp, #ERRNO_AND_ADDRESS]
        str     w1, [x0]
        arguments ldp
        ldp     x29, x30, [sp], #FRAME
        .cfi_adjust_cfa_offset -FRAME
        .cfi_restore x29
        .cfi_restore x30
        cbnz    w9, return_zero
        ldr     x16, [x17, #SLOT_STUB]
        br      x16

return_zero:
        ldr     x0, [x17, #SLOT_RESULT_SIZE]
        cbz     x0, 3f
2:      subs    x0, x0, #1
        strb    wzr, [x8, x0]
        b.ne    2b
3:      mov     x1, #0
        .irp    n, 0,1,2,3
        movi    d\n, #0
        .endr
        ret
        .cfi_endproc
end:
        .section .note.GNU-stack, "", %progbits
