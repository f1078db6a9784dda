/* The process: its environment, its numbers, its standard handles and its heap. */
#include "win64.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { STD_INPUT_HANDLE = -10, HANDLE_STEP = 4, HEAP_ZERO_MEMORY = 8, ERROR_BROKEN_PIPE = 109 };

/* A variable is found in any letter case, as on Windows. */
ADAPT(char *, getenv, const char *name) {
    char *value = getenv(name);
    size_t length = strlen(name);
    for (char **entry = environ; !value && entry && *entry; entry++)
        if (strncasecmp(*entry, name, length) == 0 && (*entry)[length] == '=') value = *entry + length + 1;
    return value;
}

/* An empty value removes the variable. */
ADAPT(int, _putenv_s, const char *name, const char *value) {
    return (*value ? setenv(name, value, true) : unsetenv(name)) == 0 ? 0 : errno;
}

ADAPT(int, _putenv, const char *setting) {
    const char *equals = strchr(setting, '=');
    return equals && win64__putenv_s(strndupa(setting, equals - setting), equals + 1) == 0 ? 0 : -1;
}
ALSO(putenv, _putenv);

ADAPT(uint32_t, GetCurrentProcessId, void) { return getpid(); }
ALSO(_getpid, GetCurrentProcessId);
ALSO(getpid, GetCurrentProcessId);
ADAPT(uint32_t, GetCurrentThreadId, void) { return syscall(SYS_gettid); }
ADAPT(intptr_t, GetCurrentProcess, void) { return -1; }
ADAPT(intptr_t, GetCurrentThread, void) { return -2; }
ADAPT(int, IsDebuggerPresent, void) { return false; }
ADAPT(void, OutputDebugStringA, UNUSED const char *text) {}

ADAPT(intptr_t, GetStdHandle, int32_t which) {
    uint32_t descriptor = STD_INPUT_HANDLE - which;
    return descriptor <= STDERR_FILENO ? (intptr_t)(descriptor + 1) * HANDLE_STEP : -1;
}

static int descriptor_of(uintptr_t handle) { return handle / HANDLE_STEP - 1 <= STDERR_FILENO ? (int)(handle / HANDLE_STEP - 1) : -1; }

static bool transferred(ssize_t result, uint32_t *count) {
    if (count) *count = result < 0 ? 0 : result;
    if (result < 0) win64_SetLastError(errno == EPIPE ? ERROR_BROKEN_PIPE : ERROR_INVALID_HANDLE);
    return result >= 0;
}

/* The standard handles are the only files that there are handles for. */
ADAPT(int, WriteFile, uintptr_t handle, const void *bytes, uint32_t size, uint32_t *written) {
    return transferred(write(descriptor_of(handle), bytes, size), written);
}

ADAPT(int, ReadFile, uintptr_t handle, void *bytes, uint32_t size, uint32_t *count) {
    return transferred(read(descriptor_of(handle), bytes, size), count);
}

ADAPT(intptr_t, GetProcessHeap, void) { return 4 * HANDLE_STEP; }

ADAPT(void *, HeapAlloc, UNUSED void *heap, uint32_t flags, size_t size) {
    return flags & HEAP_ZERO_MEMORY ? calloc(1, size) : malloc(size);
}

ADAPT(int, HeapFree, UNUSED void *heap, UNUSED uint32_t flags, void *block) { return free(block), true; }
ADAPT(int, lstrlenA, const char *text) { return text ? strlen(text) : 0; }
