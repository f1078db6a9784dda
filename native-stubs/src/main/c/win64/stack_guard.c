/* The stack protectors of both toolchains. */
#include "win64.h"
#include <sys/random.h>

uint64_t VARIABLE(__security_cookie);
ALSO(__stack_chk_guard, __security_cookie);

__attribute__((constructor)) static void choose_cookie(void) {
    /* The top 16 bits stay clear, as on Windows. */
    if (getrandom(&win64___security_cookie, 6, 0) < 0) win64___security_cookie = (uintptr_t)&choose_cookie;
}

ADAPT(void, __stack_chk_fail, void) { give_up("*** stack smashing detected ***"); }
ALSO(__report_gsfailure, __stack_chk_fail);

ADAPT(void, __chk_fail, void) { give_up("*** buffer overflow detected ***"); }
ALSO(__report_rangecheckfailure, __chk_fail);
