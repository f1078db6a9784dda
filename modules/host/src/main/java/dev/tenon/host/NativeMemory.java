package dev.tenon.host;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * Unchecked access to the process's memory, for addresses that native code supplied. It goes through buffers, since a fresh
 * JVM spins a dozen classes for a segment's first {@code get}, and more for the first {@code allocateFrom}.
 */
public final class NativeMemory {
    private static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private NativeMemory() {}

    public static long getLong(long address) {
        return buffer(address, Long.BYTES).getLong(0);
    }

    public static void putLong(long address, long value) {
        buffer(address, Long.BYTES).putLong(0, value);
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

    /** Copies a string to a C string, and returns its address. */
    public static long string(Arena arena, String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        MemorySegment copy = arena.allocate(bytes.length + 1L);
        copy.asByteBuffer().put(0, bytes).put(bytes.length, (byte) 0);
        return copy.address();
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
