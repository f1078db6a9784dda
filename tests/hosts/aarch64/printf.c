/* As much of printf as the Mach-O cases use. glibc's takes its arguments where Darwin's arm64 code does not put them. */
#include <stdarg.h>

int putchar(int);

static void put_number(long number) {
    if (number < 0) putchar('-'), number = -number;
    if (number > 9) put_number(number / 10);
    putchar('0' + number % 10);
}

int printf(const char *format, ...) {
    va_list rest;
    va_start(rest, format);
    for (; *format; format++) {
        if (*format != '%') {
            putchar(*format);
        } else if (*++format == 's') {
            for (const char *text = va_arg(rest, const char *); *text; text++) putchar(*text);
        } else if (*format == '.') { /* %.1f */
            long tenths = 10 * va_arg(rest, double) + 0.5;
            put_number(tenths / 10), putchar('.'), put_number(tenths % 10);
            format += 2;
        } else {
            put_number(*format == 'l' ? (format++, va_arg(rest, long)) : va_arg(rest, int));
        }
    }
    va_end(rest);
    return 0;
}
