/*
 * The atomic operations that -moutline-atomics calls: one instruction where the processor has the Large System
 * Extensions, and otherwise a loop of exclusive accesses. The operands come first, and the address last.
 */
    .arch armv8-a+lse
    .text

/* Label 8 is where a processor without the extensions goes on. */
.macro begin name
    .globl \name
    .type \name, %function
    .balign 16
\name:
    .cfi_startproc
    adrp x16, __aarch64_have_lse_atomics
    ldrb w16, [x16, :lo12:__aarch64_have_lse_atomics]
    cbz w16, 8f
.endm

/* The __sync builtins are full barriers, which a loop is not. */
.macro finish name, order
    .ifc \order, sync
    dmb ish
    .endif
    ret
    .cfi_endproc
    .size \name, . - \name
.endm

/* In these, r is the registers' letter, w the width's suffix, and a and l the suffixes for acquire and release. */
.macro modify operation, combine, size, r, w, order, a, l
    begin __aarch64_\operation\size\()_\order
    \operation\a\l\w \r\()0, \r\()0, [x1]
    ret
8:  mov x16, x0
1:  ld\a\()xr\w \r\()0, [x1]
    .ifc \operation, swp
    mov x17, x16
    .else
    \combine x17, x0, x16
    .endif
    st\l\()xr\w w15, \r\()17, [x1]
    cbnz w15, 1b
    finish __aarch64_\operation\size\()_\order, \order
.endm

/* The bits above a narrow operand may hold anything. */
.macro compare_and_swap size, r, w, order, a, l
    begin __aarch64_cas\size\()_\order
    cas\a\l\w \r\()0, \r\()1, [x2]
    ret
8:  ubfx x16, x0, 0, 8 * \size
1:  ld\a\()xr\w \r\()0, [x2]
    cmp x0, x16
    b.ne 2f
    st\l\()xr\w w15, \r\()1, [x2]
    cbnz w15, 1b
2:  finish __aarch64_cas\size\()_\order, \order
.endm

/* Only a store that succeeds shows that both halves were read at once, so a mismatch stores what it has read. */
.macro compare_and_swap_pair order, a, l
    begin __aarch64_cas16_\order
    casp\a\l x0, x1, x2, x3, [x4]
    ret
8:  mov x16, x0
    mov x17, x1
1:  ld\a\()xp x0, x1, [x4]
    cmp x0, x16
    ccmp x1, x17, 0, eq
    csel x14, x2, x0, eq
    csel x15, x3, x1, eq
    st\l\()xp w13, x14, x15, [x4]
    cbnz w13, 1b
    finish __aarch64_cas16_\order, \order
.endm

.macro of_size size, r, w, order, a, l
    compare_and_swap \size, \r, \w, \order, \a, \l
    modify swp, , \size, \r, \w, \order, \a, \l
    modify ldadd, add, \size, \r, \w, \order, \a, \l
    modify ldclr, bic, \size, \r, \w, \order, \a, \l
    modify ldeor, eor, \size, \r, \w, \order, \a, \l
    modify ldset, orr, \size, \r, \w, \order, \a, \l
.endm

.macro of_order order, a, l
    of_size 1, w, b, \order, \a, \l
    of_size 2, w, h, \order, \a, \l
    of_size 4, w, , \order, \a, \l
    of_size 8, x, , \order, \a, \l
    compare_and_swap_pair \order, \a, \l
.endm

    of_order relax, ,
    of_order acq, a,
    of_order rel, , l
    of_order acq_rel, a, l
    of_order sync, a, l

    .section .note.GNU-stack, "", %progbits
