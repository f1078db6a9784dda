package dev.tenon.host;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/** Unchecked access to the process's memory, for addresses that native code supplied. */
public final class NativeMemory {
    private static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private NativeMemory() {}

    public static long getLong(long address) {
        return ALL.get(ValueLayout.JAVA_LONG_UNALIGNED, address);
    }

    public static void putLong(long address, long value) {
        ALL.set(ValueLayout.JAVA_LONG_UNALIGNED, address, value);
    }

    /** A C string; empty for a null pointer. */
    public static String getString(long address) {
        return address == 0 ? "" : ALL.getString(address);
    }

    public static MemorySegment segment(long address, long size) {
        return ALL.asSlice(address, size);
    }

    public static ByteBuffer buffer(long address, long size) {
        return segment(address, size).asByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Copies strings into a null-terminated array of C strings, and returns its address. */
    public static long stringArray(Arena arena, List<byte[]> strings) {
        long size = (strings.size() + 1L) * Long.BYTES;
        int at = (int) size;
        for (byte[] string : strings) {
            size += string.length + 1;
        }
        long address = arena.allocate(size, Long.BYTES).address();
        ByteBuffer array = buffer(address, size);
        for (byte[] string : strings) {
            array.putLong(address + at).put(at, string);
            at += string.length + 1;
        }
        return address;
    }
}
