/* For assembly that calls C where its own caller expects every vector register to stay. */

#define SAVED_STATE 0x800ff /* x87 to AVX-512, and APX's %r16 to %r31 */

/* Saves them below %rsp, which it aligns. Changes %rax, %rcx and %rdx, and keeps the state's size in %ebx. */
        .macro  save_extended_state
        mov     $1, %eax
        cpuid
        xor     %ebx, %ebx              /* 0 if there is no xsave */
        bt      $27, %ecx
        jnc     .Lsized\@
        mov     $13, %eax
        xor     %ecx, %ecx
        cpuid
.Lsized\@:
        lea     -576(%rsp), %rax
        sub     %rbx, %rax
        and     $-64, %rax
.Lprobe\@:                              /* Windows grows a stack only by the page, and AMX makes this three. */
        test    %al, (%rsp)
        sub     $2048, %rsp
        cmp     %rax, %rsp
        ja      .Lprobe\@
        mov     %rax, %rsp
        test    %ebx, %ebx
        jz      .Lold\@
        .irp    offset, 512, 520, 528, 536, 544, 552, 560, 568
        movq    $0, \offset(%rsp)
        .endr
        mov     $SAVED_STATE, %eax
        xor     %edx, %edx
        xsave   (%rsp)
        jmp     .Lsaved\@
.Lold\@:
        fxsave  (%rsp)
.Lsaved\@:
        .endm

/* Changes %rax and %rdx. */
        .macro  restore_extended_state
        test    %ebx, %ebx
        jz      .Lold\@
        mov     $SAVED_STATE, %eax
        xor     %edx, %edx
        xrstor  (%rsp)
        jmp     .Lrestored\@
.Lold\@:
        fxrstor (%rsp)
.Lrestored\@:
        .endm
