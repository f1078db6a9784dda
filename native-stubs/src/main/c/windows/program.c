/* Makes the JVM's process look like a fresh one to a program and to its C runtime. */
#include "support.h"
#include <fcntl.h>
#include <wchar.h>

/* Java's strings, in each of the forms that a program may ask for. */
struct strings {
    int count;
    char **narrow;
    wchar_t **wide;
};

wchar_t *real_wide_line(void) REAL(GetCommandLineW);
char *real_narrow_line(void) REAL(GetCommandLineA);

static struct strings arguments, environment;
static wchar_t *wide_line;
static char *narrow_line;
static void (*exit_program)(int);
static void *entry;
static bool entry_is_wide;

static char *narrowed(const wchar_t *text) {
    int size = WideCharToMultiByte(CP_ACP, 0, text, -1, NULL, 0, NULL, NULL);
    char *narrow = allocate(size);
    WideCharToMultiByte(CP_ACP, 0, text, -1, narrow, size, NULL, NULL);
    return narrow;
}

static struct strings converted(char **utf8) {
    int count = 0;
    while (utf8[count]) count++;
    struct strings all = {count, allocate((count + 1) * sizeof(char *)), allocate((count + 1) * sizeof(char *))};
    for (int i = 0; i < count; i++) {
        int length = MultiByteToWideChar(CP_UTF8, 0, utf8[i], -1, NULL, 0);
        MultiByteToWideChar(CP_UTF8, 0, utf8[i], -1, all.wide[i] = allocate(length * sizeof(wchar_t)), length);
        all.narrow[i] = narrowed(all.wide[i]);
    }
    return all;
}

/* So that CommandLineToArgvW gives the argument back: backslashes are doubled only before a quote. */
static wchar_t *append_quoted(wchar_t *end, const wchar_t *argument) {
    bool quoted = !*argument || wcspbrk(argument, L" \t");
    size_t backslashes = 0;
    if (quoted) *end++ = '"';
    for (; *argument; argument++) {
        for (size_t i = 0; *argument == '"' && i <= backslashes; i++) *end++ = '\\';
        backslashes = (*end++ = *argument) == '\\' ? backslashes + 1 : 0;
    }
    while (quoted && backslashes-- > 0) *end++ = '\\';
    if (quoted) *end++ = '"';
    return end;
}

void __tenon_program_prepare(char **vector, char **variables) {
    arguments = converted(vector);
    environment = converted(variables);
    size_t length = 1;
    for (int i = 0; i < arguments.count; i++) length += 2 * wcslen(arguments.wide[i]) + 3;
    wchar_t *end = wide_line = allocate(length * sizeof(wchar_t));
    for (int i = 0; i < arguments.count; i++) {
        if (i > 0) *end++ = ' ';
        end = append_quoted(end, arguments.wide[i]);
    }
    narrow_line = narrowed(wide_line);
}

OWN(wchar_t *, GetCommandLineW, void) { return wide_line ? wide_line : real_wide_line(); }

OWN(char *, GetCommandLineA, void) { return narrow_line ? narrow_line : real_narrow_line(); }

static void *function_in(HMODULE runtime, const char *name) { return (void *)GetProcAddress(runtime, name); }

/* msvcrt.dll exports a variable; the Universal C Runtime, a function that locates it. */
static void *variable_in(HMODULE runtime, const char *locator) {
    void *(*locate)(void) = function_in(runtime, locator);
    return locate ? locate() : function_in(runtime, locator + sizeof "__p_" - 1);
}

static bool is_wanted(const wchar_t *variable) {
    for (int i = 0; i < environment.count; i++)
        if (wcscmp(environment.wide[i], variable) == 0) return true;
    return false;
}

static void set_environment(int (*put)(const wchar_t *)) {
    wchar_t *present = GetEnvironmentStringsW();
    bool same = true;
    int count = 0;
    for (wchar_t *variable = present, *next; *variable; variable = next) {
        next = variable + wcslen(variable) + 1;
        wchar_t *equals = wcschr(variable + 1, '=');
        count += *variable != '=';
        if (*variable != '=' && equals && !is_wanted(variable)) same = false, equals[1] = 0, put(variable);
    }
    FreeEnvironmentStringsW(present);
    for (int i = 0; (!same || count != environment.count) && i < environment.count; i++) put(environment.wide[i]);
}

/* Does what the start-up code of an executable does for its C runtime. */
void __tenon_program_use_runtime(HMODULE runtime, bool is_mingw) {
    bool is_universal = function_in(runtime, "_crt_atexit");
    int (*at_exit)(void (*)(void)) = function_in(runtime, is_universal ? "_crt_atexit" : "atexit");
    int (*set_mode)(int, int) = function_in(runtime, "_setmode");
    *(int *)variable_in(runtime, "__p___argc") = arguments.count;
    *(char ***)variable_in(runtime, "__p___argv") = arguments.narrow;
    *(wchar_t ***)variable_in(runtime, "__p___wargv") = arguments.wide;
    set_environment(function_in(runtime, "_wputenv"));
    /* The JVM has made them binary. */
    for (int descriptor = 0; is_universal && descriptor < 3; descriptor++) set_mode(descriptor, _O_TEXT);
    /* Windows starts a thread with the precision of a double, and MinGW's long double needs all of it. */
    if (is_mingw) __asm__ volatile("fninit");
    signal_filter = function_in(runtime, is_universal ? "_seh_filter_exe" : "_XcptFilter");
    exit_program = function_in(runtime, "exit");
    at_exit(run_at_exit);
}

void __tenon_program_construct(void *function) { in_top_frame(function, 0, 0, 0); }

static int run_entry(void) {
    return entry_is_wide ? in_top_frame(entry, arguments.count, (intptr_t)arguments.wide, (intptr_t)environment.wide)
                         : in_top_frame(entry, arguments.count, (intptr_t)arguments.narrow, (intptr_t)environment.narrow);
}

/* Returns a function with no arguments that calls this main or wmain. */
void *win64_adapt_main(void *function, bool is_wide) {
    entry = function;
    entry_is_wide = is_wide;
    return run_entry;
}

static void finish(int status) { run_at_exit(), exit_program(status); }

void __tenon_program_run(int (*adapted)(void)) { in_top_frame(finish, adapted(), 0, 0); }
