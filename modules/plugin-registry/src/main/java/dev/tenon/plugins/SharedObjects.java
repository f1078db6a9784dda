package dev.tenon.plugins;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Plugins that come as ELF shared libraries. Damage to the file is left for the linker to report. */
final class SharedObjects {
    private static final int ELF_MAGIC = 0x464c457f;
    private static final int E_TYPE = 16;
    private static final int ET_DYN = 3;
    private static final int E_SHOFF = 40;
    private static final int E_SHNUM = 60;
    private static final int HEADER_SIZE = 64;

    private static final int SH_TYPE = 4;
    private static final int SH_OFFSET = 24;
    private static final int SH_SIZE = 32;
    private static final int SECTION_HEADER_SIZE = 64;
    private static final int SHT_DYNSYM = 11;

    private static final int ST_INFO = 4;
    private static final int SYMBOL_SIZE = 24;
    private static final int STB_WEAK = 2;
    private static final int STB_GNU_UNIQUE = 10;

    private SharedObjects() {}

    static boolean isOne(byte[] bytes) {
        ByteBuffer file = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        return bytes.length >= HEADER_SIZE && file.getInt(0) == ELF_MAGIC && file.getShort(E_TYPE) == ET_DYN;
    }

    /**
     * g++ marks inline variables, and the statics of inline functions, as unique. The dynamic loader shares those among
     * all libraries, and never unloads the first that has one. Weak ones, which clang makes, are each plugin's own.
     */
    static void weakenUniqueSymbols(byte[] bytes) {
        ByteBuffer file = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        long headers = file.getLong(E_SHOFF);
        int length = Short.toUnsignedInt(file.getShort(E_SHNUM)) * SECTION_HEADER_SIZE;
        for (int at = 0; holds(bytes, headers, length) && at < length; at += SECTION_HEADER_SIZE) {
            int header = (int) headers + at;
            long start = file.getLong(header + SH_OFFSET);
            long size = file.getLong(header + SH_SIZE);
            if (file.getInt(header + SH_TYPE) == SHT_DYNSYM && holds(bytes, start, size)) {
                weaken(bytes, (int) start, (int) (start + size));
                return;
            }
        }
    }

    private static void weaken(byte[] bytes, int start, int end) {
        for (int row = start; row <= end - SYMBOL_SIZE; row += SYMBOL_SIZE) {
            int info = Byte.toUnsignedInt(bytes[row + ST_INFO]);
            if ((info >> 4) == STB_GNU_UNIQUE) {
                bytes[row + ST_INFO] = (byte) ((STB_WEAK << 4) | (info & 0xf));
            }
        }
    }

    private static boolean holds(byte[] bytes, long start, long size) {
        return start >= 0 && size >= 0 && size <= bytes.length - start;
    }
}
