/* The process and its numbers. */
#include "win64.h"
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

ADAPT(uint32_t, GetCurrentProcessId, void) { return getpid(); }
ALSO(_getpid, GetCurrentProcessId);
ALSO(getpid, GetCurrentProcessId);
ADAPT(uint32_t, GetCurrentThreadId, void) { return syscall(SYS_gettid); }
ADAPT(intptr_t, GetCurrentProcess, void) { return -1; }
ADAPT(intptr_t, GetCurrentThread, void) { return -2; }
ADAPT(int, IsDebuggerPresent, void) { return false; }
ADAPT(void, OutputDebugStringA, UNUSED const char *text) {}
ALSO(OutputDebugStringW, OutputDebugStringA);
ADAPT(int, lstrlenA, const char *text) { return text ? strlen(text) : 0; }
