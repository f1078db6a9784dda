/* kernel32's files, by handle. Every transfer is complete when its call returns. */
#include "descriptor.h"
#include "path.h"
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define INVALID_HANDLE ((struct open_file *)-1)
#define READ_RIGHTS (0x80000000 | 0x10000000 | 1) /* GENERIC_READ, GENERIC_ALL, FILE_READ_DATA */
#define WRITE_RIGHTS (0x40000000 | 0x10000000 | 2)

enum { FILE_APPEND_DATA = 4, STD_INPUT_HANDLE = -10 };
enum { DISK = 1, CHARACTERS, PIPE };
enum { CREATE_NEW = 1, CREATE_ALWAYS, OPEN_EXISTING, OPEN_ALWAYS, TRUNCATE_EXISTING };
enum { FLAG_BACKUP_SEMANTICS = 0x2000000, FLAG_DELETE_ON_CLOSE = 0x4000000, FLAG_OVERLAPPED = 0x40000000, FLAG_WRITE_THROUGH = 0x80000000 };
enum { ERROR_HANDLE_EOF = 38, ERROR_FILE_EXISTS = 80, ERROR_BROKEN_PIPE = 109, ERROR_NEGATIVE_SEEK = 131 };

struct overlapped {
    uintptr_t status, count;
    int64_t offset;
    struct object *event;
};

static int access_of(uint32_t rights) {
    bool writes = rights & (WRITE_RIGHTS | FILE_APPEND_DATA);
    return (!writes ? O_RDONLY : rights & READ_RIGHTS ? O_RDWR : O_WRONLY) | (writes && !(rights & WRITE_RIGHTS) ? O_APPEND : 0);
}

/* Linux cannot keep others from opening a file. The remaining flags are hints. */
ADAPT(struct open_file *, CreateFileA, const char *name, uint32_t rights, UNUSED uint32_t sharing, UNUSED void *security, uint32_t how,
      uint32_t flags) {
    if (!name || how < CREATE_NEW || how > TRUNCATE_EXISTING || (how == TRUNCATE_EXISTING && !(rights & WRITE_RIGHTS)))
        return fail_with(ERROR_INVALID_PARAMETER), INVALID_HANDLE;
    if (flags & FLAG_OVERLAPPED) return fail_with(ERROR_NOT_SUPPORTED), INVALID_HANDLE;
    const char *path = PATH(name);
    int mode = access_of(rights) | O_CLOEXEC | (flags & FLAG_WRITE_THROUGH ? O_DSYNC : 0), host = -1;
    bool may_create = how != OPEN_EXISTING && how != TRUNCATE_EXISTING, writable = !(flags & ATTRIBUTE_READONLY);
    if (may_create) host = open_file_at(path, mode | O_CREAT | O_EXCL, writable, flags & FLAG_DELETE_ON_CLOSE);
    bool existed = may_create && host < 0 && errno == EEXIST;
    if (existed && how == CREATE_NEW) return fail_with(ERROR_FILE_EXISTS), INVALID_HANDLE;
    if (existed || !may_create) {
        mode |= (existed ? O_CREAT : 0) | (how == CREATE_ALWAYS || how == TRUNCATE_EXISTING ? O_TRUNC : 0);
        host = open_file_at(path, mode, writable, flags & FLAG_DELETE_ON_CLOSE);
    }
    if (host < 0 && errno == EISDIR && flags & FLAG_BACKUP_SEMANTICS) host = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (host < 0) return fail_at(path), INVALID_HANDLE;
    return win64_SetLastError(existed ? ERROR_ALREADY_EXISTS : 0), new_open_file(host);
}

ADAPT(struct open_file *, CreateFileW, const wide *name, uint32_t rights, uint32_t sharing, void *security, uint32_t how, uint32_t flags) {
    return win64_CreateFileA(NARROW(name), rights, sharing, security, how, flags);
}

ADAPT(struct open_file *, GetStdHandle, int32_t which) {
    uint32_t number = STD_INPUT_HANDLE - (uint32_t)which;
    return number < STANDARD_COUNT ? standard_files + number : (fail_with(ERROR_INVALID_HANDLE), INVALID_HANDLE);
}

ADAPT(uint32_t, GetFileType, struct open_file *file) {
    struct statx it;
    if (!status_of(NULL, host_of(file), &it)) return fail_with_errno();
    return S_ISCHR(it.stx_mode) ? CHARACTERS : S_ISFIFO(it.stx_mode) || S_ISSOCK(it.stx_mode) ? PIPE : DISK;
}

/* Linux has one error for what is not open, and what is not open for this. */
static bool fail_on(struct open_file *file) {
    return host_of(file) >= 0 && (errno == EBADF || errno == EINVAL) ? fail_with(ERROR_ACCESS_DENIED) : fail_with_errno();
}

/* A position that is given is used, and becomes the handle's too. All ones stands for the end. */
static bool transfer(struct open_file *file, char *bytes, uint32_t size, uint32_t *count, struct overlapped *at, bool writes) {
    int host = host_of(file);
    int64_t position = !at ? -1 : at->offset == -1 ? lseek(host, 0, SEEK_END) : lseek(host, at->offset, SEEK_SET);
    uint32_t done = 0;
    ssize_t more;
    do {
        more = TEMP_FAILURE_RETRY(position < 0 ? writes ? write(host, bytes + done, size - done) : read(host, bytes + done, size - done)
                                  : writes     ? pwrite(host, bytes + done, size - done, position + done)
                                               : pread(host, bytes + done, size - done, position + done));
    } while (more > 0 && (done += more) < size && writes);
    if (count) *count = done;
    if (more < 0) return fail_on(file);
    if (position >= 0) lseek(host, position + done, SEEK_SET);
    if (at) at->status = 0, at->count = done;
    if (at && is_object(at->event)) signal_object(at->event);
    if (writes || done > 0 || size == 0) return true;
    return position >= 0 ? fail_with(ERROR_HANDLE_EOF) : win64_GetFileType(file) != PIPE || fail_with(ERROR_BROKEN_PIPE);
}

ADAPT(int, ReadFile, struct open_file *file, void *bytes, uint32_t size, uint32_t *count, struct overlapped *at) {
    return transfer(file, bytes, size, count, at, false);
}

ADAPT(int, WriteFile, struct open_file *file, void *bytes, uint32_t size, uint32_t *count, struct overlapped *at) {
    return transfer(file, bytes, size, count, at, true);
}

ADAPT(int, SetFilePointerEx, struct open_file *file, int64_t distance, int64_t *result, uint32_t from) {
    if (from > SEEK_END) return fail_with(ERROR_INVALID_PARAMETER);
    int64_t position = lseek(host_of(file), distance, from);
    if (position < 0) return errno == EINVAL ? fail_with(ERROR_NEGATIVE_SEEK) : fail_with_errno();
    if (result) *result = position;
    return true;
}

/* All ones may be a true lower half, which the caller tells by the last error. */
static uint32_t in_halves(bool succeeded, int64_t value, uint32_t *high) {
    if (!succeeded) return UINT32_MAX;
    if (high) *high = value >> 32;
    if ((uint32_t)value == UINT32_MAX) win64_SetLastError(0);
    return value;
}

ADAPT(uint32_t, SetFilePointer, struct open_file *file, int32_t low, uint32_t *high, uint32_t from) {
    int64_t position = 0;
    bool succeeded = win64_SetFilePointerEx(file, high ? (int64_t)((uint64_t)*high << 32 | (uint32_t)low) : low, &position, from);
    return in_halves(succeeded, position, high);
}

ADAPT(int, GetFileSizeEx, struct open_file *file, int64_t *size) {
    struct statx it;
    return status_of(NULL, host_of(file), &it) ? *size = it.stx_size, true : fail_with_errno();
}

ADAPT(uint32_t, GetFileSize, struct open_file *file, uint32_t *high) {
    int64_t size = 0;
    bool succeeded = win64_GetFileSizeEx(file, &size);
    return in_halves(succeeded, size, high);
}

ADAPT(int, SetEndOfFile, struct open_file *file) { return ftruncate(host_of(file), lseek(host_of(file), 0, SEEK_CUR)) == 0 || fail_on(file); }

/* A pipe has nothing to write out. */
ADAPT(int, FlushFileBuffers, struct open_file *file) { return fsync(host_of(file)) == 0 || errno == EINVAL || fail_with_errno(); }

ADAPT(int, GetFileTime, struct open_file *file, file_time *created, file_time *accessed, file_time *written) {
    struct statx it;
    if (!status_of(NULL, host_of(file), &it)) return fail_with_errno();
    if (created) *created = facts_of(&it).created;
    if (accessed) *accessed = facts_of(&it).accessed;
    if (written) *written = facts_of(&it).written;
    return true;
}

static struct timespec to_set(const file_time *ticks) {
    if (!ticks || *ticks <= 0) return (struct timespec){0, UTIME_OMIT};
    return (struct timespec){*ticks / TICKS_PER_SECOND - SECONDS_BEFORE_1970, *ticks % TICKS_PER_SECOND * 100};
}

/* Linux cannot set the time of creation. */
ADAPT(int, SetFileTime, struct open_file *file, UNUSED file_time *created, const file_time *accessed, const file_time *written) {
    return futimens(host_of(file), (struct timespec[]){to_set(accessed), to_set(written)}) == 0 || fail_with_errno();
}

struct __attribute__((packed)) information {
    uint32_t attributes;
    int64_t created, accessed, written;
    uint32_t volume, size_high, size_low, links, index_high, index_low;
};

ADAPT(int, GetFileInformationByHandle, struct open_file *file, struct information *result) {
    struct statx it;
    if (!status_of(NULL, host_of(file), &it)) return fail_with_errno();
    struct file_facts facts = facts_of(&it);
    *result = (struct information){facts.attributes, facts.created, facts.accessed, facts.written, it.stx_dev_major << 20 | it.stx_dev_minor,
                                   facts.size_high, facts.size_low, S_ISDIR(it.stx_mode) ? 1 : it.stx_nlink, it.stx_ino >> 32, it.stx_ino};
    return true;
}
