/* What is known of the machine. */
#include "pages.h"
#include <cpuid.h>
#include <sched.h>
#include <sys/sysinfo.h>
#include <unistd.h>

/* What __builtin_cpu_init calls. It fills the variables of Linux's libgcc, which COFF code reads as they are. */
ADAPT(int, __cpu_indicator_init, void) { return __builtin_cpu_init(), 0; }

#define HAS(feature) (__builtin_cpu_supports(feature) != 0)

/* The loops that MSVC vectorizes read these: the best level, a bit for each level, and which way to copy is faster. */
enum { ISA_X86, ISA_SSE2, ISA_SSE42, ISA_AVX, ISA_AVX2 = 5, ISA_AVX512 };
int VARIABLE(__isa_available), VARIABLE(__isa_enabled), VARIABLE(__favor);

__attribute__((constructor)) static void choose_level(void) {
    __builtin_cpu_init();
    bool avx512 = HAS("avx512f") && HAS("avx512cd") && HAS("avx512bw") && HAS("avx512dq") && HAS("avx512vl");
    win64___isa_enabled = 1 << ISA_X86 | 1 << ISA_SSE2 | HAS("sse4.2") << ISA_SSE42 | HAS("avx") << ISA_AVX | HAS("avx2") << ISA_AVX2 |
                          avx512 << ISA_AVX512;
    win64___isa_available = 31 - __builtin_clz(win64___isa_enabled);
}

/* Windows too says no to a number that it does not know. */
ADAPT(int, IsProcessorFeaturePresent, uint32_t feature) {
    unsigned a, b, c, d;
    __cpuid(1, a, b, c, d);
    switch (feature) {
    case 2: case 3: case 6: case 8: case 9: case 10: case 12: return true; /* What every x86-64 has, from cmpxchg8b to SSE2 and NX. */
    case 13: return HAS("sse3");
    case 14: return (c & bit_CMPXCHG16B) != 0;
    case 17: return (c & bit_OSXSAVE) != 0;
    case 28: return (c & bit_RDRND) != 0;
    case 36: return HAS("ssse3");
    case 37: return HAS("sse4.1");
    case 38: return HAS("sse4.2");
    case 39: return HAS("avx");
    case 40: return HAS("avx2");
    case 41: return HAS("avx512f");
    default: return false;
    }
}

/* Those that the process may use are the first group, which has at most 64. */
ADAPT(uint32_t, GetActiveProcessorCount, uint16_t group) {
    if (group != 0 && group != UINT16_MAX) return fail_with(ERROR_INVALID_PARAMETER);
    cpu_set_t usable;
    long count = sched_getaffinity(getpid(), sizeof usable, &usable) == 0 ? CPU_COUNT(&usable) : sysconf(_SC_NPROCESSORS_ONLN);
    return count < 64 ? count : 64;
}

struct system {
    uint32_t architecture, page_size;
    uintptr_t lowest, highest, processor_mask;
    uint32_t processor_count, processor_type, granularity;
    uint16_t family, revision;
};

#define HIGHEST_ADDRESS 0x7ffffffeffff

ADAPT(void, GetSystemInfo, struct system *system) {
    enum { ARCHITECTURE_AMD64 = 9, TYPE_X8664 = 8664 };
    unsigned version, b, c, d, count = win64_GetActiveProcessorCount(0);
    __cpuid(1, version, b, c, d);
    unsigned family = (version >> 8 & 15) + (version >> 20 & 255), model = (version >> 4 & 15) | (version >> 12 & 0xf0);
    *system = (struct system){ARCHITECTURE_AMD64, PAGE, GRANULARITY, HIGHEST_ADDRESS, UINT64_MAX >> (64 - count), count,
                              TYPE_X8664, GRANULARITY, family, model << 8 | (version & 15)};
}
ALSO(GetNativeSystemInfo, GetSystemInfo);

struct memory {
    uint32_t size, percent_used;
    uint64_t physical, free_physical, backed, free_backed, addresses, free_addresses, extended;
};

ADAPT(int, GlobalMemoryStatusEx, struct memory *memory) {
    struct sysinfo it;
    if (memory->size != sizeof *memory || sysinfo(&it) != 0) return fail_with(ERROR_INVALID_PARAMETER);
    uint64_t unit = it.mem_unit, all = it.totalram * unit, free = (it.freeram + it.bufferram) * unit;
    *memory = (struct memory){sizeof *memory, 100 * (all - free) / all, all, free, all + it.totalswap * unit, free + it.freeswap * unit,
                              HIGHEST_ADDRESS + 1 - GRANULARITY, HIGHEST_ADDRESS + 1 - GRANULARITY - (all - free), 0};
    return true;
}
