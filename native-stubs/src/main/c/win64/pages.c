/* Virtual memory. Windows frees a region by its address alone, and tells a page's last protection, so both are recorded. */
#include "pages.h"
#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { MEM_COMMIT = 0x1000, MEM_RESERVE = 0x2000, MEM_DECOMMIT = 0x4000, MEM_RELEASE = 0x8000, MEM_RESET = 0x80000, MEM_TOP_DOWN = 0x100000 };
enum { RESERVED = 0, UNUSED_PAGES = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, ERROR_NOACCESS = 998, ERROR_WORKING_SET_QUOTA = 1453 };

struct span {
    char *start, *end;
};

struct region {
    struct span span;
    bool is_view;
    uint8_t protections[]; /* of each page, or RESERVED */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *regions;

#define LOCKED(call)                      \
    ({                                    \
        pthread_mutex_lock(&lock);        \
        __auto_type result_ = (call);     \
        pthread_mutex_unlock(&lock);      \
        result_;                          \
    })

int host_protection(uint32_t protection) {
    switch (protection) {
    case PAGE_NOACCESS: return PROT_NONE;
    case PAGE_READONLY: return PROT_READ;
    case PAGE_READWRITE:
    case PAGE_WRITECOPY: return PROT_READ | PROT_WRITE;
    case PAGE_EXECUTE:
    case PAGE_EXECUTE_READ: return PROT_READ | PROT_EXEC;
    case PAGE_EXECUTE_READWRITE:
    case PAGE_EXECUTE_WRITECOPY: return PROT_READ | PROT_WRITE | PROT_EXEC;
    default: return -1;
    }
}

static size_t length(struct span span) { return span.end - span.start; }

/* The pages that hold these bytes. It is empty if they wrap around. */
static struct span pages_of(const void *address, size_t size) {
    uintptr_t start = (uintptr_t)address & -PAGE, end = ((uintptr_t)address + size + PAGE - 1) & -PAGE;
    return (struct span){(char *)start, (char *)(size > PTRDIFF_MAX || end < start ? start : end)};
}

static int compare(const void *left, const void *right) {
    const struct span *a = left, *b = right;
    return a->end <= b->start ? -1 : b->end <= a->start;
}

static struct region *region_at(const void *address) {
    struct region **found = tfind(&(struct span){(char *)address, (char *)address + 1}, &regions, compare);
    return found ? *found : NULL;
}

static uint8_t *states(struct region *region, struct span pages) { return region->protections + (pages.start - region->span.start) / PAGE; }

/* An address that is asked for is only a hint to Linux, so nothing that lies there is replaced. */
static struct region *reserve(char *wanted, size_t size) {
    size_t slack = wanted ? 0 : GRANULARITY - PAGE;
    char *got = mmap(wanted, size + slack, PROT_NONE, UNUSED_PAGES, -1, 0);
    if (got == MAP_FAILED) return fail_with(ERROR_NOT_ENOUGH_MEMORY), NULL;
    if (wanted && got != wanted) return munmap(got, size), fail_with(ERROR_INVALID_ADDRESS), NULL;
    char *start = (char *)(((uintptr_t)got + slack) & -GRANULARITY);
    if (start > got) munmap(got, start - got);
    if (got + slack > start) munmap(start + size, got + slack - start);
    struct region *region = calloc(1, sizeof *region + size / PAGE);
    if (region) region->span = (struct span){start, start + size};
    if (region && tsearch(region, &regions, compare)) return region;
    return free(region), munmap(start, size), fail_with(ERROR_NOT_ENOUGH_MEMORY), NULL;
}

static bool release(struct region *region) {
    tdelete(region, &regions, compare);
    munmap(region->span.start, length(region->span));
    return free(region), true;
}

static bool protect(struct region *region, struct span pages, uint32_t protection) {
    if (mprotect(pages.start, length(pages), host_protection(protection)) != 0) return fail_with_errno();
    if (region) memset(states(region, pages), protection, length(pages) / PAGE);
    return true;
}

static void *allocate_pages(char *address, size_t size, uint32_t type, uint32_t protection) {
    struct span pages = pages_of(address, size);
    if (length(pages) == 0) return fail_with(ERROR_INVALID_PARAMETER), NULL;
    if (!address || type & MEM_RESERVE) {
        pages.start = (char *)((uintptr_t)address & -GRANULARITY);
        if (type & MEM_RESET || (address && !pages.start)) return fail_with(ERROR_INVALID_PARAMETER), NULL;
        struct region *region = reserve(pages.start, length(pages));
        if (!region) return NULL;
        return !(type & MEM_COMMIT) || protect(region, region->span, protection) ? region->span.start : (release(region), NULL);
    }
    struct region *region = region_at(address);
    if (!region || pages.end > region->span.end) return fail_with(ERROR_INVALID_ADDRESS), NULL;
    if (type & MEM_RESET) return madvise(pages.start, length(pages), MADV_FREE), pages.start;
    return protect(region, pages, protection) ? pages.start : NULL;
}

ADAPT(void *, VirtualAlloc, void *address, size_t size, uint32_t type, uint32_t protection) {
    type &= ~MEM_TOP_DOWN;
    bool is_known = type == MEM_RESET || (type && !(type & ~(MEM_COMMIT | MEM_RESERVE)));
    if (!is_known || host_protection(protection) < 0 || protection & (PAGE_WRITECOPY | PAGE_EXECUTE_WRITECOPY))
        return fail_with(ERROR_INVALID_PARAMETER), NULL;
    return LOCKED(allocate_pages(address, size, type, protection));
}

static bool free_pages(char *address, size_t size, uint32_t type) {
    struct region *region = region_at(address);
    struct span pages = pages_of(address, size);
    if (type != MEM_DECOMMIT && (type != MEM_RELEASE || size > 0)) return fail_with(ERROR_INVALID_PARAMETER);
    if (!region || region->is_view || (size == 0 && pages.start != region->span.start)) return fail_with(ERROR_INVALID_ADDRESS);
    if (type == MEM_RELEASE) return release(region);
    if (size == 0) pages = region->span;
    if (pages.end > region->span.end) return fail_with(ERROR_INVALID_PARAMETER);
    if (mmap(pages.start, length(pages), PROT_NONE, UNUSED_PAGES | MAP_FIXED, -1, 0) == MAP_FAILED) return fail_with_errno();
    return memset(states(region, pages), RESERVED, length(pages) / PAGE), true;
}

ADAPT(int, VirtualFree, void *address, size_t size, uint32_t type) { return LOCKED(free_pages(address, size, type)); }

/* Only Linux knows about the heap, a stack or a variable. */
static uint32_t protection_of_other(const void *address) {
    FILE *maps = fopen("/proc/self/maps", "re");
    void *start, *end;
    char rights[5];
    bool found = false;
    while (maps && !found && fscanf(maps, "%p-%p %4s%*[^\n]", &start, &end, rights) == 3) found = start <= address && address < end;
    if (maps) fclose(maps);
    uint32_t plain = !found ? RESERVED : rights[1] == 'w' ? PAGE_READWRITE : rights[0] == 'r' ? PAGE_READONLY : PAGE_NOACCESS;
    return found && rights[2] == 'x' ? plain * PAGE_EXECUTE : plain;
}

static bool change(struct span pages, uint32_t protection, uint32_t *before) {
    struct region *region = region_at(pages.start);
    if (region && (pages.end > region->span.end || memchr(states(region, pages), RESERVED, length(pages) / PAGE)))
        return fail_with(ERROR_INVALID_ADDRESS);
    /* That may lie in the pages. */
    *before = region ? *states(region, pages) : protection_of_other(pages.start);
    return *before == RESERVED ? fail_with(ERROR_INVALID_ADDRESS) : protect(region, pages, protection);
}

ADAPT(int, VirtualProtect, void *address, size_t size, uint32_t protection, uint32_t *before) {
    if (!before) return fail_with(ERROR_NOACCESS);
    if (host_protection(protection) < 0 || length(pages_of(address, size)) == 0) return fail_with(ERROR_INVALID_PARAMETER);
    return LOCKED(change(pages_of(address, size), protection, before));
}

ADAPT(int, VirtualLock, void *address, size_t size) { return mlock(address, size) == 0 || fail_with(ERROR_WORKING_SET_QUOTA); }
ADAPT(int, VirtualUnlock, void *address, size_t size) { return munlock(address, size) == 0 || fail_with(ERROR_INVALID_ADDRESS); }

/* x86-64 keeps its caches in step by itself. */
ADAPT(int, FlushInstructionCache, void) { return true; }

static void *add_view(void *wanted, size_t size, uint32_t protection, int host, uint64_t offset) {
    struct region *region = reserve(wanted, size);
    if (!region) return NULL;
    int sharing = protection & (PAGE_WRITECOPY | PAGE_EXECUTE_WRITECOPY) ? MAP_PRIVATE : MAP_SHARED;
    if (mmap(region->span.start, size, host_protection(protection), sharing | MAP_FIXED, host, offset) == MAP_FAILED)
        return fail_with_errno(), release(region), NULL;
    region->is_view = true;
    return memset(region->protections, protection, size / PAGE), region->span.start;
}

void *map_view(void *wanted, size_t size, uint32_t protection, int host, uint64_t offset) {
    return LOCKED(add_view(wanted, length(pages_of(NULL, size)), protection, host, offset));
}

static struct region *view_at(const void *address) {
    struct region *region = region_at(address);
    return region && region->is_view ? region : (fail_with(ERROR_INVALID_ADDRESS), NULL);
}

ADAPT(int, UnmapViewOfFile, const void *address) { return LOCKED(view_at(address) && release(view_at(address))); }

ADAPT(int, FlushViewOfFile, const void *address, size_t size) {
    struct span pages = pages_of(address, size), view = LOCKED(view_at(address) ? view_at(address)->span : (struct span){0});
    if (size == 0 || pages.end > view.end) pages.end = view.end;
    return view.start && (msync(pages.start, length(pages), MS_SYNC) == 0 || fail_with_errno());
}
