package dev.tenon.core.link;

import dev.tenon.core.Problem;
import java.io.IOException;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The file that a session's program is linked into, for the system to start. Nothing of it runs in the session. */
public final class Executable {
    private final @Nullable Path file;
    private final AtomicLong threadLocalBytes = new AtomicLong();

    /** A session that is only to check or to measure a program needs no file. */
    public Executable(@Nullable Path file) {
        this.file = file;
    }

    public Path file() {
        return Objects.requireNonNull(file);
    }

    /** Puts a shared library that is in no file of its own beside the executable. */
    public Path keep(int number, Input library) {
        Path copy = Path.of(file + "." + number + ".so");
        try {
            return file == null ? copy : Files.write(copy, library.bytes().toArray(ValueLayout.JAVA_BYTE));
        } catch (IOException e) {
            throw library.origin()
                    .error(Problem.Kind.HOST_FAILURE, "cannot be copied to " + copy + ": " + e.getMessage(), e);
        }
    }

    public void noteThreadLocals(long bytes) {
        threadLocalBytes.addAndGet(bytes);
    }

    /** The most static TLS that the inputs so far need. */
    public long threadLocalBytes() {
        return threadLocalBytes.get();
    }

    /** An input is of a format whose runtime is set up from Java, so that it runs only in an executor. */
    public static final class OtherFormat extends RuntimeException {
        private static final long serialVersionUID = 1;

        public OtherFormat() {
            super(null, null, false, false);
        }
    }
}
