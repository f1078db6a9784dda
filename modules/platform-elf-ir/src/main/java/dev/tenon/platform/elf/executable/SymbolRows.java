package dev.tenon.platform.elf.executable;

import java.nio.LongBuffer;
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

    /** Moves the rows' names by as much as their owner's have moved. */
    void moveNames(int distance) {
        for (int at = 0; at < count * WORDS; at += WORDS) {
            words[at] += distance;
        }
    }

    void copy(int row, long[] table, int index) {
        table[index * WORDS] = words[row * WORDS];
        table[index * WORDS + 1] = words[row * WORDS + 1];
        table[index * WORDS + 2] = words[row * WORDS + 2];
    }

    void appendTo(LongBuffer table) {
        if (count > 0) {
            table.put(words, 0, count * WORDS);
        }
    }
}
