/* The heap. */
#include "win64.h"
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

ADAPT(void *, malloc, size_t size) { return malloc(size); }
ADAPT(void *, calloc, size_t count, size_t size) { return calloc(count, size); }
ADAPT(void *, realloc, void *block, size_t size) { return realloc(block, size); }
ADAPT(void, free, void *block) { free(block); }
ALSO(_aligned_free, free);
ALSO(__mingw_aligned_free, free);

ADAPT(void *, _aligned_malloc, size_t size, size_t alignment) {
    if (alignment == 0 || (alignment & (alignment - 1))) return errno = EINVAL, NULL;
    return memalign(alignment, size);
}
ALSO(__mingw_aligned_malloc, _aligned_malloc);

ADAPT(void *, _aligned_realloc, void *block, size_t size, size_t alignment) {
    void *moved = block && size == 0 ? NULL : win64__aligned_malloc(size, alignment);
    size_t kept = malloc_usable_size(block);
    if (moved && block) memcpy(moved, block, kept < size ? kept : size);
    if (moved || size == 0) free(block);
    return moved;
}
