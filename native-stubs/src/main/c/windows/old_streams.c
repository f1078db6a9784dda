/* What MinGW's import library adds to msvcrt.dll for stdin, stdout and stderr, where MinGW is not installed. */
#include "support.h"

enum { FILE_SIZE = 48 };

char *streams(void) MSVCRT(__iob_func);

STATIC(void *, __acrt_iob_func, unsigned number) { return streams() + number * FILE_SIZE; }
