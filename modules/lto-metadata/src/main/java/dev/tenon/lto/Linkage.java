package dev.tenon.lto;

/** The linkages of LLVM IR, as far as a symbol table tells them apart. */
enum Linkage {
    EXTERNAL,
    AVAILABLE_EXTERNALLY,
    APPENDING,
    INTERNAL,
    PRIVATE,
    COMMON,
    WEAK,
    LINKONCE_ODR;

    /** Obsolete and unknown codes mean what they mean to LLVM. */
    static Linkage decode(long code) {
        return switch (Math.clamp(code, 0, Integer.MAX_VALUE)) {
            case 2 -> APPENDING;
            case 3 -> INTERNAL;
            case 8 -> COMMON;
            case 9, 13, 14 -> PRIVATE;
            case 12 -> AVAILABLE_EXTERNALLY;
            case 1, 4, 7, 10, 16, 17, 18 -> WEAK; // weak, weak_odr, linkonce and extern_weak
            case 11, 19 -> LINKONCE_ODR;
            default -> EXTERNAL;
        };
    }

    boolean isLocal() {
        return this == INTERNAL || this == PRIVATE;
    }

    boolean isWeak() {
        return this == WEAK || this == LINKONCE_ODR;
    }
}
