package dev.tenon.jitlink.exec;

import dev.tenon.host.Executor;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;

/** The structures of guard.h, and a guarded call that needs no method handle. */
final class Guard {
    static final int STACK_ALIGNMENT = 16;

    /** The size of a {@code struct guard}. */
    static final int WORDS = 4;

    /** The helper for {@link #call}. */
    static final String CALL = "__tenon_guard_call";

    private Guard() {}

    /** A {@code struct guard}. */
    static long[] words(long target, long stackBytes, long report, long context) {
        return new long[] {target, stackBytes, report, context};
    }

    /** Calls a function of up to three words. What it throws is left in {@code thrown}. */
    static void call(
            Executor executor, long helper, Thrown thrown, long function, long first, long second, long third) {
        try (Arena arena = executor.confinedArena()) {
            long[] guard = words(function, STACK_ALIGNMENT, 0, thrown.address);
            executor.callAsGuest(
                    helper, arena.allocateFrom(ValueLayout.JAVA_LONG, guard).address(), first, second, third);
        }
    }

    /** A {@code struct thrown}. */
    static final class Thrown {
        private final Executor executor;
        final long address;

        Thrown(Executor executor, long address) {
            this.executor = executor;
            this.address = address;
        }

        Thrown(Executor executor, Arena arena) {
            this(executor, arena.allocate(3L * Long.BYTES, Long.BYTES).address());
        }

        long exception() {
            return executor.getLong(address);
        }

        long type() {
            return executor.getLong(address + Long.BYTES);
        }

        long what() {
            return executor.getLong(address + 2L * Long.BYTES);
        }

        boolean isEmpty() {
            return (exception() | type() | what()) == 0;
        }
    }
}
