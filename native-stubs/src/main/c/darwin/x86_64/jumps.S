/*
 * glibc's jmp_buf has 200 bytes, and Darwin's 148. This one holds the registers that a callee keeps, the stack pointer,
 * the return address, the signal mask and whether that was saved.
 */
#include <sys/syscall.h>

#define MASK 64
#define HAS_MASK 72
#define SIG_SETMASK 2

        .macro  function name
        .globl  darwin_\name
        .type   darwin_\name, @function
darwin_\name:
        .endm

        .text
        .cfi_startproc
function _setjmp
        xor     %esi, %esi
        jmp     1f
function setjmp
        mov     $1, %esi
function sigsetjmp
1:      mov     %rbx, (%rdi)
        mov     %rbp, 8(%rdi)
        mov     %r12, 16(%rdi)
        mov     %r13, 24(%rdi)
        mov     %r14, 32(%rdi)
        mov     %r15, 40(%rdi)
        lea     8(%rsp), %rax
        mov     %rax, 48(%rdi)
        mov     (%rsp), %rax
        mov     %rax, 56(%rdi)
        mov     %esi, HAS_MASK(%rdi)
        test    %esi, %esi
        jz      2f
        lea     MASK(%rdi), %rdx
        xor     %esi, %esi
        xor     %edi, %edi
        mov     $8, %r10d
        mov     $SYS_rt_sigprocmask, %eax
        syscall
2:      xor     %eax, %eax
        ret

function _longjmp
function longjmp
function siglongjmp
        mov     %rdi, %r8
        mov     %esi, %r9d
        cmpl    $0, HAS_MASK(%r8)
        je      1f
        mov     $SIG_SETMASK, %edi
        lea     MASK(%r8), %rsi
        xor     %edx, %edx
        mov     $8, %r10d
        mov     $SYS_rt_sigprocmask, %eax
        syscall
1:      mov     %r9d, %eax
        cmp     $1, %eax
        adc     $0, %eax                /* 0 becomes 1 */
        mov     (%r8), %rbx
        mov     8(%r8), %rbp
        mov     16(%r8), %r12
        mov     24(%r8), %r13
        mov     32(%r8), %r14
        mov     40(%r8), %r15
        mov     56(%r8), %rdx
        mov     48(%r8), %rsp
        jmp     *%rdx
        .cfi_endproc

        .section .note.GNU-stack, "", @progbits
