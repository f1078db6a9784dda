package dev.tenon.host.common;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Collections;

/** Reads errno with the call that sets it, since the JVM may overwrite it after a plain call. */
public final class Errno {
    private static final int WORDS = 6;

    private Errno() {}

    /** Calls a function of the JVM's process with up to six words. Slow the first time. */
    public static int after(long function, long... arguments) {
        MemoryLayout[] parameters = Collections.nCopies(WORDS, JAVA_LONG).toArray(new MemoryLayout[0]);
        MethodHandle call = Linker.nativeLinker()
                .downcallHandle(
                        MemorySegment.ofAddress(function),
                        FunctionDescriptor.ofVoid(parameters),
                        Linker.Option.captureCallState("errno"));
        long[] all = Arrays.copyOf(arguments, WORDS);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment state = arena.allocate(Linker.Option.captureStateLayout());
            call.invokeExact(state, all[0], all[1], all[2], all[3], all[4], all[5]);
            return state.get(ValueLayout.JAVA_INT, 0);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new AssertionError("a downcall throws nothing checked", e);
        }
    }
}
