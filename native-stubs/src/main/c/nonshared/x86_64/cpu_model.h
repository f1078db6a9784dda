/* The variables behind __builtin_cpu_supports, __builtin_cpu_is and target_clones. Compilers know all these numbers. */
#ifndef TENON_CPU_MODEL_H
#define TENON_CPU_MODEL_H

#include <stdbool.h>

enum vendor { INTEL = 1, AMD, ZHAOXIN, HYGON, OTHER_VENDOR };

enum type {
    BONNELL = 1, CORE2, CORE_I7, AMD_10H, AMD_15H, SILVERMONT, KNIGHTS_LANDING, BTVER1, BTVER2, AMD_17H, KNIGHTS_MILL, GOLDMONT,
    GOLDMONT_PLUS, TREMONT, AMD_19H, ZHAOXIN_7H, SIERRA_FOREST, GRAND_RIDGE, CLEARWATER_FOREST, AMD_1AH, HYGON_18H
};

enum subtype {
    NO_SUBTYPE, NEHALEM, WESTMERE, SANDY_BRIDGE, BARCELONA, SHANGHAI, ISTANBUL, BDVER1, BDVER2, BDVER3, BDVER4, ZNVER1, IVY_BRIDGE,
    HASWELL, BROADWELL, SKYLAKE, SKYLAKE_AVX512, CANNON_LAKE, ICE_LAKE_CLIENT, ICE_LAKE_SERVER, ZNVER2, CASCADE_LAKE, TIGER_LAKE,
    COOPER_LAKE, SAPPHIRE_RAPIDS, ALDER_LAKE, ZNVER3, ROCKET_LAKE, LUJIAZUI, ZNVER4, GRANITE_RAPIDS, GRANITE_RAPIDS_D, ARROW_LAKE,
    ARROW_LAKE_S, PANTHER_LAKE, YONGFENG, ZNVER5, SHIJIDADAO, DIAMOND_RAPIDS, NOVA_LAKE, ZNVER6, C86_M4, C86_M6, C86_M7, C86_M8
};

/* Each is one more than the number of its bit. */
enum feature {
    NO_FEATURE, CMOV, MMX, POPCNT, SSE, SSE2, SSE3, SSSE3, SSE4_1, SSE4_2, AVX, AVX2, SSE4A, FMA4, XOP, FMA, AVX512F, BMI, BMI2, AES,
    PCLMUL, AVX512VL, AVX512BW, AVX512DQ, AVX512CD, AVX512ER, AVX512PF, AVX512VBMI, AVX512IFMA, AVX5124VNNIW, AVX5124FMAPS,
    AVX512VPOPCNTDQ, AVX512VBMI2, GFNI, VPCLMULQDQ, AVX512VNNI, AVX512BITALG, AVX512BF16, AVX512VP2INTERSECT, NOW_3D, NOW_3D_PLUS, ADX,
    ABM, CLDEMOTE, CLFLUSHOPT, CLWB, CLZERO, CMPXCHG16B, CMPXCHG8B, ENQCMD, F16C, FSGSBASE, FXSAVE, HLE, IBT, LAHF_LM, LM, LWP, LZCNT,
    MOVBE, MOVDIR64B, MOVDIRI, MWAITX, OSXSAVE, PCONFIG, PKU, PREFETCHWT1, PRFCHW, PTWRITE, RDPID, RDRND, RDSEED, RTM, SERIALIZE, SGX,
    SHA, SHSTK, TBM, TSXLDTRK, VAES, WAITPKG, WBNOINVD, XSAVE, XSAVEC, XSAVEOPT, XSAVES, AMX_TILE, AMX_INT8, AMX_BF16, UINTR, HRESET,
    KL, AESKLE, WIDEKL, AVXVNNI, AVX512FP16, LEVEL_1, LEVEL_2, LEVEL_3, LEVEL_4, AVXIFMA, AVXVNNIINT8, AVXNECONVERT, CMPCCXADD,
    AMX_FP16, PREFETCHI, RAOINT, AMX_COMPLEX, AVXVNNIINT16, SM3, SHA512, SM4, APX_F, USER_MSR, AVX10_1 = 115, AVX10_2 = 117,
    AMX_AVX512, AMX_TF32, AMX_FP8 = 121, MOVRS, AMX_MOVRS, AVX512BMM
};

/* With room for features that compilers have yet to number, which then read as absent. */
enum { FEATURE_WORDS = 8 };

struct features {
    unsigned words[FEATURE_WORDS];
};

static inline bool has(const struct features *features, enum feature feature) {
    return features->words[(feature - 1) / 32] >> (feature - 1) % 32 & 1;
}

static inline void set(struct features *features, enum feature feature, bool present) {
    unsigned *word = &features->words[(feature - 1) / 32], bit = 1u << (feature - 1) % 32;
    *word = present ? *word | bit : *word & ~bit;
}

/* What the processor has and the system has enabled. */
void __tenon_read_features(struct features *features);
/* Adds the levels, such as x86-64-v3, that these amount to. */
void __tenon_set_levels(struct features *features);

#endif
