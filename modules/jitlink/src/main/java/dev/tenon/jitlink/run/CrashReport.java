package dev.tenon.jitlink.run;

import dev.tenon.core.Problem;
import dev.tenon.core.spi.Platform.PlatformUnit;
import dev.tenon.host.NativeMemory;
import dev.tenon.jitlink.link.LinkContext;
import dev.tenon.jitlink.link.PlacedObject;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** Java's part in crash_report.c: a thread that has nothing else to do waits for a crash, and names its frames. */
final class CrashReport {
    // A struct frame.
    private static final int FRAME_SIZE = 1024;
    private static final int IS_TENONS = 8;
    private static final int TEXT = 16;

    final long jvmFaultHandler;

    private final LinkContext context;
    private final long await;

    CrashReport(LinkContext context) {
        this.context = context;
        jvmFaultHandler = context.runtime().jvmFaultHandler();
        await = jvmFaultHandler == 0 ? 0 : context.runtime().helper("__tenon_program_await_crash");
    }

    /** Returns when the program has crashed, and is about to end, or after {@link #cancel}. */
    void await() {
        long backtrace = await == 0 ? 0 : context.host().call(await, 0, 0, 0, 0);
        if (backtrace != 0) {
            try {
                name(backtrace);
            } catch (RuntimeException | Error _) {
                // The frames that have no name are shown by their addresses.
            }
            context.host().call(NativeMemory.getLong(backtrace), 0, 0, 0, 0);
        }
    }

    /** For the program's thread, if the program cannot be started. */
    void cancel() {
        if (await != 0) {
            context.host().call(context.runtime().helper("__tenon_program_abandon"), 0, 0, 0, 0);
        }
    }

    /** Takes no lock of the session's, which the thread that crashed may hold. */
    private void name(long backtrace) {
        List<ByteBuffer> frames = new ArrayList<>();
        List<CodePlace> places = new ArrayList<>();
        for (int i = 0; i < NativeMemory.getLong(backtrace + Long.BYTES); i++) {
            ByteBuffer frame = NativeMemory.buffer(backtrace + 2L * Long.BYTES + (long) i * FRAME_SIZE, FRAME_SIZE);
            CodePlace place =
                    CodePlace.of(frame.getLong(0), context.programObjects().values());
            if (place != null) {
                frame.putLong(IS_TENONS, isTenons(place.object()) ? 1 : 0);
                write(frame, place.function(), place);
                frames.add(frame);
                places.add(place);
            }
        }
        // Last, since the demangler needs the system's loader and the heap, and may wait for them in vain.
        for (int i = 0; i < frames.size(); i++) {
            write(frames.get(i), context.host().demangle(places.get(i).function()), places.get(i));
        }
    }

    private boolean isTenons(PlacedObject object) {
        return context.runtime().isHelpers(((PlatformUnit) object.unit).library());
    }

    private static void write(ByteBuffer frame, String function, CodePlace place) {
        String text = function + "+0x" + Long.toHexString(place.offset()) + " in "
                + place.object().unit.origin();
        byte[] bytes = Problem.printable(text).getBytes(StandardCharsets.UTF_8);
        int length = Math.min(bytes.length, FRAME_SIZE - TEXT - 1);
        frame.put(TEXT, bytes, 0, length).put(TEXT + length, (byte) 0);
    }
}
