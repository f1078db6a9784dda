/* Mappings of files, and of plain memory, without names. */
#include "descriptor.h"
#include "pages.h"
#include "path.h"
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FILE_MAP_COPY = 1, FILE_MAP_WRITE = 2, FILE_MAP_EXECUTE = 0x20, SEC_COMMIT = 0x8000000 };
enum { ERROR_FILE_INVALID = 1006, ERROR_MAPPED_ALIGNMENT = 1132, WRITABLE = PAGE_READWRITE | PAGE_EXECUTE_READWRITE };

struct mapping {
    struct object object;
    int host;
    uint32_t protection;
    uint64_t size;
};

static void close_mapping(struct object *object) { close(((struct mapping *)object)->host); }

/* A file grows to the size of a mapping that may write to it. */
static bool fit(struct mapping *it) {
    struct statx status;
    if (!status_of(NULL, it->host, &status)) return fail_with_errno();
    int access = fcntl(it->host, F_GETFL) & O_ACCMODE;
    if (access == O_WRONLY || (access == O_RDONLY && it->protection & WRITABLE)) return fail_with(ERROR_ACCESS_DENIED);
    if (it->size == 0) return (it->size = status.stx_size) > 0 || fail_with(ERROR_FILE_INVALID);
    if (it->size <= status.stx_size) return true;
    return it->protection & WRITABLE ? ftruncate(it->host, it->size) == 0 || fail_with_errno() : fail_with(ERROR_NOT_ENOUGH_MEMORY);
}

ADAPT(struct mapping *, CreateFileMappingA, struct open_file *file, UNUSED void *security, uint32_t protection, uint32_t size_high,
      uint32_t size_low, const void *name) {
    bool is_memory = (intptr_t)file == -1;
    uint64_t size = (uint64_t)size_high << 32 | size_low;
    protection &= ~SEC_COMMIT;
    if (name) return fail_with(ERROR_NOT_SUPPORTED), NULL;
    if (host_protection(protection) <= PROT_NONE || (is_memory && size == 0)) return fail_with(ERROR_INVALID_PARAMETER), NULL;
    int host = is_memory ? memfd_create("mapping", MFD_CLOEXEC) : fcntl(host_of(file), F_DUPFD_CLOEXEC, STANDARD_COUNT);
    if (host < 0) return fail_with_errno(), NULL;
    struct mapping *it = allocate(sizeof *it);
    *it = (struct mapping){{.kind = MAPPING, .references = 1, .destroy = close_mapping}, host, protection, size};
    if (is_memory ? ftruncate(host, size) == 0 || fail_with_errno() : fit(it)) return win64_SetLastError(0), it;
    return release_object(&it->object), NULL;
}
ALSO(CreateFileMappingW, CreateFileMappingA);

ADAPT(void *, MapViewOfFileEx, struct mapping *it, uint32_t access, uint32_t offset_high, uint32_t offset_low, size_t size, void *wanted) {
    if (!is_object(it) || it->object.kind != MAPPING) return fail_with(ERROR_INVALID_HANDLE), NULL;
    uint64_t offset = (uint64_t)offset_high << 32 | offset_low;
    if ((offset | (uintptr_t)wanted) % GRANULARITY) return fail_with(ERROR_MAPPED_ALIGNMENT), NULL;
    if (offset >= it->size) return fail_with(ERROR_INVALID_PARAMETER), NULL;
    uint32_t protection = (access & ~FILE_MAP_EXECUTE) == FILE_MAP_COPY ? PAGE_WRITECOPY : access & FILE_MAP_WRITE ? PAGE_READWRITE : PAGE_READONLY;
    if (size > it->size - offset || (protection == PAGE_READWRITE && !(it->protection & WRITABLE)) ||
        (access & FILE_MAP_EXECUTE && it->protection < PAGE_EXECUTE))
        return fail_with(ERROR_ACCESS_DENIED), NULL;
    return map_view(wanted, size ? size : it->size - offset, access & FILE_MAP_EXECUTE ? protection * PAGE_EXECUTE : protection, it->host, offset);
}

ADAPT(void *, MapViewOfFile, struct mapping *it, uint32_t access, uint32_t offset_high, uint32_t offset_low, size_t size) {
    return win64_MapViewOfFileEx(it, access, offset_high, offset_low, size, NULL);
}
