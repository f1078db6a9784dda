package dev.tenon.stubs;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;

/**
 * Calls any function of up to six machine words. A fresh JVM spends 5 to 9 ms on each distinct signature that it calls,
 * and a function takes no notice of arguments beyond its own, so there is one signature for all.
 */
public final class Words {
    private static final int MOST = 6;
    private static final MethodHandle CALL = Linker.nativeLinker()
            .downcallHandle(
                    FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));

    private Words() {}

    /** Returns the function's result, whatever its register holds if it has none. */
    public static long call(MemorySegment function, long... arguments) {
        long[] all = Arrays.copyOf(arguments, MOST);
        return call(function.address(), all[0], all[1], all[2], all[3], all[4], all[5]);
    }

    /** The same with no array, for what must work while the heap is full. */
    public static long call(long function, long a, long b, long c, long d, long e, long f) {
        try {
            return (long) CALL.invokeExact(MemorySegment.ofAddress(function), a, b, c, d, e, f);
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable checked) {
            throw new AssertionError("a downcall throws nothing checked", checked);
        }
    }
}
