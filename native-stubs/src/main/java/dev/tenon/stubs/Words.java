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
        try {
            return (long) CALL.invokeExact(function, all[0], all[1], all[2], all[3], all[4], all[5]);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new AssertionError("a downcall throws nothing checked", e);
        }
    }
}
