package dev.tenon.platform.coff.runtime;

import dev.tenon.core.link.Callee;
import dev.tenon.core.link.Handles;
import dev.tenon.host.Downcalls;
import dev.tenon.host.Executor;
import dev.tenon.jitlink.exec.GuardedCalls;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;

/**
 * A Win64 function that is called on Linux.
 *
 * @param enter the executor's entry for {@code win64_enter_guarded}
 * @param report the function that is told of a failure
 */
record Win64Callee(Executor executor, Style style, Object enter, long function, long report) implements Callee {
    /** For one kind of executor. */
    record ThroughEntry(Downcalls downcalls) implements Style {
        // The JDK's own versions of these two would leave Tenon's classes in its caches.
        @Override
        public boolean equals(Object other) {
            return other instanceof ThroughEntry that && downcalls.equals(that.downcalls);
        }

        @Override
        public int hashCode() {
            return downcalls.hashCode();
        }

        @Override
        public MethodHandle handleFor(FunctionDescriptor descriptor) {
            MethodHandle call = MethodHandles.filterArguments(
                    Win64Downcall.of(descriptor, ValueLayout.JAVA_LONG, downcalls::handleFor),
                    0,
                    getter("enterOf", Object.class),
                    getter("functionOf", long.class),
                    getter("reportOf", long.class));
            int[] order = new int[call.type().parameterCount()];
            Arrays.setAll(order, i -> Math.max(0, i - 2));
            return GuardedCalls.throwingWhatIsReported(
                    MethodHandles.permuteArguments(call, call.type().dropParameterTypes(0, 2), order));
        }
    }

    @Override
    public Arena confinedArena() {
        return executor.confinedArena();
    }

    private static MethodHandle getter(String name, Class<?> result) {
        return Handles.ofStatic(MethodHandles.lookup(), name, result, Object.class);
    }

    static Object enterOf(Object callee) {
        return ((Win64Callee) callee).enter;
    }

    static long functionOf(Object callee) {
        return ((Win64Callee) callee).function;
    }

    static long reportOf(Object callee) {
        return ((Win64Callee) callee).report;
    }
}
