/* As much of printf as the Mach-O cases use. glibc's takes its arguments where Darwin's arm64 code does not put them. */
#include <stdarg.h>

int putchar(int);

static __thread int written;

static void put(int letter) { putchar(letter), written++; }

static void put_number(long number) {
    if (number < 0) put('-'), number = -number;
    if (number > 9) put_number(number / 10);
    put('0' + number % 10);
}

int printf(const char *format, ...) {
    int before = written;
    va_list rest;
    va_start(rest, format);
    for (; *format; format++) {
        if (*format != '%') {
            put(*format);
        } else if (*++format == 's') {
            for (const char *text = va_arg(rest, const char *); *text; text++) put(*text);
        } else if (*format == '.') { /* %.1f */
            long tenths = 10 * va_arg(rest, double) + 0.5;
            put_number(tenths / 10), put('.'), put_number(tenths % 10);
            format += 2;
        } else {
            put_number(*format == 'l' ? (format++, va_arg(rest, long)) : va_arg(rest, int));
        }
    }
    va_end(rest);
    return written - before;
}
