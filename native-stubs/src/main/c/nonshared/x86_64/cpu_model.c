/* Names the processor, and fills the variables that compiled code reads. */
#include "cpu_model.h"
#include <cpuid.h>

struct {
    unsigned vendor, type, subtype, features;
} __cpu_model;
unsigned __cpu_features2[FEATURE_WORDS - 1];

/* Intel numbers its models in no order. */
static const struct {
    unsigned char family, type, subtype, models[8];
} lists[] = {
    {6, CORE2, NO_SUBTYPE, {0x0f, 0x17, 0x1d}},
    {6, BONNELL, NO_SUBTYPE, {0x1c, 0x26}},
    {6, SILVERMONT, NO_SUBTYPE, {0x37, 0x4a, 0x4c, 0x4d, 0x5a, 0x5d, 0x75}},
    {6, GOLDMONT, NO_SUBTYPE, {0x5c, 0x5f}},
    {6, GOLDMONT_PLUS, NO_SUBTYPE, {0x7a}},
    {6, TREMONT, NO_SUBTYPE, {0x86, 0x96, 0x9c}},
    {6, SIERRA_FOREST, NO_SUBTYPE, {0xaf}},
    {6, GRAND_RIDGE, NO_SUBTYPE, {0xb6}},
    {6, CLEARWATER_FOREST, NO_SUBTYPE, {0xdd}},
    {6, CORE_I7, NEHALEM, {0x1a, 0x1e, 0x1f, 0x2e}},
    {6, CORE_I7, WESTMERE, {0x25, 0x2c, 0x2f}},
    {6, CORE_I7, SANDY_BRIDGE, {0x2a, 0x2d}},
    {6, CORE_I7, IVY_BRIDGE, {0x3a, 0x3e}},
    {6, CORE_I7, HASWELL, {0x3c, 0x3f, 0x45, 0x46}},
    {6, CORE_I7, BROADWELL, {0x3d, 0x47, 0x4f, 0x56}},
    {6, CORE_I7, SKYLAKE, {0x4e, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6}},
    {6, CORE_I7, SKYLAKE_AVX512, {0x55}},
    {6, CORE_I7, CANNON_LAKE, {0x66}},
    {6, CORE_I7, ICE_LAKE_CLIENT, {0x7d, 0x7e, 0x9d}},
    {6, CORE_I7, ICE_LAKE_SERVER, {0x6a, 0x6c}},
    {6, CORE_I7, TIGER_LAKE, {0x8c, 0x8d}},
    {6, CORE_I7, ROCKET_LAKE, {0xa7}},
    {6, CORE_I7, ALDER_LAKE, {0x97, 0x9a, 0xaa, 0xac, 0xb7, 0xba, 0xbe, 0xbf}},
    {6, CORE_I7, SAPPHIRE_RAPIDS, {0x8f, 0xcf}},
    {6, CORE_I7, GRANITE_RAPIDS, {0xad}},
    {6, CORE_I7, GRANITE_RAPIDS_D, {0xae}},
    {6, CORE_I7, ARROW_LAKE, {0xb5, 0xc5}},
    {6, CORE_I7, ARROW_LAKE_S, {0xbd, 0xc6}},
    {6, CORE_I7, PANTHER_LAKE, {0xcc, 0xd5}},
    {0x12, CORE_I7, NOVA_LAKE, {0x01, 0x03}},
    {0x13, CORE_I7, DIAMOND_RAPIDS, {0x01}},
};

/* The other vendors' models lie in ranges. The first that fits counts. */
static const struct {
    unsigned char vendor, family, first, last, type, subtype;
} ranges[] = {
    {AMD, 0x10, 0x02, 0x02, AMD_10H, BARCELONA},
    {AMD, 0x10, 0x04, 0x04, AMD_10H, SHANGHAI},
    {AMD, 0x10, 0x08, 0x08, AMD_10H, ISTANBUL},
    {AMD, 0x10, 0x00, 0xff, AMD_10H, NO_SUBTYPE},
    {AMD, 0x14, 0x00, 0xff, BTVER1, NO_SUBTYPE},
    {AMD, 0x15, 0x02, 0x02, AMD_15H, BDVER2},
    {AMD, 0x15, 0x00, 0x0f, AMD_15H, BDVER1},
    {AMD, 0x15, 0x10, 0x2f, AMD_15H, BDVER2},
    {AMD, 0x15, 0x30, 0x4f, AMD_15H, BDVER3},
    {AMD, 0x15, 0x50, 0xff, AMD_15H, BDVER4},
    {AMD, 0x16, 0x00, 0xff, BTVER2, NO_SUBTYPE},
    {AMD, 0x17, 0x00, 0x1f, AMD_17H, ZNVER1},
    {AMD, 0x17, 0x20, 0xff, AMD_17H, ZNVER2},
    {AMD, 0x19, 0x00, 0x0f, AMD_19H, ZNVER3},
    {AMD, 0x19, 0x10, 0xff, AMD_19H, ZNVER4},
    {AMD, 0x1a, 0x50, 0x5f, AMD_1AH, ZNVER6},
    {AMD, 0x1a, 0x80, 0xcf, AMD_1AH, ZNVER6},
    {AMD, 0x1a, 0xd8, 0xe7, AMD_1AH, ZNVER6},
    {AMD, 0x1a, 0x00, 0xff, AMD_1AH, ZNVER5},
    {HYGON, 0x18, 0x04, 0x04, HYGON_18H, C86_M4},
    {HYGON, 0x18, 0x06, 0x06, HYGON_18H, C86_M6},
    {HYGON, 0x18, 0x07, 0x07, HYGON_18H, C86_M7},
    {HYGON, 0x18, 0x08, 0x08, HYGON_18H, C86_M8},
    {HYGON, 0x18, 0x00, 0xff, HYGON_18H, NO_SUBTYPE},
    {ZHAOXIN, 7, 0x3b, 0x3b, ZHAOXIN_7H, LUJIAZUI},
    {ZHAOXIN, 7, 0x5b, 0x5b, ZHAOXIN_7H, YONGFENG},
    {ZHAOXIN, 7, 0x6b, 0xff, ZHAOXIN_7H, SHIJIDADAO},
    {ZHAOXIN, 7, 0x00, 0xff, ZHAOXIN_7H, NO_SUBTYPE},
};

struct name {
    unsigned type, subtype;
};

static struct name name_of(enum vendor vendor, unsigned family, unsigned model) {
    for (unsigned row = 0; vendor == INTEL && model && row < sizeof lists / sizeof *lists; row++)
        for (unsigned i = 0; lists[row].family == family && i < sizeof lists[row].models; i++)
            if (lists[row].models[i] == model) return (struct name){lists[row].type, lists[row].subtype};
    for (unsigned row = 0; row < sizeof ranges / sizeof *ranges; row++)
        if (ranges[row].vendor == vendor && ranges[row].family == family && ranges[row].first <= model && model <= ranges[row].last)
            return (struct name){ranges[row].type, ranges[row].subtype};
    return (struct name){0, NO_SUBTYPE};
}

/* Some generations share their model numbers, and differ in a feature. */
static enum subtype refined(enum subtype subtype, unsigned model, const struct features *features) {
    if (subtype == SKYLAKE_AVX512 && has(features, AVX512BF16)) return COOPER_LAKE;
    if (subtype == SKYLAKE_AVX512 && has(features, AVX512VNNI)) return CASCADE_LAKE;
    if (subtype == ZNVER2 && model < 0x30 && !has(features, CLWB)) return ZNVER1;
    if (subtype == ZNVER4 && model >= 0x20 && model < 0x60 && !has(features, AVX512F)) return ZNVER3;
    return subtype;
}

/* By the first four letters of its name. */
static enum vendor vendor_of(unsigned letters, unsigned family) {
    enum { GENU = 0x756e6547, AUTH = 0x68747541, HYGO = 0x6f677948, CENT = 0x746e6543, SH = 0x68532020 };
    if (letters == SH || (letters == CENT && family >= 7)) return ZHAOXIN;
    return letters == GENU ? INTEL : letters == AUTH ? AMD : letters == HYGO ? HYGON : OTHER_VENDOR;
}

/* The resolver of an indirect function calls it too, since that may run before any constructor. */
__attribute__((constructor)) int __cpu_indicator_init(void) {
    if (__atomic_load_n(&__cpu_model.vendor, __ATOMIC_ACQUIRE)) return 0;
    unsigned letters, signature, unused[3];
    __cpuid(0, unused[0], letters, unused[1], unused[2]);
    __cpuid(1, signature, unused[0], unused[1], unused[2]);
    unsigned family = signature >> 8 & 0xf, model = (signature >> 12 & 0xf0) | (signature >> 4 & 0xf);
    if (family == 0xf) family += signature >> 20 & 0xff;

    struct features features = {0};
    __tenon_read_features(&features);
    enum vendor vendor = vendor_of(letters, family);
    struct name name = name_of(vendor, family, model);
    if (name.subtype == LUJIAZUI) set(&features, AVX, false), set(&features, F16C, false); /* as libgcc has it */
    __tenon_set_levels(&features);

    __cpu_model.type = name.type;
    __cpu_model.subtype = refined(name.subtype, model, &features);
    __cpu_model.features = features.words[0];
    for (int word = 1; word < FEATURE_WORDS; word++) __cpu_features2[word - 1] = features.words[word];
    __atomic_store_n(&__cpu_model.vendor, vendor, __ATOMIC_RELEASE);
    return 0;
}
