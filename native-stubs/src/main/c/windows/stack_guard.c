/* The stack protectors of both toolchains. */
#include "support.h"

enum { FAST_FAIL_STACK_COOKIE = 2, FAST_FAIL_RANGE = 8 };

int rand_s(unsigned *);

uint64_t STATIC_VARIABLE(__security_cookie);
ALSO("static.__stack_chk_guard", "static.__security_cookie");

__attribute__((constructor)) static void choose_cookie(void) {
    unsigned low = 0, high = 0;
    rand_s(&low), rand_s(&high);
    static___security_cookie = (uint64_t)(high & 0xffff) << 32 | low; /* The top 16 bits stay clear. */
}

STATIC(void, __report_gsfailure, void) { __asm__ volatile("int $0x29" ::"c"(FAST_FAIL_STACK_COOKIE)); }
ALSO("static.__stack_chk_fail", "static.__report_gsfailure");

STATIC(void, __report_rangecheckfailure, void) { __asm__ volatile("int $0x29" ::"c"(FAST_FAIL_RANGE)); }

/* MSVC's handler for a frame with a cookie, which natively checks it once more while an exception passes. */
STATIC(EXCEPTION_DISPOSITION, __GSHandlerCheck, void) { return ExceptionContinueSearch; }
