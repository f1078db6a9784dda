/* Reading and writing streams. */
#include "file.h"
#include <stdarg.h>

static struct file standard[] = {
    {.descriptor = 0, .host = &stdin}, {.descriptor = 1, .host = &stdout}, {.descriptor = 2, .host = &stderr}};

struct file *darwin___stdinp = &standard[0], *darwin___stdoutp = &standard[1], *darwin___stderrp = &standard[2];

int darwin_vfprintf(struct file *file, const char *format, va_list arguments) {
    return ON(file, vfprintf(host, format, arguments));
}
int darwin_vprintf(const char *format, va_list arguments) {
    return darwin_vfprintf(darwin___stdoutp, format, arguments);
}
int darwin_fprintf(struct file *file, const char *format, ...) {
    WITH_ARGUMENTS(format, darwin_vfprintf(file, format, arguments));
}
int darwin_printf(const char *format, ...) { WITH_ARGUMENTS(format, darwin_vprintf(format, arguments)); }

int darwin_vfscanf(struct file *file, const char *format, va_list arguments) {
    return ON(file, vfscanf(host, format, arguments));
}
int darwin_vscanf(const char *format, va_list arguments) { return darwin_vfscanf(darwin___stdinp, format, arguments); }
int darwin_fscanf(struct file *file, const char *format, ...) {
    WITH_ARGUMENTS(format, darwin_vfscanf(file, format, arguments));
}
int darwin_scanf(const char *format, ...) { WITH_ARGUMENTS(format, darwin_vscanf(format, arguments)); }

/* glibc's symbols of these names read %a as C89 did; its header selects the standard ones. */
int darwin_vsscanf(const char *text, const char *format, va_list arguments) { return vsscanf(text, format, arguments); }
int darwin_sscanf(const char *text, const char *format, ...) {
    WITH_ARGUMENTS(format, vsscanf(text, format, arguments));
}

int darwin_fgetc(struct file *file) { return ON(file, fgetc(host)); }
int darwin_getchar(void) { return darwin_fgetc(darwin___stdinp); }
int darwin_ungetc(int character, struct file *file) { return ON(file, ungetc(character, host)); }
char *darwin_fgets(char *text, int size, struct file *file) { return ON(file, fgets(text, size, host)); }
size_t darwin_fread(void *items, size_t size, size_t count, struct file *file) {
    return ON(file, fread(items, size, count, host));
}
ssize_t darwin_getdelim(char **line, size_t *size, int delimiter, struct file *file) {
    return ON(file, getdelim(line, size, delimiter, host));
}
ssize_t darwin_getline(char **line, size_t *size, struct file *file) { return darwin_getdelim(line, size, '\n', file); }
int darwin___srget(struct file *file) {
    file->readable = 0;
    return ON(file, getc_unlocked(host));
}
ALSO(getc, fgetc);
ALSO(getc_unlocked, fgetc);
ALSO(getchar_unlocked, getchar);

int darwin_fputc(int character, struct file *file) { return ON(file, fputc(character, host)); }
int darwin_putchar(int character) { return darwin_fputc(character, darwin___stdoutp); }
int darwin_fputs(const char *text, struct file *file) { return ON(file, fputs(text, host)); }
int darwin_puts(const char *text) { return ON(darwin___stdoutp, fprintf(host, "%s\n", text)) < 0 ? EOF : '\n'; }
size_t darwin_fwrite(const void *items, size_t size, size_t count, struct file *file) {
    return ON(file, fwrite(items, size, count, host));
}
int darwin___swbuf(int character, struct file *file) {
    file->writable = 0;
    return ON(file, putc_unlocked(character, host));
}
ALSO(putc, fputc);
ALSO(putc_unlocked, fputc);
ALSO(putchar_unlocked, putchar);

int darwin_fflush(struct file *file) { return file ? ON(file, fflush(host)) : fflush(NULL); }
