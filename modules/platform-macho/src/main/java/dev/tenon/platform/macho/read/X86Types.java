package dev.tenon.platform.macho.read;

import dev.tenon.jitlink.machine.Machine;
import dev.tenon.jitlink.x86_64.X86;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * The relocations of x86-64. A row's upper byte holds its type, whether it is relative, and its length; only some
 * combinations are valid, and each of those is one type here.
 */
public final class X86Types implements MachOMachine {
    public static final X86Types ALL = new X86Types();

    public static final int SIGNED = 1;
    public static final int BRANCH = 2;
    public static final int GOT_LOAD = 3;
    public static final int GOT = 4;
    public static final int SIGNED_1 = 6;
    public static final int SIGNED_2 = 7;
    public static final int SIGNED_4 = 8;
    public static final int TLV = 9;

    private static final int INVALID = 0x100;
    private static final List<String> NAMES = List.of(
            "UNSIGNED",
            "SIGNED",
            "BRANCH",
            "GOT_LOAD",
            "GOT",
            "SUBTRACTOR",
            "SIGNED_1",
            "SIGNED_2",
            "SIGNED_4",
            "TLV",
            "UNSIGNED_32",
            "SUBTRACTOR_32",
            "DELTA",
            "DELTA_32");
    private static final String PREFIX = "X86_64_RELOC_";

    private static final int RELATIVE_32 = 0b101;
    private static final int ABSOLUTE_32 = 0b100;
    private static final int ABSOLUTE_64 = 0b110;
    private static final int[] BY_UPPER_BYTE = new int[256];

    static {
        for (int bits = 0; bits < BY_UPPER_BYTE.length; bits++) {
            BY_UPPER_BYTE[bits] = classify(bits);
        }
    }

    private X86Types() {}

    private static int classify(int bits) {
        int type = bits >>> 4; // r_type
        boolean external = (bits & 8) != 0; // r_extern
        int form = bits & 7; // r_length and r_pcrel
        if (type == UNSIGNED || type == SUBTRACTOR) {
            int narrow = type == UNSIGNED ? UNSIGNED_32 : SUBTRACTOR_32;
            return form == ABSOLUTE_64 ? type : form == ABSOLUTE_32 ? narrow : INVALID | bits;
        }
        boolean needsSymbol = type == GOT || type == GOT_LOAD || type == TLV;
        return type <= TLV && form == RELATIVE_32 && (external || !needsSymbol) ? type : INVALID | bits;
    }

    public static int of(long row) {
        return BY_UPPER_BYTE[(int) (row >>> 56)];
    }

    /** The bytes of an instruction that follow its field. */
    public static int trailingBytes(int type) {
        return type >= SIGNED_1 && type <= SIGNED_4 ? 1 << (type - SIGNED_1) : 0;
    }

    @Override
    public Machine machine() {
        return X86.MACHINE;
    }

    @Override
    public int typeOf(long row) {
        return of(row);
    }

    @Override
    public long addendOf(int type, long field) {
        return field + trailingBytes(type);
    }

    @Override
    public boolean isCompact(int encoding) {
        return FrameEncoding.isCompact(encoding);
    }

    @Override
    public int returnColumn() {
        return FrameEncoding.RETURN_ADDRESS;
    }

    @Override
    public boolean putFrame(int encoding, ByteBuffer function, ByteBuffer out) {
        return FrameEncoding.putInstructions(encoding, function, out);
    }

    @Override
    public int width(int type) {
        if (type == UNSIGNED || type == SUBTRACTOR || type == DELTA) {
            return Long.BYTES;
        }
        return type >= 0 && type < NAMES.size() ? Integer.BYTES : UNSUPPORTED;
    }

    @Override
    public String name(int type) {
        if (type < NAMES.size()) {
            return PREFIX + NAMES.get(type);
        }
        String form = (type & 1) != 0 ? " bytes, relative)" : " bytes)";
        return "type " + ((type & 0xff) >>> 4) + " (" + (1 << ((type >>> 1) & 3)) + form;
    }

    @Override
    public int named(String name) {
        return name.startsWith(PREFIX) ? NAMES.indexOf(name.substring(PREFIX.length())) : UNSUPPORTED;
    }

    @Override
    public boolean mayBranch(int type) {
        return type == BRANCH || type == GOT;
    }
}
