/* Runs a Mach-O or PE executable that has a fixed address, imports nothing, and ends the process itself. */
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static char file[1 << 20];

#define U16(at) (*(uint16_t *)(file + (at)))
#define U32(at) (*(uint32_t *)(file + (at)))
#define U64(at) (*(uint64_t *)(file + (at)))

static void map(uint64_t address, uint64_t size, uint64_t offset, uint64_t stored) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
    if (mmap((void *)address, size, PROT_READ | PROT_WRITE | PROT_EXEC, flags, -1, 0) == MAP_FAILED) abort();
    memcpy((void *)address, file + offset, stored < size ? stored : size);
}

static uint64_t load_mach_o(void) {
    enum { LC_SEGMENT_64 = 0x19, LC_MAIN = 0x80000028 };
    uint64_t base = 0, entry = 0;
    for (uint32_t i = 0, at = 32; i < U32(16); i++, at += U32(at + 4)) {
        if (U32(at) == LC_SEGMENT_64 && U64(at + 24) != 0 && U64(at + 32) != 0) {
            base = base ? base : U64(at + 24);
            map(U64(at + 24), U64(at + 32), U64(at + 40), U64(at + 48));
        } else if (U32(at) == LC_MAIN) {
            entry = U64(at + 8);
        }
    }
    return base + entry;
}

static uint64_t load_pe(void) {
    uint32_t header = U32(0x3c) + 4, optional = header + 20;
    uint64_t base = U64(optional + 24);
    for (uint32_t i = 0, at = optional + U16(header + 16); i < U16(header + 2); i++, at += 40)
        map(base + U32(at + 12), U32(at + 8), U32(at + 20), U32(at + 16));
    return base + U32(optional + 16);
}

int main(int count, char **arguments) {
    if (count != 2 || read(open(arguments[1], O_RDONLY), file, sizeof file) <= 0) return 2;
    ((void (*)(void))(file[0] == 'M' ? load_pe() : load_mach_o()))();
}
