/* Apart from compiled_calls.S, since only a newer vcruntime has what it leads to. */
        .text
        .globl  static.__GSHandlerCheck_EH4
static.__GSHandlerCheck_EH4:
        jmp     __CxxFrameHandler4
