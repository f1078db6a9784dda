/* Messages on standard error. */
#include "file.h"
#include <stdarg.h>
#include <stdlib.h>

char *darwin_strerror(int);

void darwin_perror(const char *subject) {
    const char *cause = darwin_strerror(*darwin___error());
    int has_subject = subject && *subject;
    ON(darwin___stderrp, fprintf(host, "%s%s%s\n", has_subject ? subject : "", has_subject ? ": " : "", cause));
}

static void complain(const char *cause, const char *format, va_list arguments) {
    FILE *host = enter(darwin___stderrp);
    fprintf(host, "%s: ", program_invocation_short_name);
    if (format) vfprintf(host, format, arguments);
    fprintf(host, "%s%s\n", format && cause ? ": " : "", cause ? cause : "");
}

#define COMPLAIN(cause)                                                                                                \
    va_list arguments;                                                                                                 \
    va_start(arguments, format);                                                                                       \
    complain(cause, format, arguments);                                                                                \
    va_end(arguments)

void darwin_warn(const char *format, ...) { COMPLAIN(darwin_strerror(*darwin___error())); }
void darwin_warnx(const char *format, ...) { COMPLAIN(NULL); }
void darwin_err(int status, const char *format, ...) {
    COMPLAIN(darwin_strerror(*darwin___error()));
    exit(status);
}
void darwin_errx(int status, const char *format, ...) {
    COMPLAIN(NULL);
    exit(status);
}

void darwin___assert_rtn(const char *function, const char *file, int line, const char *condition) {
    fprintf(stderr, "Assertion failed: (%s), %s%s%sfile %s, line %d.\n", condition, function ? "function " : "",
            function ? function : "", function ? ", " : "", file, line);
    abort();
}
