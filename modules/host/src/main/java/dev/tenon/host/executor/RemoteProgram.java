package dev.tenon.host.executor;

import dev.tenon.core.link.Launcher;
import dev.tenon.core.link.SessionContext;
import dev.tenon.host.ProgramStart;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Starts a program on the first thread of its executor. program/main.c has the other side. */
public final class RemoteProgram implements ProgramStart {
    private static final int SIGINT = 2;
    private static final int SIGQUIT = 3;
    private static final int SIG_IGN = 1;
    private final RemoteProcess process;
    private final SessionContext session;
    private final @Nullable Launcher launcher;
    private final long vector;
    private final int count;

    public RemoteProgram(RemoteProcess process, SessionContext session) {
        this.process = process;
        this.session = session;
        launcher = Objects.requireNonNull(session.program()).launcher();
        vector = process.call(process.function("__tenon_arguments"));
        count = (int) (process.measure(vector, Long.BYTES) / Long.BYTES);
    }

    @Override
    public long threadStackSize(long wanted) {
        return 0;
    }

    @Override
    public void prepare(long stackSize) {
        process.keepFirstThread(launcher == null || session.hasReplaceable());
        process.call(process.function("__tenon_want_stack"), stackSize);
    }

    @Override
    public void construct(long function) {
        long environ = process.function("environ");
        long[] variables = new long[1];
        process.read(environ, MemorySegment.ofArray(variables));
        process.call(function, count, vector, variables[0]);
    }

    /** What the terminal sends is for the program. As {@code system} does, its parent ignores that. */
    @Override
    public void runMain(long main) {
        boolean leaves =
                launcher != null && !launcher.keepsJvm() && !session.linksWhileRunning() && process.upcalls.isEmpty();
        if (launcher == null) {
            Posix.call("signal", SIGINT, SIG_IGN);
            Posix.call("signal", SIGQUIT, SIG_IGN);
        } else {
            Posix.call("setsid");
        }
        process.call(process.function("__tenon_run_main"), main, leaves ? 1 : 0);
        Runtime.getRuntime().halt(0);
    }

    @Override
    public void abandon() {
        process.releaseFirstThread();
    }

    @Override
    public int argumentCount() {
        return count;
    }

    @Override
    public long argumentVector() {
        return vector;
    }
}
