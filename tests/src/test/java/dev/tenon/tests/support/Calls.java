package dev.tenon.tests.support;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;

/** Calls linked functions of the one shape that most tests need: {@code int f(int)} or {@code int f(void)}. */
public final class Calls {
    private static final FunctionDescriptor SIGNATURE =
            FunctionDescriptor.of(ValueLayout.JAVA_INT, ValueLayout.JAVA_INT);
    private static final MethodHandle INT_OF_INT = Linker.nativeLinker().downcallHandle(SIGNATURE);

    /** Whether the fixtures' sessions are isolated. */
    public static final boolean ISOLATED = Boolean.getBoolean("tenon.isolated");

    private static volatile Library route;

    private Calls() {}

    /** The JDK's linker cannot call into an executor, so a library of this session makes the handles from now on. */
    public static void routeThrough(Session session) {
        route = ISOLATED ? session.newLibrary("calls") : null;
    }

    public static int callInt(SymbolLookup library, String name) {
        return callInt(library.findOrThrow(name), 0);
    }

    public static int callInt(MemorySegment function, int argument) {
        try {
            if (route != null && !function.isAccessibleBy(Thread.currentThread())) {
                return (int) route.downcall(function, SIGNATURE).invokeExact(argument);
            }
            return (int) INT_OF_INT.invokeExact(function, argument);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }
}
