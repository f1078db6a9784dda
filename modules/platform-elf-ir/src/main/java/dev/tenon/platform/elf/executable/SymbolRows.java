package dev.tenon.platform.elf.executable;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** Rows of {@code Elf64_Sym}, whose names count from the start of their owner's until the tables are joined. */
final class SymbolRows {
    static final int WORDS = 3;

    long[] words;
    int count;

    SymbolRows(int capacity) {
        words = new long[capacity * WORDS];
    }

    void add(int name, int binding, int type, int section, long value, long size) {
        int at = count++ * WORDS;
        words = at < words.length ? words : Arrays.copyOf(words, 2 * at + WORDS);
        words[at] = name | (long) (binding << 4 | type) << 32 | (long) section << 48;
        words[at + 1] = value;
        words[at + 2] = size;
    }

    /** Copies a row to a table, and moves its name by as much as its names have moved. */
    void copy(int row, int namesAt, ByteBuffer table, int index) {
        int from = row * WORDS;
        int to = index * WORDS * Long.BYTES;
        table.putLong(to, words[from] + namesAt)
                .putLong(to + 8, words[from + 1])
                .putLong(to + 16, words[from + 2]);
    }
}
