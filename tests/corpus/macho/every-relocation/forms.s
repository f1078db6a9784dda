        .text
        .globl  _store, _through_got, _call_with_addend, _library_data
_store:                                         # SIGNED, SIGNED_1, _2 and _4
        movb    $1, _bytes+1(%rip)
        movw    $2, _bytes+2(%rip)
        movl    $3, _bytes+4(%rip)
        movb    $4, Lhidden+1(%rip)
        movw    $5, Lhidden+2(%rip)
        movl    $6, Lhidden+4(%rip)
        movb    $7, local(%rip)
        movl    $8, _after-4(%rip)
        lea     Lhidden(%rip), %rax
        ret
_through_got:                                   # GOT_LOAD and GOT
        mov     _outside@GOTPCREL(%rip), %rax
        pushq   _outside@GOTPCREL(%rip)
        pop     %rdx
        mov     (%rax), %eax
        add     (%rdx), %eax
        mov     local@GOTPCREL(%rip), %rdx
        add     (%rdx), %eax
        ret
_call_with_addend:                              # BRANCH
        jmp     _two_entries+6
_library_data:                                  # SIGNED, to a variable of the C library
        mov     _optind(%rip), %eax
        ret

        .section __TEXT,__other,regular,pure_instructions
        .globl  _two_entries
_two_entries:
        mov     $1, %eax
        ret
        mov     $2, %eax
        ret

        .section __DATA,__unnamed
Lhidden: .quad  0

        .data
        .globl  _bytes, _after, _pointers, _distances, _short_distances
_bytes: .quad   0
local:  .long   0, 0
_after: .long   0, 0
_pointers:                                      # UNSIGNED
        .quad   _outside + 4, Lhidden + 2, local - 1
_distances:                                     # SUBTRACTOR, in eight bytes and in four
        .quad   _two_entries - _distances + 3, _distances - _two_entries, Lhidden - _distances
_short_distances:
        .long   _two_entries - _short_distances - 5, _bytes - Lhidden
        .long   _outside@GOTPCREL + 4
        .subsections_via_symbols
