/* kernel32's numbers for Linux's errors. */
#include "path.h"
#include <errno.h>
#include <string.h>
#include <unistd.h>

bool fail_with_errno(void) {
    enum { TOO_MANY_OPEN_FILES = 4, NOT_SAME_DEVICE = 17, WRITE_PROTECT = 19, GEN_FAILURE = 31, SHARING_VIOLATION = 32, DISK_FULL = 112 };
    enum { SEEK_ON_DEVICE = 132, DIR_NOT_EMPTY = 145, FILENAME_EXCED_RANGE = 206, NO_DATA = 232, CANT_RESOLVE_FILENAME = 1921 };
    static const uint16_t numbers[] = {
        [ENOENT] = ERROR_FILE_NOT_FOUND, [ENOTDIR] = ERROR_PATH_NOT_FOUND,  [EMFILE] = TOO_MANY_OPEN_FILES,
        [ENFILE] = TOO_MANY_OPEN_FILES,  [EACCES] = ERROR_ACCESS_DENIED,    [EPERM] = ERROR_ACCESS_DENIED,
        [EISDIR] = ERROR_ACCESS_DENIED,  [EBADF] = ERROR_INVALID_HANDLE,    [ENOMEM] = ERROR_NOT_ENOUGH_MEMORY,
        [EXDEV] = NOT_SAME_DEVICE,       [EROFS] = WRITE_PROTECT,           [ETXTBSY] = SHARING_VIOLATION,
        [EBUSY] = SHARING_VIOLATION,     [ENOTSUP] = ERROR_NOT_SUPPORTED,   [EINVAL] = ERROR_INVALID_PARAMETER,
        [ENOSPC] = DISK_FULL,            [EDQUOT] = DISK_FULL,              [EFBIG] = DISK_FULL,
        [ESPIPE] = SEEK_ON_DEVICE,       [ENOTEMPTY] = DIR_NOT_EMPTY,       [EEXIST] = ERROR_ALREADY_EXISTS,
        [EPIPE] = NO_DATA,               [ELOOP] = CANT_RESOLVE_FILENAME,   [ENAMETOOLONG] = FILENAME_EXCED_RANGE};
    return fail_with((size_t)errno < sizeof numbers / sizeof *numbers && numbers[errno] ? numbers[errno] : GEN_FAILURE);
}

/* Windows tells a missing file from a missing folder on the way to it. */
bool fail_at(const char *path) {
    const char *slash = strrchr(path, '/');
    if (errno != ENOENT) return fail_with_errno();
    bool has_folder = *path && (!slash || access(strndupa(path, slash + 1 - path), F_OK) == 0);
    return fail_with(has_folder ? ERROR_FILE_NOT_FOUND : ERROR_PATH_NOT_FOUND);
}
