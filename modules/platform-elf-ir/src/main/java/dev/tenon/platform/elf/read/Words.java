package dev.tenon.platform.elf.read;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Copies a table of a file into an array, in one move. */
final class Words {
    private Words() {}

    static long[] of(ByteBuffer file, int offset, int count) {
        long[] words = new long[count];
        file.slice(offset, count * Long.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .asLongBuffer()
                .get(words);
        return words;
    }
}
