package dev.tenon.host.common;

import java.lang.foreign.Arena;

/**
 * A thread's floating-point modes, which closing puts back. A constructor may change them, as that of {@code
 * -ffast-math} does. Java's arithmetic would then be wrong on that thread, and on every thread that it starts.
 */
public final class FloatState implements AutoCloseable {
    /** No {@code fenv_t} is larger. */
    private static final int SIZE = 64;

    @SuppressWarnings("MustBeClosedChecker")
    private final Arena arena = Arena.ofConfined();

    private final long saved = arena.allocate(SIZE, Long.BYTES).address();
    private final long fesetenv;

    public FloatState(long fegetenv, long fesetenv) {
        this.fesetenv = fesetenv;
        ProcessHost.invoke(fegetenv, saved);
    }

    @Override
    public void close() {
        try {
            ProcessHost.invoke(fesetenv, saved);
            arena.close();
        } catch (OutOfMemoryError _) {
            // The code has run, and its caller must not take it for one that has not.
        }
    }
}
