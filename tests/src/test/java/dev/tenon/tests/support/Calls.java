package dev.tenon.tests.support;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;

/** Calls linked functions of the one shape that most tests need: {@code int f(int)} or {@code int f(void)}. */
public final class Calls {
    private static final MethodHandle INT_OF_INT =
            Linker.nativeLinker().downcallHandle(FunctionDescriptor.of(ValueLayout.JAVA_INT, ValueLayout.JAVA_INT));

    private Calls() {}

    public static int callInt(SymbolLookup library, String name) {
        return callInt(library.findOrThrow(name), 0);
    }

    public static int callInt(MemorySegment function, int argument) {
        try {
            return (int) INT_OF_INT.invokeExact(function, argument);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }
}
