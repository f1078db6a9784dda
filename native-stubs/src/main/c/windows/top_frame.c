/* What becomes of an exception that nothing handles. The frames below are the JVM's, which would take it for its own. */
#include "support.h"

void terminate(void);

int (*signal_filter)(DWORD, EXCEPTION_POINTERS *);

/* MinGW's threads have this filter in a frame of their own. */
STATIC(int, _gnu_exception_handler, EXCEPTION_POINTERS *pointers) {
    const EXCEPTION_RECORD *record = pointers->ExceptionRecord;
    /* libgcc returns from the throw, and the C++ runtime calls std::terminate. */
    if ((record->ExceptionCode & 0xf0ffffff) == GCC_THROW && !(record->ExceptionFlags & EXCEPTION_NONCONTINUABLE))
        return EXCEPTION_CONTINUE_EXECUTION;
    return signal_filter ? signal_filter(record->ExceptionCode, pointers) : EXCEPTION_CONTINUE_SEARCH;
}

EXCEPTION_DISPOSITION top_handler(EXCEPTION_RECORD *record, UNUSED void *frame, CONTEXT *context) {
    EXCEPTION_POINTERS pointers = {record, context};
    DWORD code = record->ExceptionCode;
    if (code == MICROSOFT_THROW) terminate();
    int verdict = static__gnu_exception_handler(&pointers);
    if (verdict == EXCEPTION_CONTINUE_SEARCH) verdict = UnhandledExceptionFilter(&pointers);
    if (verdict != EXCEPTION_CONTINUE_EXECUTION) TerminateProcess(GetCurrentProcess(), code);
    return ExceptionContinueExecution;
}

intptr_t in_top_frame(void *function, intptr_t first, intptr_t second, intptr_t third) {
    __asm__(".seh_handler top_handler, @except");
    intptr_t result = ((intptr_t(*)(intptr_t, intptr_t, intptr_t))function)(first, second, third);
    __asm__ volatile("nop"); /* No tail call; and the unwinder calls no handler for an address in an epilogue. */
    return result;
}
