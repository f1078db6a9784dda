package dev.tenon.platform.elf.read;

import java.nio.ByteBuffer;

/** Copies a table of a file into an array, in one move. */
final class Words {
    private Words() {}

    static long[] of(ByteBuffer littleEndian, int count) {
        long[] words = new long[count];
        littleEndian.asLongBuffer().get(words);
        return words;
    }
}
