package dev.tenon.host.executor;

import dev.tenon.host.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** An executor that the JVM has started. Its number is used only until it has been reaped, when another process may get it. */
final class Child implements SystemProcess {
    private static final int SIGKILL = 9;
    private static final int WNOHANG = 1;

    /** Larger than {@code posix_spawn_file_actions_t}. */
    private static final int ACTIONS_SIZE = 256;

    private static final long FIRST_PAUSE_NANOS = 20_000;
    private static final long LONGEST_PAUSE_NANOS = 5_000_000;

    private final int id;

    private boolean reaped;
    private int status = UNKNOWN;

    /** An isolated session's, which is killed when the calling thread ends. */
    static Child start(ExecutorSettings settings, Control control) {
        int descriptor = control.file == 3 ? 4 : 3; // Another number than its own clears close-on-exec.
        List<byte[]> arguments = new ArrayList<>();
        for (Object argument :
                List.of("/proc/self/fd/".concat(Integer.toString(descriptor)), descriptor, control.offset, (int)
                        Posix.call("getpid"))) {
            arguments.add(argument.toString().getBytes(StandardCharsets.UTF_8));
        }
        return new Child(settings.loader(), arguments, settings.environment(), control.file, descriptor);
    }

    /**
     * Starts a program through the dynamic loader, which works also where a file in memory may not be executed.
     *
     * @param descriptors pairs of a descriptor and the number under which it gets that
     */
    Child(String loader, List<byte[]> forLoader, long environment, int... descriptors) {
        List<byte[]> arguments = new ArrayList<>(forLoader);
        arguments.addFirst(loader.getBytes(StandardCharsets.UTF_8));
        try (Arena arena = Arena.ofConfined()) {
            long actions = arena.allocate(ACTIONS_SIZE, Long.BYTES).address();
            MemorySegment started = arena.allocate(ValueLayout.JAVA_INT);
            long vector = NativeMemory.stringArray(arena, arguments);
            Posix.call("posix_spawn_file_actions_init", actions);
            int error = 0;
            for (int i = 0; error == 0 && i < descriptors.length; i += 2) {
                error = (int)
                        Posix.call("posix_spawn_file_actions_adddup2", actions, descriptors[i], descriptors[i + 1]);
            }
            if (error == 0) {
                long path = NativeMemory.getLong(vector);
                error = (int) Posix.call("posix_spawn", started.address(), path, actions, 0, vector, environment);
            }
            Posix.call("posix_spawn_file_actions_destroy", actions);
            if (error != 0) {
                throw Posix.failure("start an executor with " + loader, error);
            }
            id = started.get(ValueLayout.JAVA_INT, 0);
        }
    }

    @Override
    public int id() {
        return id;
    }

    @Override
    public synchronized boolean hasEnded() {
        return reap(WNOHANG);
    }

    private boolean reap(int options) {
        if (!reaped) {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment word = arena.allocate(ValueLayout.JAVA_INT);
                int found = (int) Posix.call("waitpid", id, word.address(), options);
                // Waiting fails if something else in the JVM has reaped it, or if a signal comes.
                reaped = found == id || (found < 0 && (int) Posix.call("waitpid", id, 0, WNOHANG) != 0);
                status = found == id ? word.get(ValueLayout.JAVA_INT, 0) : UNKNOWN;
            }
        }
        return reaped;
    }

    @Override
    public synchronized int end(long graceNanos) {
        long start = System.nanoTime();
        for (long pause = FIRST_PAUSE_NANOS; !hasEnded() && System.nanoTime() - start < graceNanos; ) {
            Posix.call("usleep", pause / 1000);
            pause = Math.min(pause + pause / 4, LONGEST_PAUSE_NANOS);
        }
        while (!hasEnded()) {
            Posix.call("kill", id, SIGKILL);
            reap(0);
        }
        return status;
    }

    @Override
    public synchronized void signalThread(int thread, int signal) {
        if (thread > 0 && !hasEnded()) {
            Posix.signalThread(id, thread, signal);
        }
    }
}
