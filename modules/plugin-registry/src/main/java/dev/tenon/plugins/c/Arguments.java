package dev.tenon.plugins.c;

import dev.tenon.host.Executor;

/** Reads what a plugin passes, with the checks that can be made of it. */
final class Arguments {
    private final Executor process;

    Arguments(Executor process) {
        this.process = process;
    }

    static long pointer(long word) {
        if (word == 0) {
            throw new IllegalArgumentException("a pointer is null");
        }
        return word;
    }

    String text(long word) {
        return process.getString(pointer(word));
    }

    byte[] bytes(long word, long size) {
        return size == 0 ? new byte[0] : process.read(pointer(word), size(size));
    }

    static int size(long word) {
        if (word < 0 || word > Integer.MAX_VALUE) {
            throw new IllegalArgumentException(Long.toUnsignedString(word) + " is too large");
        }
        return (int) word;
    }

    /** The header's enumerators are in the order of the Java constants. */
    static <E extends Enum<E>> E choice(E[] values, long word) {
        int number = (int) word;
        if (number < 0 || number >= values.length) {
            throw new IllegalArgumentException("no enumerator has the value " + number);
        }
        return values[number];
    }
}
