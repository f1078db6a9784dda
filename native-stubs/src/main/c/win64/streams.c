/* Reading and writing what is open. */
#include "file.h"
#include <errno.h>
#include <unistd.h>

enum { WIN_IOFBF = 0, WIN_IONBF = 4, WIN_O_TEXT = 0x4000, WIN_O_BINARY = 0x8000, WIN_BUFSIZ = 512 };

struct file win64__iob[3];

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

ADAPT(int, _fileno, struct file *file) { return fileno(bytes_of(file)); }
ALSO(fileno, _fileno);
ADAPT(int, _isatty, int descriptor) { return isatty(descriptor); }
ALSO(isatty, _isatty);

/* Only the standard descriptors can be used. Their text is translated only after freopen. */
static struct file *file_of(unsigned descriptor) {
    return descriptor > STDERR_FILENO ? (errno = EBADF, NULL) : win64__iob + descriptor;
}

static bool is_translated(const struct file *file) { return file->stream != file->bytes; }

ADAPT(int, _setmode, int descriptor, int mode) {
    if (mode != WIN_O_TEXT && mode != WIN_O_BINARY) return errno = EINVAL, -1;
    struct file *file = file_of(descriptor);
    if (!file) return -1;
    if (!file->stream) return WIN_O_TEXT;
    int before = is_translated(file) ? WIN_O_TEXT : WIN_O_BINARY;
    return mode == before || set_stream(file, detach_stream(file), "r+", mode == WIN_O_TEXT) ? before : -1;
}
ALSO(setmode, _setmode);

ADAPT(int, _write, int descriptor, const void *bytes, unsigned size) {
    struct file *file = file_of(descriptor);
    if (!file) return -1;
    if (!is_translated(file)) return write(descriptor, bytes, size);
    return write_text(file->bytes, bytes, size) == size && fflush(file->bytes) == 0 ? (int)size : -1;
}
ALSO(write, _write);

ADAPT(int, _read, int descriptor, void *bytes, unsigned size) {
    struct file *file = file_of(descriptor);
    return !file ? -1 : is_translated(file) ? read_text(file->bytes, bytes, size) : read(descriptor, bytes, size);
}
ALSO(read, _read);
