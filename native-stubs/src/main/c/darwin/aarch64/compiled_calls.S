/* What compiled code calls with a convention of its own. */
#include "frames.h"

        .text
        .p2align 2

/*
 * Takes a thread-local variable's descriptor in x0, returns the variable's address, and changes only x16 and x17.
 * The linker has put the address of a TLS descriptor, as ELF has them, in the second word, and an addend in the third.
 */
        function _tlv_bootstrap
        ldr     x0, [x0, #8]
        ldr     x16, [x0]
        blr     x16
        restore x17
        ldr     x17, [x17, #16]
        mrs     x16, tpidr_el0
        add     x0, x0, x16
        add     x0, x0, x17
        ret
        .cfi_endproc

        .section .note.GNU-stack, "", %progbits
