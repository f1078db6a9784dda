package dev.tenon.spark.call;

import java.util.BitSet;
import java.util.function.IntUnaryOperator;

/**
 * Tells an x86-64 function that is sure to return at once: it has no loop, no call and no system call. Such a one can be
 * called without leaving Java's state, which halves the cost of a row. Any other could hold the garbage collector up.
 */
public final class BriefCode {
    /** Longer code gains little. */
    private static final int MOST_BYTES = 1024;

    /*
     * What follows each opcode, in the rows of the processors' manuals:
     *   -  nothing          b  a byte          z  4 bytes, or 2 after 66      v  as z, or 8 after REX.W
     *   m  ModRM            B  ModRM, a byte   Z  ModRM, and as z             g  it depends on ModRM
     *   c  a short branch   C  a near branch   j  a short jump   J  a near jump   r  it returns   .  it is refused
     */
    private static final String PRIMARY = """
            mmmmbz..mmmmbz.. mmmmbz..mmmmbz.. mmmmbz..mmmmbz.. mmmmbz..mmmmbz..
            ................ ---------------- ...m.....Z.B.... cccccccccccccccc
            BZ.Bmmmmmmmm.m.. -.......--...... ........bz...... bbbbbbbbvvvvvvvv
            BB.r..gg.-...... mmmm............ .........J.j.... ......gg......gg
            """.replaceAll("\\s", "");

    private static final String AFTER_0F = """
            ................ mmmmmmmm......mm ........mmmmmmmm ................
            mmmmmmmmmmmmmmmm mmmmmmmmmmmmmmmm mmmmmmmmmmmmmmmm BBBBmmm-....mmmm
            CCCCCCCCCCCCCCCC mmmmmmmmmmmmmmmm ...mBm.....mBm.m ...m..mmm.Bmmmmm
            ..B.BBB.-------- mmmmmmmmmmmmmmmm mmmmmmmmmmmmmmmm mmmmmmmmmmmmmmm.
            """.replaceAll("\\s", "");

    private final IntUnaryOperator bytes;
    private final BitSet reached = new BitSet();
    private final BitSet returning = new BitSet();

    // Of the instruction that is being read.
    private int position;
    private boolean isNarrow;
    private boolean isWide;

    /** @param bytes gives the byte at a distance from the function's start, and is asked only for those that can run */
    public BriefCode(IntUnaryOperator bytes) {
        this.bytes = bytes;
    }

    public boolean isBrief() {
        return returnsFrom(0);
    }

    /** The length of the first instruction, or 0 if it is refused. */
    public int firstLength() {
        return read(0) == '.' ? 0 : position;
    }

    /** An instruction that is reached again before it is known to return is in a loop. */
    private boolean returnsFrom(int start) {
        if (start < 0 || start >= MOST_BYTES) {
            return false;
        } else if (!reached.get(start)) {
            reached.set(start);
            char form = read(start);
            int next = position;
            boolean returns = switch (form) {
                case '.' -> false;
                case 'r' -> true;
                case 'c' -> returnsFrom(next) && returnsFrom(target(next, 1));
                case 'C' -> returnsFrom(next) && returnsFrom(target(next, 4));
                case 'j' -> returnsFrom(target(next, 1));
                case 'J' -> returnsFrom(target(next, 4));
                default -> returnsFrom(next);
            };
            returning.set(start, returns);
        }
        return returning.get(start);
    }

    private int target(int end, int size) {
        int distance = (byte) bytes.applyAsInt(end - 1);
        for (int i = 2; i <= size; i++) {
            distance = distance << 8 | at(end - i);
        }
        return end + distance;
    }

    private int at(int offset) {
        return bytes.applyAsInt(offset) & 0xFF;
    }

    /** Moves past an instruction, and returns its form. */
    private char read(int start) {
        position = start;
        char form = readOpcode();
        if (form == 'm' || form == 'B' || form == 'Z') {
            int modRm = at(position++);
            int mod = modRm >> 6;
            int base = mod != 3 && (modRm & 7) == 4 ? at(position++) & 7 : modRm & 7;
            position += mod == 1 ? 1 : mod == 2 || (mod == 0 && base == 5) ? 4 : 0;
        }
        int word = isNarrow && !isWide ? 2 : 4;
        position += switch (form) {
            case 'b', 'B', 'c', 'j' -> 1;
            case 'z', 'Z' -> word;
            case 'v' -> isWide ? 8 : word;
            case 'C', 'J' -> 4;
            default -> 0;
        };
        // Processors differ in what 66 does to a transfer of control.
        return isNarrow && "cCjJr".indexOf(form) >= 0 ? '.' : form;
    }

    /** The instructions that F2 and F3 would repeat are refused, so those only choose among SSE's. */
    private char readOpcode() {
        isNarrow = false;
        int opcode = at(position++);
        for (; opcode == 0x66 || opcode == 0x2E || opcode == 0xF2 || opcode == 0xF3; opcode = at(position++)) {
            isNarrow |= opcode == 0x66;
        }
        isWide = (opcode & 0xF8) == 0x48;
        opcode = (opcode & 0xF0) == 0x40 ? at(position++) : opcode;
        return switch (opcode) {
            case 0x0F -> readInMap(at(position) == 0x38 ? 2 : at(position) == 0x3A ? 3 : 1, -1);
            case 0xC5 -> readInMap(1, 1); // VEX
            case 0xC4 -> readInMap(at(position) & 0x1F, 2);
            case 0x62 -> readInMap(at(position) & 7, 3); // EVEX
            default -> PRIMARY.charAt(opcode) == 'g' ? inGroup(opcode, at(position) >> 3 & 7) : PRIMARY.charAt(opcode);
        };
    }

    /** @param payload the bytes of a vector prefix that are left, or -1 after 0F */
    private char readInMap(int map, int payload) {
        position += payload >= 0 ? payload : map > 1 ? 1 : 0;
        int opcode = at(position++);
        return switch (map) {
            case 1 -> AFTER_0F.charAt(opcode);
            case 2 -> opcode < 0x80 || (opcode >= 0x8C && opcode < 0xF8) ? 'm' : '.';
            case 3 -> 'B';
            default -> '.';
        };
    }

    /** A division is refused since the JVM takes its fault for that of Java code, and then writes a misleading crash log. */
    private static char inGroup(int opcode, int member) {
        char withImmediate = (opcode & 1) == 0 ? 'B' : 'Z';
        return switch (opcode & ~1) {
            case 0xC6 -> member == 0 ? withImmediate : '.'; // mov
            case 0xF6 -> member == 0 ? withImmediate : member >= 2 && member <= 5 ? 'm' : '.'; // test, not, neg, mul
            default -> member <= 1 ? 'm' : '.'; // inc, dec
        };
    }
}
