/* What __builtin_cpu_init calls. It fills the variables of Linux's libgcc, which COFF code reads as they are. */
#include "win64.h"

ADAPT(int, __cpu_indicator_init, void) { return __builtin_cpu_init(), 0; }
