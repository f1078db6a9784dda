        .macro  function name
        .section .text.\name, "ax"
        .globl  \name
        .p2align 2
\name:
        .endm

        function by_literal
        ldr     x0, numbers
        ldrsw   x1, numbers + 8
        ldr     w2, numbers + 12
        add     x0, x0, x1
        add     x0, x0, x2
        ret

        function by_adr
        adr     x0, numbers
        ldr     x0, [x0]
        ret

        function by_distance
1:      movz    x0, #:prel_g2:numbers
        movk    x0, #:prel_g1_nc:numbers + 4
        movk    x0, #:prel_g0_nc:numbers + 8
        adr     x1, 1b
        ldr     x0, [x0, x1]
        ret

        function by_word
        adr     x1, 1f
        ldrsw   x0, [x1]
        ldr     x0, [x0, x1]
        ret
1:      .word   numbers - .

        function by_vector
        adrp    x0, numbers
        ldr     q0, [x0, :lo12:numbers]
        fmov    x0, d0
        ret

        function negative
        movz    x0, #:abs_g1_s:minus
        movk    x0, #:abs_g0_nc:minus
        ret

        function at_page_end
        b       1f
        .p2align 12
        .skip   0xff8
1:      adrp    x0, numbers
        ldr     x1, [sp]
        ldr     x0, [x0, :lo12:numbers]
        ret

        function by_condition
        cbz     x0, by_adr
        tbnz    x0, #1, negative
        b       by_literal

        function skips_absent
        mov     x1, x30
        mov     x0, #5
        bl      absent
        ret     x1
        .weak   absent
        .hidden absent

        .section .init, "ax"
        bl      announce

        .data
        .p2align 4
numbers:
        .quad   1000
        .word   -20, 3
        .section .note.GNU-stack, "", %progbits
