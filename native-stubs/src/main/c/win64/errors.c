/* errno, and the ways in which a program reports that it cannot go on. */
#include "file.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

void translate_errno(void) {
    switch (errno) {
    case ENAMETOOLONG: errno = WIN_ENAMETOOLONG; break;
    case ENOTEMPTY: errno = WIN_ENOTEMPTY; break;
    case EILSEQ: errno = WIN_EILSEQ; break;
    case EDQUOT: errno = ENOSPC; break;
    case EISDIR:
    case EPERM:
    case EROFS:
    case ETXTBSY: errno = EACCES; break;
    case ENOTDIR: errno = ENOENT; break;
    default: errno = errno > ERANGE ? EINVAL : errno;
    }
}

void give_up(const char *reason) {
    fprintf(stderr, "%s\n", reason);
    fflush(stderr);
    abort();
}

void (*end_guarded_call)(const char *type, const char *what);

void cannot_throw(const char *type, const char *what) {
    if (end_guarded_call) end_guarded_call(type, what);
    char reason[1024];
    snprintf(reason, sizeof reason, "the C++ library cannot throw %s, and no catch is tried%s%s", type, what ? ": " : "",
             what ? what : "");
    give_up(reason);
}

ADAPT(int *, _errno, void) { return &errno; }
ADAPT(int, _get_errno, int *value) { return *value = errno, 0; }
ADAPT(int, _set_errno, int value) { return errno = value, 0; }

static const char *const messages[] = {
    "No error", "Operation not permitted", "No such file or directory", "No such process", "Interrupted function call",
    "Input/output error", "No such device or address", "Arg list too long", "Exec format error", "Bad file descriptor",
    "No child processes", "Resource temporarily unavailable", "Not enough space", "Permission denied", "Bad address",
    NULL, "Resource device", "File exists", "Improper link", "No such device", "Not a directory", "Is a directory",
    "Invalid argument", "Too many open files in system", "Too many open files", "Inappropriate I/O control operation",
    NULL, "File too large", "No space left on device", "Invalid seek", "Read-only file system", "Too many links",
    "Broken pipe", "Domain error", "Result too large", NULL, "Resource deadlock avoided", NULL, "Filename too long",
    "No locks available", "Function not implemented", "Directory not empty", "Illegal byte sequence"};

ADAPT(const char *, strerror, unsigned number) {
    return number < sizeof messages / sizeof *messages && messages[number] ? messages[number] : "Unknown error";
}

/* A message that does not fit is cut short, which is no error. */
ADAPT(int, strerror_s, char *text, size_t room, int number) {
    REQUIRE(text && room > 0);
    return snprintf(text, room, "%s", win64_strerror(number)), 0;
}

ADAPT(void, perror, const char *prefix) {
    bool prefixed = prefix && *prefix;
    fprintf(stream_of(WIN_STDERR), "%s%s%s\n", prefixed ? prefix : "", prefixed ? ": " : "", win64_strerror(errno));
}

ADAPT(void, abort, void) { abort(); }

ADAPT(void, _assert, const char *expression, const char *file, unsigned line) {
    fprintf(stream_of(WIN_STDERR), "Assertion failed: %s, file %s, line %u\n", expression, file, line);
    fflush(stderr); /* It has a buffer if it was reopened. */
    abort();
}

static void narrow(char *text, size_t size, const wide *from) {
    for (; size > 1 && *from; size--, from++) *text++ = *from < 0x80 ? *from : '?';
    *text = 0;
}

ADAPT(void, _wassert, const wide *expression, const wide *file, unsigned line) {
    char what[512], where[512];
    narrow(what, sizeof what, expression);
    narrow(where, sizeof where, file);
    win64__assert(what, where, line);
}

ADAPT(void, _invalid_parameter_noinfo, void) { REQUIRE(false); }
ALSO(_invalid_parameter_noinfo_noreturn, _invalid_parameter_noinfo);
ALSO(_invoke_watson, _invalid_parameter_noinfo);

ADAPT(void, _purecall, void) { give_up("pure virtual function called"); }
ALSO(__cxa_pure_virtual, _purecall);
ALSO(__cxa_deleted_virtual, _purecall);

ADAPT(void, terminate, void) { give_up("terminate called"); }
ALSO(__std_terminate, terminate);
ALSO(_ZSt9terminatev, terminate);
ALSO_AS("$terminate..YAXXZ", "terminate");

/* Nothing can throw, so code that only an exception leads to is never run. */
ADAPT(void, _Unwind_Resume, void) { give_up("an exception handler was entered without an exception"); }
ALSO(__cxa_begin_catch, _Unwind_Resume);
ALSO(__cxa_end_catch, _Unwind_Resume);
ALSO(__cxa_get_exception_ptr, _Unwind_Resume);
ALSO(__cxa_call_unexpected, _Unwind_Resume);
ALSO(__CxxFrameHandler3, _Unwind_Resume);
ALSO(__CxxFrameHandler4, _Unwind_Resume);
ALSO(__GSHandlerCheck, _Unwind_Resume);
ALSO(__GSHandlerCheck_EH, _Unwind_Resume);
ALSO(__GSHandlerCheck_EH4, _Unwind_Resume);
ALSO(__gxx_personality_seh0, _Unwind_Resume);
ALSO(__gcc_personality_seh0, _Unwind_Resume);
