#define __USE_MINGW_ANSI_STDIO 0
#include <stdio.h>

/* To Microsoft's runtime, a plain %s in a wide format is wide. */
int as_microsoft(wchar_t *text, size_t size) { return swprintf(text, size, L"%s", L"plain"); }
