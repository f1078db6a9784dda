package dev.tenon.bench;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tenon.core.Library;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;

/** Calls linked code and checks its answers. */
final class Calls {
    // One handle for all addresses: a handle for each would be measured along with Tenon.
    private static final MethodHandle INT_TO_INT =
            Linker.nativeLinker().downcallHandle(FunctionDescriptor.of(JAVA_INT, JAVA_INT));

    private Calls() {}

    static int intToInt(MemorySegment function, int argument) {
        try {
            return (int) INT_TO_INT.invokeExact(function, argument);
        } catch (Throwable e) {
            throw new IllegalStateException("the call failed", e);
        }
    }

    /** Makes the first call of a copy of tiny.c. */
    static void checkTiny(MemorySegment function) {
        expect(43, intToInt(function, 1));
    }

    /** Calls a function of ints, longs and pointers. It is too slow for anything that is timed. */
    static Object call(Library library, MemoryLayout result, String name, Object... arguments) throws Throwable {
        MemoryLayout[] parameters =
                Arrays.stream(arguments).map(Calls::layoutOf).toArray(MemoryLayout[]::new);
        return Linker.nativeLinker()
                .downcallHandle(library.findOrThrow(name), FunctionDescriptor.of(result, parameters))
                .invokeWithArguments(arguments);
    }

    static void expect(Object expected, Object actual) {
        if (!expected.equals(actual)) {
            throw new IllegalStateException("linked code gave " + actual + ", not " + expected);
        }
    }

    private static MemoryLayout layoutOf(Object argument) {
        return switch (argument) {
            case Integer _ -> JAVA_INT;
            case Long _ -> JAVA_LONG;
            default -> ADDRESS;
        };
    }
}
