package dev.tenon.jitlink.exec;

import dev.tenon.core.Problem;
import dev.tenon.core.spi.Platform.PlatformUnit;
import dev.tenon.host.Executor;
import dev.tenon.jitlink.layout.PlacedObject;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;

/** Java's part in crash_report.c: a thread that has nothing else to do waits for a crash, and names its frames. */
final class CrashReport {
    // A struct frame.
    private static final int FRAME_SIZE = 1024;
    private static final int IS_TENONS = 8;
    private static final int TEXT = 16;

    final long jvmFaultHandler;

    private final Execution execution;
    private final long await;

    CrashReport(Execution execution) {
        this.execution = execution;
        jvmFaultHandler = execution.runtime().jvmFaultHandler();
        await = jvmFaultHandler == 0 ? 0 : execution.runtime().helper("__tenon_program_await_crash");
    }

    /** Returns when the program has crashed, and is about to end, or after {@link #cancel}. */
    void await() {
        long backtrace = await == 0 ? 0 : execution.executor().call(await, 0, 0, 0, 0);
        if (backtrace != 0) {
            try {
                name(backtrace);
            } catch (RuntimeException | Error _) {
                // The frames that have no name are shown by their addresses.
            }
            execution.executor().call(execution.executor().getLong(backtrace), 0, 0, 0, 0);
        }
    }

    /** For the program's thread, if the program cannot be started. */
    void cancel() {
        if (await != 0) {
            execution.executor().call(execution.runtime().helper("__tenon_program_abandon"), 0, 0, 0, 0);
        }
    }

    /** Takes no lock of the session's, which the thread that crashed may hold. */
    private void name(long backtrace) {
        Executor executor = execution.executor();
        Map<Long, CodePlace> places = new LinkedHashMap<>();
        for (int i = 0; i < executor.getLong(backtrace + Long.BYTES); i++) {
            long frame = backtrace + 2L * Long.BYTES + (long) i * FRAME_SIZE;
            CodePlace place = CodePlace.of(
                    executor.getLong(frame),
                    execution.linking().objectsForCrashReports().values());
            if (place != null) {
                executor.putLong(frame + IS_TENONS, isTenons(place.object()) ? 1 : 0);
                write(frame, place.function(), place);
                places.put(frame, place);
            }
        }
        // Last, since the demangler needs the system's loader and the heap, and may wait for them in vain.
        for (Map.Entry<Long, CodePlace> frame : places.entrySet()) {
            write(frame.getKey(), executor.demangle(frame.getValue().function()), frame.getValue());
        }
    }

    private boolean isTenons(PlacedObject object) {
        return execution.runtime().isHelpers(((PlatformUnit) object.unit).library());
    }

    private void write(long frame, String function, CodePlace place) {
        String text = function + "+0x" + Long.toHexString(place.offset()) + " in "
                + place.object().unit.origin();
        byte[] bytes = Problem.printable(text).getBytes(StandardCharsets.UTF_8);
        int length = Math.min(bytes.length, FRAME_SIZE - TEXT - 1);
        byte[] terminated = Arrays.copyOf(bytes, length + 1);
        terminated[length] = 0;
        execution.executor().write(frame + TEXT, terminated);
    }
}
