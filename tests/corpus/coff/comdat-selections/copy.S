/* Copy number N of each kind of COMDAT. */
#define COMDAT(selection, name) .section .rdata, "dr", selection, name; .globl name; .p2align 2; name:
#define NAMED(prefix, number) prefix##number
#define OWN(prefix, number) NAMED(prefix, number)

COMDAT(discard, any) .long N
COMDAT(same_size, same_size) .long 10 * N
COMDAT(same_contents, same_contents) .long 77
COMDAT(largest, largest) .fill N, 4, 100 * N
COMDAT(one_only, OWN(only, N)) .long largest - .

        .section notes$m, "dr", associative, largest
        .long N
        .section notes$n, "dr", associative, any
        .long -N
