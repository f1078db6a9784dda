/* Darwin's constructors and destructors return their object, and callers rely on that. */
#include "frames.h"

        .text
        .p2align 2

        .macro  member_of class, member
        function _ZN\class\member
        bl      _ZN\class\member
        restore x0
        ret
        .cfi_endproc
        .endm

        .macro  destructors classes:vararg
        .irp    class, \classes
        .irp    member, D1Ev, D2Ev
        member_of \class, \member
        .endr
        .endr
        .endm

        destructors St9type_info, St9exception, St13bad_exception, St9bad_alloc, St20bad_array_new_length, St8bad_cast
        destructors St10bad_typeid, St11logic_error, St12domain_error, St16invalid_argument, St12length_error
        destructors St12out_of_range, St13runtime_error, St11range_error, St14overflow_error, St15underflow_error
        .irp    member, C1EPKc, C2EPKc, C1ERKS_, C2ERKS_
        member_of St11logic_error, \member
        member_of St13runtime_error, \member
        .endr

        .section .note.GNU-stack, "", %progbits
