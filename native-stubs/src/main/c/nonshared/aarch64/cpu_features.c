/* The variables behind outline atomics, __builtin_cpu_supports and target_clones, from what Linux says of the processor. */
#include <stdbool.h>
#include <stdint.h>
#include <sys/auxv.h>

bool __aarch64_have_lse_atomics;
uint64_t __aarch64_cpu_features;

enum { LSE = 7, INITIALIZED = 63 };

/* Added to the number of a bit of AT_HWCAP2. */
enum { SECOND = 64 };

/* Each feature's bit in the variable, as the ABI numbers them, and the kernel's bit for it. */
static const struct {
    unsigned char feature, capability;
} features[] = {
    {0, SECOND + 16},  /* rng */
    {1, 27},           /* flagm */
    {2, SECOND + 7},   /* flagm2 */
    {3, 23},           /* fp16fml */
    {4, 20},           /* dotprod */
    {5, 19},           /* sm4 */
    {6, 12},           /* rdm */
    {LSE, 8},          /* lse */
    {8, 0},            /* fp */
    {9, 1},            /* simd */
    {10, 7},           /* crc */
    {11, SECOND + 34}, /* cssc */
    {12, 6},           /* sha2 */
    {13, 17},          /* sha3 */
    {14, 3},           /* aes, for gcc 14 */
    {15, 4},           /* aes with pmull */
    {16, 9},           /* fp16 */
    {17, 24},          /* dit */
    {18, 16},          /* dpb */
    {19, SECOND + 0},  /* dpb2 */
    {20, 13},          /* jscvt */
    {21, 14},          /* fcma */
    {22, 15},          /* rcpc */
    {23, 26},          /* rcpc2 */
    {24, SECOND + 8},  /* frintts */
    {26, SECOND + 13}, /* i8mm */
    {27, SECOND + 14}, /* bf16 */
    {30, 22},          /* sve */
    {34, SECOND + 10}, /* f32mm */
    {35, SECOND + 11}, /* f64mm */
    {36, SECOND + 1},  /* sve2 */
    {37, SECOND + 2},  /* sve2-aes, for gcc 14 */
    {38, SECOND + 3},  /* sve2-aes with pmull */
    {39, SECOND + 4},  /* sve2-bitperm */
    {40, SECOND + 5},  /* sve2-sha3 */
    {41, SECOND + 6},  /* sve2-sm4 */
    {42, SECOND + 23}, /* sme */
    {44, SECOND + 18}, /* memtag */
    {46, 29},          /* sb */
    {49, 28},          /* ssbs */
    {50, SECOND + 17}, /* bti */
    {54, SECOND + 31}, /* wfxt */
    {55, SECOND + 25}, /* sme-f64f64 */
    {56, SECOND + 24}, /* sme-i16i64 */
    {57, SECOND + 37}, /* sme2 */
    {58, SECOND + 46}, /* rcpc3 */
    {59, SECOND + 43}, /* mops */
};

__attribute__((constructor)) void __init_cpu_features(void) {
    uint64_t capabilities[] = {getauxval(AT_HWCAP), getauxval(AT_HWCAP2)}, found = 1ull << INITIALIZED;
    for (unsigned i = 0; i < sizeof features / sizeof *features; i++)
        found |= (capabilities[features[i].capability / SECOND] >> features[i].capability % SECOND & 1) << features[i].feature;
    __aarch64_cpu_features = found;
    __aarch64_have_lse_atomics = found >> LSE & 1;
}

/* The resolver of an indirect function calls this, since it may run before any constructor. */
void __init_cpu_features_resolver(void) { __init_cpu_features(); }
