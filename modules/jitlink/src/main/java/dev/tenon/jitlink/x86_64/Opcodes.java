package dev.tenon.jitlink.x86_64;

import java.util.BitSet;
import java.util.HexFormat;

/** Reads sets of opcodes written as the manuals list them. */
final class Opcodes {
    private Opcodes() {}

    /** The opcodes in a list such as {@code "00-03 63 84-8F"}. */
    static BitSet of(String ranges) {
        BitSet opcodes = new BitSet(256);
        for (String range : ranges.split(" ", -1)) {
            int first = HexFormat.fromHexDigits(range, 0, 2);
            int last = HexFormat.fromHexDigits(range, range.length() - 2, range.length());
            opcodes.set(first, last + 1);
        }
        return opcodes;
    }
}
