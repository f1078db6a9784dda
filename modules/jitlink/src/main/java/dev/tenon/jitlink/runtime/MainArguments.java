package dev.tenon.jitlink.runtime;

import dev.tenon.core.link.SessionContext.Program;
import dev.tenon.host.HostRuntime;
import dev.tenon.host.NativeMemory;
import java.lang.foreign.Arena;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What constructors and {@code main} are passed. In an embedded session that is the process's name alone. */
public final class MainArguments {
    private static final class Embedded {
        static final long VECTOR = NativeMemory.stringArray(Arena.global(), List.of(new byte[] {'j', 'a', 'v', 'a'}));
    }

    private final @Nullable Program program;
    private final HostRuntime runtime;
    private long vector;

    public MainArguments(@Nullable Program program, HostRuntime runtime) {
        this.program = program;
        this.runtime = runtime;
    }

    public int count() {
        return program == null ? 1 : program.arguments().size();
    }

    public synchronized long vector() {
        if (vector == 0) {
            vector = program == null ? Embedded.VECTOR : NativeMemory.stringArray(Arena.global(), program.arguments());
        }
        return vector;
    }

    public long environment() {
        return runtime.environment();
    }
}
