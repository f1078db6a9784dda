package dev.tenon.host.llvm;

import dev.tenon.stubs.llvm.AnyFunction;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** Calls what has no binding: a plugin's callbacks, and the few C++ functions that the C API lacks. */
final class Functions {
    private static final int MOST_ARGUMENTS = 8;

    private Functions() {}

    /** The arguments that are left out are zero. */
    static long call(long function, long... arguments) {
        long[] all = Arrays.copyOf(arguments, MOST_ARGUMENTS);
        return AnyFunction.invoke(
                MemorySegment.ofAddress(function), all[0], all[1], all[2], all[3], all[4], all[5], all[6], all[7]);
    }
}
