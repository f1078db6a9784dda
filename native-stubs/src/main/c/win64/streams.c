/* Reading and writing what is open. */
#include "file.h"
#include <errno.h>

enum { WIN_IOFBF = 0, WIN_IONBF = 4, WIN_BUFSIZ = 512 };

struct file win64__iob[3] = {{.descriptor = 0}, {.descriptor = 1}, {.descriptor = 2}};

ADAPT(struct file *, __acrt_iob_func, unsigned index) { return win64__iob + index; }
ADAPT(struct file *, __iob_func, void) { return win64__iob; }

ADAPT(int, fputc, int letter, struct file *file) { return fputc(letter, stream_of(file)); }
ALSO(putc, fputc);
ADAPT(int, putchar, int letter) { return win64_fputc(letter, WIN_STDOUT); }
ADAPT(int, fputs, const char *text, struct file *file) { return fputs(text, stream_of(file)) < 0 ? EOF : 0; }

ADAPT(int, puts, const char *text) {
    FILE *stream = stream_of(WIN_STDOUT);
    flockfile(stream);
    bool failed = fputs_unlocked(text, stream) < 0 || putc_unlocked('\n', stream) < 0;
    funlockfile(stream);
    return failed ? EOF : 0;
}

ADAPT(size_t, fwrite, const void *items, size_t size, size_t count, struct file *file) {
    return fwrite(items, size, count, stream_of(file));
}

ADAPT(int, fgetc, struct file *file) { return fgetc(stream_of(file)); }
ALSO(getc, fgetc);
ADAPT(int, getchar, void) { return win64_fgetc(WIN_STDIN); }
ADAPT(int, ungetc, int letter, struct file *file) { return ungetc(letter, stream_of(file)); }
ADAPT(char *, fgets, char *line, int size, struct file *file) { return fgets(line, size, stream_of(file)); }

ADAPT(size_t, fread, void *items, size_t size, size_t count, struct file *file) {
    return fread(items, size, count, stream_of(file));
}

ADAPT(size_t, fread_s, void *items, size_t room, size_t size, size_t count, struct file *file) {
    if (size == 0 || count <= room / size) return win64_fread(items, size, count, file);
    size_t done = win64_fread(items, 1, room, file);
    REQUIRE(done < room || win64_fgetc(file) == EOF);
    return done / size;
}

ADAPT(int, fflush, struct file *file) { return fflush(file ? bytes_of(file) : NULL); }
ADAPT(int, feof, struct file *file) { return feof(stream_of(file)) ? 1 : 0; }
ADAPT(int, ferror, struct file *file) { return ferror(stream_of(file)) || ferror(bytes_of(file)); }
ADAPT(void, clearerr, struct file *file) { clearerr(stream_of(file)), clearerr(bytes_of(file)); }
ADAPT(void, rewind, struct file *file) { rewind(stream_of(file)); }
ADAPT(void, _lock_file, struct file *file) { flockfile(stream_of(file)); }
ADAPT(void, _unlock_file, struct file *file) { funlockfile(stream_of(file)); }

ADAPT(int, _fseeki64, struct file *file, int64_t offset, int whence) { return fseeko(stream_of(file), offset, whence); }
ALSO(fseeko64, _fseeki64);
ADAPT(int, fseek, struct file *file, int32_t offset, int whence) { return win64__fseeki64(file, offset, whence); }
ALSO(fseeko, fseek);
ADAPT(int64_t, _ftelli64, struct file *file) { return ftello(stream_of(file)); }
ALSO(ftello64, _ftelli64);

ADAPT(int32_t, ftell, struct file *file) {
    int64_t position = win64__ftelli64(file);
    return position > INT32_MAX ? (errno = EINVAL, -1) : position;
}
ALSO(ftello, ftell);

ADAPT(int, fgetpos, struct file *file, int64_t *position) { return (*position = win64__ftelli64(file)) < 0 ? -1 : 0; }
ADAPT(int, fsetpos, struct file *file, const int64_t *position) { return win64__fseeki64(file, *position, SEEK_SET); }

/* Windows has no line buffering. The program's buffer is not used, since the stream may outlive its unit. */
ADAPT(int, setvbuf, struct file *file, UNUSED char *buffer, int mode, UNUSED size_t size) {
    return setvbuf(bytes_of(file), NULL, mode == WIN_IONBF ? _IONBF : _IOFBF, 0);
}

ADAPT(void, setbuf, struct file *file, char *buffer) {
    win64_setvbuf(file, buffer, buffer ? WIN_IOFBF : WIN_IONBF, WIN_BUFSIZ);
}

ADAPT(int, _fileno, struct file *file) { return file->descriptor; }
ALSO(fileno, _fileno);

/* Taking a lock that the caller holds, or does not need, changes nothing. */
ALSO(_fflush_nolock, fflush);
ALSO(_fgetc_nolock, fgetc);
ALSO(_getc_nolock, fgetc);
ALSO(_fputc_nolock, fputc);
ALSO(_putc_nolock, fputc);
ALSO(_ungetc_nolock, ungetc);
ALSO(_fread_nolock, fread);
ALSO(_fwrite_nolock, fwrite);
ALSO(_fseek_nolock, fseek);
ALSO(_fseeki64_nolock, _fseeki64);
ALSO(_ftell_nolock, ftell);
ALSO(_ftelli64_nolock, _ftelli64);
