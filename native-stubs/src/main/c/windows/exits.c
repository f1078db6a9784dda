/* An embedded session registers nothing with a C runtime, which could not forget it, and so runs its handlers here. */
#include "support.h"

void ucrt_exit(int) REAL(exit);
void msvcrt_exit(int) MSVCRT(exit);
int _crt_at_quick_exit(void *);

NAMED(void, "own.ucrtbase.exit", exit_ucrt, int status) { run_at_exit(), ucrt_exit(status); }

NAMED(void, "own.msvcrt.exit", exit_msvcrt, int status) { run_at_exit(), msvcrt_exit(status); }

STATIC(int, at_quick_exit, void *function) { return _crt_at_quick_exit(function); }
