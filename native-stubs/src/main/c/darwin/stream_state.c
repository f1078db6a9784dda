/* Opening, positioning and closing streams. */
#include "file.h"
#include <stdio_ext.h>
#include <stdlib.h>

static struct file *wrap(FILE *host, int (*close_host)(FILE *)) {
    struct file *file = host ? calloc(1, sizeof *file) : NULL;
    if (!file) {
        if (host) close_host(host);
        return NULL;
    }
    int before = errno;
    file->descriptor = fileno(host);
    errno = before;
    file->own = host;
    file->host = &file->own;
    return file;
}

static int unwrap(struct file *file, int (*close_host)(FILE *)) {
    FILE *host = *file->host;
    if (file->own) free(file);
    return close_host(host);
}

struct file *darwin_fopen(const char *path, const char *mode) { return wrap(fopen(path, mode), fclose); }
struct file *darwin_fdopen(int descriptor, const char *mode) { return wrap(fdopen(descriptor, mode), fclose); }
struct file *darwin_tmpfile(void) { return wrap(tmpfile(), fclose); }
struct file *darwin_fmemopen(void *bytes, size_t size, const char *mode) {
    return wrap(fmemopen(bytes, size, mode), fclose);
}
struct file *darwin_open_memstream(char **bytes, size_t *size) { return wrap(open_memstream(bytes, size), fclose); }
struct file *darwin_popen(const char *command, const char *mode) { return wrap(popen(command, mode), pclose); }
ALSO(fopen$DARWIN_EXTSN, fopen);
ALSO(fdopen$DARWIN_EXTSN, fdopen);
ALSO(popen$DARWIN_EXTSN, popen);

struct file *darwin_freopen(const char *path, const char *mode, struct file *file) {
    if (!freopen(path, mode, *file->host)) return NULL;
    file->descriptor = fileno(*file->host);
    leave(file);
    return file;
}

int darwin_fclose(struct file *file) { return unwrap(file, fclose); }
int darwin_pclose(struct file *file) { return status_to_darwin(unwrap(file, pclose)); }

int darwin_fseek(struct file *file, long offset, int from) { return ON(file, fseek(host, offset, from)); }
long darwin_ftell(struct file *file) { return ON(file, ftell(host)); }
void darwin_rewind(struct file *file) { ON(file, (rewind(host), 0)); }
int darwin_fgetpos(struct file *file, long *position) { return (*position = darwin_ftell(file)) < 0 ? -1 : 0; }
int darwin_fsetpos(struct file *file, const long *position) { return darwin_fseek(file, *position, SEEK_SET); }
ALSO(fseeko, fseek);
ALSO(ftello, ftell);

int darwin_feof(struct file *file) { return feof(enter(file)); }
int darwin_ferror(struct file *file) { return ferror(enter(file)); }
void darwin_clearerr(struct file *file) { ON(file, (clearerr(host), 0)); }
int darwin_fileno(struct file *file) { return fileno(*file->host); }
int darwin_fpurge(struct file *file) { return ON(file, (__fpurge(host), 0)); }

int darwin_setvbuf(struct file *file, char *buffer, int mode, size_t size) {
    return setvbuf(*file->host, buffer, mode, size);
}
void darwin_setbuf(struct file *file, char *buffer) {
    enum { DARWIN_BUFSIZ = 1024 };
    setbuffer(*file->host, buffer, DARWIN_BUFSIZ);
}
int darwin_setlinebuf(struct file *file) { return setvbuf(*file->host, NULL, _IOLBF, 0); }

void darwin_flockfile(struct file *file) { flockfile(*file->host); }
int darwin_ftrylockfile(struct file *file) { return ftrylockfile(*file->host) ? -1 : 0; }
void darwin_funlockfile(struct file *file) { funlockfile(*file->host); }
