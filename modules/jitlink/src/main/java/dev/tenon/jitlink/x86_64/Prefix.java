package dev.tenon.jitlink.x86_64;

import org.jspecify.annotations.Nullable;

/** The legacy prefixes, grouped by what they mean for rewriting. */
enum Prefix {
    LOCK,
    /** F2 or F3, which also select the scalar forms of SSE instructions. */
    REPEAT,
    OPERAND_SIZE,
    ADDRESS_SIZE,
    /** fs or gs, which add a base to the address. */
    THREAD_SEGMENT,
    /** cs, ds, es or ss, which leave the address alone and serve as hints and padding. */
    FLAT_SEGMENT;

    static @Nullable Prefix of(int code) {
        return switch (code) {
            case 0xF0 -> LOCK;
            case 0xF2, 0xF3 -> REPEAT;
            case 0x66 -> OPERAND_SIZE;
            case 0x67 -> ADDRESS_SIZE;
            case 0x64, 0x65 -> THREAD_SEGMENT;
            case 0x26, 0x2E, 0x36, 0x3E -> FLAT_SEGMENT;
            default -> null;
        };
    }
}
