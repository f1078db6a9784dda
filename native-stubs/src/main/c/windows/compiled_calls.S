/* Helpers that compilers call with a convention of their own. */
        .macro  supply name
        .globl  static.\name
        .def    static.\name; .scl 2; .type 32; .endef
static.\name:
        .endm

        .text
/* The function's result is still in %rax or %xmm0. */
        supply  __security_check_cookie
        cmp     static.__security_cookie(%rip), %rcx
        jne     static.__report_gsfailure
        ret

/* MinGW's probe has the convention of the system's, but must keep %r10 and %r11 too. */
        supply  ___chkstk_ms
        .seh_proc static.___chkstk_ms
        push    %r10
        .seh_stackalloc 8
        push    %r11
        .seh_stackalloc 8
        .seh_endprologue
        call    __chkstk
        nop
        pop     %r11
        pop     %r10
        ret
        .seh_endproc

/* The Universal C Runtime has these under other names. */
        supply  _setjmp
        jmp     __intrinsic_setjmp
        supply  _setjmpex
        jmp     __intrinsic_setjmpex

/* MSVC's handlers for a frame that has a cookie as well. Their data begins with that of the plain ones. */
        supply  __GSHandlerCheck_SEH
        jmp     __C_specific_handler
        supply  __GSHandlerCheck_EH
        jmp     __CxxFrameHandler3

/* Control Flow Guard, as for an image that does not ask for it. */
allow:  ret
dispatch:
        jmp     *%rax

        .section .rdata, "dr"
        .balign 8
        .globl  static.__guard_check_icall_fptr, static.__guard_dispatch_icall_fptr
static.__guard_check_icall_fptr:
        .quad   allow
static.__guard_dispatch_icall_fptr:
        .quad   dispatch
