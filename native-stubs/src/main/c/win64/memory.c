/* The heap, which is the same for the C runtime and for kernel32. Its blocks are glibc's, so ELF code may free them. */
#include "win64.h"
#include <errno.h>
#include <malloc.h>
#include <string.h>

enum { HEAP_GENERATE_EXCEPTIONS = 4, HEAP_ZERO_MEMORY = 8, HEAP_REALLOC_IN_PLACE_ONLY = 0x10, PROCESS_HEAP = 16 };
enum { LMEM_MOVEABLE = 2, LMEM_ZEROINIT = 0x40 };

/* Windows tells the size that was asked for, so a block's last word has it, mixed with the address. */
static uint64_t *last_word(void *block) { return (uint64_t *)((char *)block + malloc_usable_size(block)) - 1; }
static size_t with_word(size_t size) { return size > PTRDIFF_MAX ? size : size + sizeof(uint64_t); }

static void *sized(void *block, size_t size) {
    if (block) *last_word(block) = size ^ ~(uintptr_t)block;
    return block;
}

/* A block from other code has no such word. */
ADAPT(size_t, _msize, void *block) {
    REQUIRE(block);
    size_t size = *last_word(block) ^ ~(uintptr_t)block, usable = malloc_usable_size(block);
    return size < usable ? size : usable;
}

ADAPT(void *, malloc, size_t size) { return sized(malloc(with_word(size)), size); }

ADAPT(void *, calloc, size_t count, size_t size) {
    return __builtin_mul_overflow(count, size, &size) ? (errno = ENOMEM, NULL) : sized(calloc(1, with_word(size)), size);
}

ADAPT(void, free, void *block) { free(block); }
ALSO(_aligned_free, free);
ALSO(__mingw_aligned_free, free);

static void *resized(void *block, size_t size, bool zeroed) {
    size_t kept = block && zeroed ? win64__msize(block) : 0;
    char *moved = sized(realloc(block, with_word(size)), size);
    if (moved && zeroed && size > kept) memset(moved + kept, 0, size - kept);
    return moved;
}

ADAPT(void *, realloc, void *block, size_t size) { return block && size == 0 ? free(block), NULL : resized(block, size, false); }

ADAPT(void *, _recalloc, void *block, size_t count, size_t size) {
    if (__builtin_mul_overflow(count, size, &size)) return errno = ENOMEM, NULL;
    return block && size == 0 ? free(block), NULL : resized(block, size, true);
}

ADAPT(void *, _aligned_malloc, size_t size, size_t alignment) {
    if (alignment == 0 || (alignment & (alignment - 1))) return errno = EINVAL, NULL;
    return sized(memalign(alignment, with_word(size)), size);
}
ALSO(__mingw_aligned_malloc, _aligned_malloc);
ALSO(_aligned_msize, _msize);

ADAPT(void *, _aligned_realloc, void *block, size_t size, size_t alignment) {
    void *moved = block && size == 0 ? NULL : win64__aligned_malloc(size, alignment);
    size_t kept = malloc_usable_size(block);
    if (moved && block) memcpy(moved, block, kept < size ? kept : size);
    if (moved || size == 0) free(block);
    return moved;
}

ADAPT(intptr_t, GetProcessHeap, void) { return PROCESS_HEAP; }
ALSO(_get_heap_handle, GetProcessHeap);

static void *checked(void *block, uint32_t flags) {
    if (!block && flags & HEAP_GENERATE_EXCEPTIONS) give_up("the heap is out of memory, and cannot raise an exception");
    return block;
}

ADAPT(void *, HeapAlloc, UNUSED void *heap, uint32_t flags, size_t size) {
    return checked(flags & HEAP_ZERO_MEMORY ? win64_calloc(1, size) : win64_malloc(size), flags);
}

ADAPT(void *, HeapReAlloc, UNUSED void *heap, uint32_t flags, char *block, size_t size) {
    if (!block) return NULL;
    if (!(flags & HEAP_REALLOC_IN_PLACE_ONLY)) return checked(resized(block, size, flags & HEAP_ZERO_MEMORY), flags);
    return checked(size <= win64__msize(block) && with_word(size) <= malloc_usable_size(block) ? sized(block, size) : NULL, flags);
}

ADAPT(size_t, HeapSize, UNUSED void *heap, UNUSED uint32_t flags, void *block) { return block ? win64__msize(block) : SIZE_MAX; }
ADAPT(int, HeapFree, UNUSED void *heap, UNUSED uint32_t flags, void *block) { return free(block), true; }

ADAPT(void *, LocalAlloc, uint32_t flags, size_t size) {
    if (flags & LMEM_MOVEABLE) return fail_with(ERROR_NOT_SUPPORTED), NULL;
    void *block = flags & LMEM_ZEROINIT ? win64_calloc(1, size) : win64_malloc(size);
    return block ? block : (fail_with(ERROR_NOT_ENOUGH_MEMORY), NULL);
}

ADAPT(void *, LocalFree, void *block) { return free(block), NULL; }
