/* Reads the processor's features from cpuid. */
#include "cpu_model.h"
#include <cpuid.h>

enum { EAX, EBX, ECX, EDX };
enum { EXTENDED = 0x80000000, AVX10_LEAF = 0x24 };

/* The registers that the system must save for a feature to be usable, and their bits in XCR0. */
enum { YMM = 1 << 8, ZMM = 1 << 9, TILES = 1 << 10, EGPR = 1 << 11, FEATURE = 0xff };
enum { YMM_STATE = 0x6, ZMM_STATE = 0xe6, TILE_STATE = 0x60000, EGPR_STATE = 0x80000 };

static const struct word {
    unsigned leaf, subleaf, in;
    unsigned short bits[32];
} words[] = {
    {1, 0, ECX, {[0] = SSE3, [1] = PCLMUL, [9] = SSSE3, [12] = FMA | YMM, [13] = CMPXCHG16B, [19] = SSE4_1, [20] = SSE4_2, [22] = MOVBE,
                 [23] = POPCNT, [25] = AES, [26] = XSAVE, [27] = OSXSAVE, [28] = AVX | YMM, [29] = F16C | YMM, [30] = RDRND}},
    {1, 0, EDX, {[8] = CMPXCHG8B, [15] = CMOV, [23] = MMX, [24] = FXSAVE, [25] = SSE, [26] = SSE2}},
    {7, 0, EBX, {[0] = FSGSBASE, [2] = SGX, [3] = BMI, [4] = HLE, [5] = AVX2 | YMM, [8] = BMI2, [11] = RTM, [16] = AVX512F | ZMM,
                 [17] = AVX512DQ | ZMM, [18] = RDSEED, [19] = ADX, [21] = AVX512IFMA | ZMM, [23] = CLFLUSHOPT, [24] = CLWB,
                 [26] = AVX512PF | ZMM, [27] = AVX512ER | ZMM, [28] = AVX512CD | ZMM, [29] = SHA, [30] = AVX512BW | ZMM,
                 [31] = AVX512VL | ZMM}},
    {7, 0, ECX, {[0] = PREFETCHWT1, [1] = AVX512VBMI | ZMM, [4] = PKU, [5] = WAITPKG, [6] = AVX512VBMI2 | ZMM, [7] = SHSTK, [8] = GFNI,
                 [9] = VAES | YMM, [10] = VPCLMULQDQ | YMM, [11] = AVX512VNNI | ZMM, [12] = AVX512BITALG | ZMM,
                 [14] = AVX512VPOPCNTDQ | ZMM, [22] = RDPID, [23] = KL, [25] = CLDEMOTE, [27] = MOVDIRI, [28] = MOVDIR64B,
                 [29] = ENQCMD}},
    {7, 0, EDX, {[2] = AVX5124VNNIW | ZMM, [3] = AVX5124FMAPS | ZMM, [5] = UINTR, [8] = AVX512VP2INTERSECT | ZMM, [14] = SERIALIZE,
                 [16] = TSXLDTRK, [18] = PCONFIG, [20] = IBT, [22] = AMX_BF16 | TILES, [23] = AVX512FP16 | ZMM,
                 [24] = AMX_TILE | TILES, [25] = AMX_INT8 | TILES}},
    {7, 1, EAX, {[0] = SHA512 | YMM, [1] = SM3 | YMM, [2] = SM4 | YMM, [3] = RAOINT, [4] = AVXVNNI | YMM, [5] = AVX512BF16 | ZMM,
                 [7] = CMPCCXADD, [21] = AMX_FP16 | TILES, [22] = HRESET, [23] = AVXIFMA | YMM, [31] = MOVRS}},
    {7, 1, EDX, {[4] = AVXVNNIINT8 | YMM, [5] = AVXNECONVERT | YMM, [8] = AMX_COMPLEX | TILES, [10] = AVXVNNIINT16 | YMM,
                 [14] = PREFETCHI, [15] = USER_MSR, [19] = AVX10_1 | ZMM, [21] = APX_F | EGPR}},
    {0xd, 1, EAX, {[0] = XSAVEOPT, [1] = XSAVEC, [3] = XSAVES}},
    {0x14, 0, EBX, {[4] = PTWRITE}},
    {0x19, 0, EBX, {[0] = AESKLE, [2] = WIDEKL}},
    {0x1e, 1, EAX, {[4] = AMX_FP8 | TILES, [6] = AMX_TF32 | TILES, [7] = AMX_AVX512 | TILES, [8] = AMX_MOVRS | TILES}},
    {EXTENDED + 1, 0, ECX, {[0] = LAHF_LM, [5] = ABM, [6] = SSE4A, [8] = PRFCHW, [11] = XOP | YMM, [15] = LWP, [16] = FMA4 | YMM,
                            [21] = TBM, [29] = MWAITX}},
    {EXTENDED + 1, 0, EDX, {[29] = LM, [30] = NOW_3D_PLUS, [31] = NOW_3D}},
    {EXTENDED + 8, 0, EBX, {[0] = CLZERO, [9] = WBNOINVD}},
    {EXTENDED + 0x21, 0, EAX, {[20] = PREFETCHI, [23] = AVX512BMM | ZMM}},
};

/* The psABI's levels, each with what it adds to the one before. */
static const unsigned char levels[][8] = {
    {LM, SSE2},
    {CMPXCHG16B, LAHF_LM, POPCNT, SSE4_2},
    {AVX2, BMI, BMI2, F16C, FMA, LZCNT, MOVBE},
    {AVX512BW, AVX512CD, AVX512DQ, AVX512VL},
};

/* Zero for a leaf that the processor lacks. */
static unsigned read_word(unsigned leaf, unsigned subleaf, unsigned in) {
    unsigned answer[4];
    if (leaf == 7 && subleaf > 0 && subleaf > read_word(leaf, 0, EAX)) return 0;
    return __get_cpuid_count(leaf, subleaf, &answer[EAX], &answer[EBX], &answer[ECX], &answer[EDX]) ? answer[in] : 0;
}

static unsigned saved_registers(void) {
    unsigned state = 0;
    if (read_word(1, 0, ECX) & bit_OSXSAVE) __asm__ volatile("xgetbv" : "=a"(state) : "c"(0) : "edx");
    return (~state & YMM_STATE ? 0 : YMM) | (~state & ZMM_STATE ? 0 : ZMM) | (~state & TILE_STATE ? 0 : TILES) |
           (~state & EGPR_STATE ? 0 : EGPR);
}

void __tenon_read_features(struct features *features) {
    unsigned usable = saved_registers() | FEATURE;
    for (const struct word *word = words; word < words + sizeof words / sizeof *words; word++) {
        unsigned value = read_word(word->leaf, word->subleaf, word->in);
        for (int bit = 0; bit < 32; bit++)
            if (value >> bit & 1 && word->bits[bit] && !(word->bits[bit] & ~usable)) set(features, word->bits[bit] & FEATURE, true);
    }
    set(features, LZCNT, has(features, ABM));
    set(features, KL, has(features, KL) && has(features, AESKLE));
    set(features, WIDEKL, has(features, WIDEKL) && has(features, AESKLE));
    unsigned avx10 = has(features, AVX10_1) ? read_word(AVX10_LEAF, 0, EBX) & 0xff : 0;
    set(features, AVX10_1, avx10 >= 1);
    set(features, AVX10_2, avx10 >= 2);
}

void __tenon_set_levels(struct features *features) {
    bool reached = true;
    for (int level = 0; level <= LEVEL_4 - LEVEL_1; level++) {
        for (const unsigned char *needed = levels[level]; *needed; needed++) reached &= has(features, *needed);
        set(features, LEVEL_1 + level, reached);
    }
}
