#ifndef TENON_WIN64_PAGES_H
#define TENON_WIN64_PAGES_H

#include "win64.h"

enum { PAGE = 4096, GRANULARITY = 65536 };
enum {
    PAGE_NOACCESS = 1,
    PAGE_READONLY = 2,
    PAGE_READWRITE = 4,
    PAGE_WRITECOPY = 8,
    PAGE_EXECUTE = 0x10,
    PAGE_EXECUTE_READ = 0x20,
    PAGE_EXECUTE_READWRITE = 0x40,
    PAGE_EXECUTE_WRITECOPY = 0x80
};

/* Linux's protection for one of those; -1 for any other, such as a guard page, which would raise an exception. */
int host_protection(uint32_t protection);

/* Maps a view of a file, at a multiple of GRANULARITY, and records it. Null, with the last error set, if it cannot. */
void *map_view(void *wanted, size_t size, uint32_t protection, int host, uint64_t offset);

#endif
