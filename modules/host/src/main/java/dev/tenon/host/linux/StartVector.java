package dev.tenon.host.linux;

import dev.tenon.host.NativeMemory;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * What the psABI puts on a new process's stack: {@code argc}, {@code argv}, the environment and the auxiliary vector, one
 * after the other. Go's runtime, among others, finds them all by walking from {@code argv}. None is ever freed, since code
 * may keep its {@code argv} for good.
 */
final class StartVector {
    private static final int WORD = Long.BYTES;

    /** Above every type of the auxiliary vector, and below every address. */
    private static final long TYPE_LIMIT = 4096;

    private static final List<byte[]> GUEST_ARGUMENTS = List.of(new byte[] {'j', 'a', 'v', 'a'});

    private static long forGuests;

    private StartVector() {}

    /** Returns {@code argv}. The strings lie side by side too, which a program that changes its title relies on. */
    static long forProgram(List<byte[]> arguments, List<byte[]> environment) {
        return layOut(arguments, environment, words(0), 0);
    }

    /** The {@code argv} of every embedded session, with the variables that the process has now. */
    static synchronized long forGuests(long environ) {
        ByteBuffer variables = words(environ);
        ByteBuffer known = words(forGuests == 0 ? 0 : environmentOf(forGuests, GUEST_ARGUMENTS.size()));
        int size = 0;
        boolean same = forGuests != 0;
        for (long variable = -1; variable != 0; size += WORD) {
            variable = environ == 0 ? 0 : variables.getLong(size);
            same = same && known.getLong(size) == variable;
        }
        forGuests = same ? forGuests : layOut(GUEST_ARGUMENTS, List.of(), variables, size - WORD);
        return forGuests;
    }

    static long environmentOf(long argv, int argc) {
        return argv + (argc + 1L) * WORD;
    }

    /** An array whose end only its contents tell. */
    private static ByteBuffer words(long address) {
        return NativeMemory.buffer(address, Integer.MAX_VALUE / 2);
    }

    /** The environment has the variables that are copied, and then this many bytes of pointers to others. */
    private static long layOut(List<byte[]> arguments, List<byte[]> copied, ByteBuffer pointers, int pointersSize) {
        ByteBuffer auxiliary = auxiliaryVector();
        int stringsAt = (arguments.size() + copied.size() + 3) * WORD + pointersSize + auxiliary.limit();
        int size = stringsAt + sizeOf(arguments) + sizeOf(copied) + WORD;
        long address = Arena.global().allocate(size, 2 * WORD).address();
        ByteBuffer out = NativeMemory.buffer(address, size).putLong(arguments.size());
        int variablesAt = putStrings(out, address, stringsAt, arguments);
        putStrings(out.putLong(0), address, variablesAt, copied);
        out.put(pointers.limit(pointersSize)).putLong(0).put(auxiliary);
        return address + WORD;
    }

    private static int sizeOf(List<byte[]> strings) {
        int size = 0;
        for (byte[] string : strings) {
            size += string.length + 1;
        }
        return size;
    }

    /** Appends a pointer to each, and returns where the strings end. */
    private static int putStrings(ByteBuffer out, long address, int from, List<byte[]> strings) {
        int at = from;
        for (byte[] string : strings) {
            out.putLong(address + at).put(at, string);
            at += string.length + 1;
        }
        return at;
    }

    /**
     * The process's own, with its last entry. {@code /proc/self/auxv} is not always readable, and {@code unsetenv} leaves
     * more than one null before it.
     */
    private static ByteBuffer auxiliaryVector() {
        ByteBuffer stack = words(NativeMemory.getLong(DlHandle.cLibrary().find("__libc_stack_end")));
        int start = WORD; // Past argc.
        for (long word; (word = stack.getLong(start)) <= 0 || word >= TYPE_LIMIT; ) {
            start += WORD;
        }
        int last = start;
        while (stack.getLong(last) != 0) {
            last += 2 * WORD;
        }
        return stack.slice(start, last + 2 * WORD - start);
    }
}
