/* Reading, writing and positioning by descriptor. */
#include "descriptor.h"
#include "path.h"
#include <errno.h>
#include <unistd.h>

/* The JVM's signals must not show as failures. */
static ssize_t read_bytes(int host, void *bytes, size_t size) { return TEMP_FAILURE_RETRY(read(host, bytes, size)); }

static ssize_t write_bytes(int host, const char *bytes, size_t size) {
    size_t done = 0;
    for (ssize_t more; done < size; done += more)
        if ((more = TEMP_FAILURE_RETRY(write(host, bytes + done, size - done))) <= 0) return done ? (ssize_t)done : -1;
    return done;
}

/* What stands for a CR that was the last byte to be read. If there is other text, a file's LF is left for the next read. */
static char *end_at_return(struct descriptor *it, char *to, bool has_text) {
    char next;
    if (read_bytes(it->handle->host, &next, 1) != 1) return *to = '\r', to + 1;
    bool is_put_back = (next != '\n' || has_text) && lseek(it->handle->host, -1, SEEK_CUR) >= 0;
    if (next == '\n') return is_put_back ? to : (*to = next, to + 1);
    if (!is_put_back) it->next = next, it->has_next = true;
    return *to = '\r', to + 1;
}

static int translate_in_place(struct descriptor *it, char *text, size_t count) {
    char *to = text;
    for (const char *at = text, *end = text + count; at < end; at++) {
        if ((it->is_at_end = *at == END_OF_TEXT)) break;
        if (*at == '\r' && at + 1 == end) to = end_at_return(it, to, to > text);
        else *to++ = *at == '\r' && at[1] == '\n' ? *++at : *at;
    }
    return to - text;
}

ADAPT(int, _read, int number, char *bytes, unsigned size) {
    struct descriptor *it = descriptor_at(number);
    if (!it) return -1;
    if (size > INT32_MAX) return errno = EINVAL, -1;
    if (size == 0 || it->is_at_end) return 0;
    ssize_t count = it->has_next ? (*bytes = it->next, it->has_next = false, 1) : read_bytes(it->handle->host, bytes, size);
    return count > 0 && is_translated(it) ? translate_in_place(it, bytes, count) : translated(count);
}
ALSO(read, _read);

static int write_lines(int host, const char *text, unsigned size) {
    char expanded[4096];
    unsigned done = 0;
    while (done < size) {
        ssize_t used = 0;
        unsigned end = done;
        for (; end < size && used < (ssize_t)sizeof expanded - 1; expanded[used++] = text[end++])
            if (text[end] == '\n') expanded[used++] = '\r';
        ssize_t written = write_bytes(host, expanded, used);
        if (written < used) {
            while ((written -= 1 + (text[done] == '\n')) >= 0) done++;
            return done ? (int)done : -1;
        }
        done = end;
    }
    return done;
}

ADAPT(int, _write, int number, const char *bytes, unsigned size) {
    struct descriptor *it = descriptor_at(number);
    if (!it) return -1;
    return translated(is_translated(it) ? write_lines(it->handle->host, bytes, size) : write_bytes(it->handle->host, bytes, size));
}
ALSO(write, _write);

ADAPT(int64_t, _lseeki64, int number, int64_t offset, unsigned whence) {
    struct descriptor *it = descriptor_at(number);
    if (!it) return -1;
    if (whence > SEEK_END) return errno = EINVAL, -1;
    int64_t position = lseek(it->handle->host, offset, whence);
    return position < 0 ? translated(-1) : (it->is_at_end = false, position);
}
ALSO(lseek64, _lseeki64);

ADAPT(int64_t, _telli64, int number) { return win64__lseeki64(number, 0, SEEK_CUR); }

/* A position that does not fit is not taken. */
ADAPT(int32_t, _lseek, int number, int32_t offset, int whence) {
    int64_t before = win64__telli64(number), position = win64__lseeki64(number, offset, whence);
    return position > INT32_MAX ? (win64__lseeki64(number, before, SEEK_SET), errno = EINVAL, -1) : position;
}
ALSO(lseek, _lseek);

ADAPT(int32_t, _tell, int number) { return win64__lseek(number, 0, SEEK_CUR); }
ALSO(tell, _tell);

ADAPT(int64_t, _filelengthi64, int number) {
    struct statx status;
    return status_of(NULL, host_at(number), &status) ? (int64_t)status.stx_size : translated(-1);
}

ADAPT(int32_t, _filelength, int number) {
    int64_t size = win64__filelengthi64(number);
    return size > INT32_MAX ? (errno = EINVAL, -1) : size;
}
ALSO(filelength, _filelength);

ADAPT(int, _eof, int number) {
    int64_t position = win64__telli64(number);
    return position < 0 ? -1 : position == win64__filelengthi64(number);
}

/* Linux says EINVAL of a file that is not open for writing. */
ADAPT(int, _chsize_s, int number, int64_t size) {
    if (size < 0) return errno = EINVAL;
    return translated(ftruncate(host_at(number), size)) == 0 ? 0 : errno == EINVAL ? (errno = EACCES) : errno;
}

ADAPT(int, ftruncate64, int number, int64_t size) { return win64__chsize_s(number, size) == 0 ? 0 : -1; }
ADAPT(int, _chsize, int number, int32_t size) { return win64_ftruncate64(number, size); }
ALSO(chsize, _chsize);
ALSO(ftruncate, _chsize);

ADAPT(int, _commit, int number) { return fsync(host_at(number)) == 0 ? 0 : (errno = EBADF, -1); }
ADAPT(int, _isatty, int number) { return isatty(host_at(number)); }
ALSO(isatty, _isatty);
