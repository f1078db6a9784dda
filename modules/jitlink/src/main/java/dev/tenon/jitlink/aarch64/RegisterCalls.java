package dev.tenon.jitlink.aarch64;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Follows a loaded pointer to the calls that use it, as with {@code -fno-plt}. It reads straight on through branches, so
 * a call that it finds may as well have another target.
 */
final class RegisterCalls {
    /** x19 to x28, as bits. */
    private static final int PRESERVED = 0x3ff << 19;

    private static final int MOST_BYTES = 16 << 10;

    private RegisterCalls() {}

    static List<Integer> after(ByteBuffer code, int load, int end) {
        List<Integer> calls = new ArrayList<>(0);
        int first = end - load >= Integer.BYTES ? code.getInt(load) : 0;
        boolean loadsPointer = first >>> 22 == Encodings.ldr(0, 0, 0) >>> 22 || first >>> 24 == 0x58;
        int holders = loadsPointer ? 1 << (first & 31) : 0;
        int last = load + Math.min(end - load, MOST_BYTES) - Integer.BYTES;
        for (int at = load + Integer.BYTES; holders != 0 && at <= last; at += Integer.BYTES) {
            int instruction = code.getInt(at);
            int register = registerOf(instruction);
            if (register >= 0 && (holders >>> register & 1) != 0) {
                calls.add(at);
            }
            holders = holdersAfter(instruction, holders);
        }
        return calls;
    }

    /** The register that a {@code blr} or a {@code br} goes through, unless it is the link register; or -1. */
    static int registerOf(int instruction) {
        int register = instruction >> 5 & 31;
        boolean branch = instruction == Encodings.blr(register) || instruction == Encodings.br(register);
        return branch && register < Encodings.LINK ? register : -1;
    }

    private static int holdersAfter(int instruction, int holders) {
        int to = instruction & 31;
        int from = instruction >> 16 & 31;
        boolean isCall = instruction >>> 26 == 0x25 || instruction == Encodings.blr(instruction >> 5 & 31);
        boolean isBranch = (instruction >> 26 & 7) == 5;
        boolean isStore = (instruction & 0x0a400000) == 0x08000000;
        boolean isVector = (instruction & 0x04000000) != 0;
        if (isCall) {
            return holders & PRESERVED;
        } else if (instruction == Encodings.mov(to, from) && (holders >>> from & 1) != 0) {
            return holders | 1 << to;
        }
        return isBranch || isStore || isVector ? holders : holders & ~(1 << to);
    }
}
