/* 70 MiB of code, with a function at each end. Each counts down, and goes on to one end of the whole program. */
#define JOIN(a, b) a##b
#define END_OF(name) JOIN(name, _end)

        .macro  function name
        .globl  \name
        .type   \name, %function
\name:  stp     x29, x30, [sp, #-32]!
        str     x0, [sp, #16]
        adrp    x0, 1f
        add     x0, x0, :lo12:1f
        adrp    x1, stdout
        ldr     x1, [x1, :lo12:stdout]
        bl      fputs
        ldr     x0, [sp, #16]
        ldp     x29, x30, [sp], #32
        subs    x0, x0, #1
        b.mi    2f
        tbz     x0, #0, 3f
        b       first
3:      b       last_end
2:      ret
        .pushsection .rodata
1:      .asciz  "\name "
        .popsection
        .endm

        .text
        function NAME
        .skip   70 << 20
        function END_OF(NAME)
        .section .note.GNU-stack, "", %progbits
