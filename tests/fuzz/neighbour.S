// SIZE known bytes in each kind of memory.
.macro filled name, section
    .section \section
    .globl \name
    .type \name, %object
    .size \name, SIZE
\name:
    .fill SIZE, 1, 0xa5
.endm

filled code, .text
filled constants, .rodata
filled data, .data
