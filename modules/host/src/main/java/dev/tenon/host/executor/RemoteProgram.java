package dev.tenon.host.executor;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Launcher;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.SessionContext;
import dev.tenon.host.NativeMemory;
import dev.tenon.host.ProgramStart;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Starts a program on the first thread of its executor. program/main.c has the other side. */
public final class RemoteProgram implements ProgramStart {
    private static final String TUNABLE = "glibc.rtld.optional_static_tls=";

    /** For the libraries that the program loads, and the versions that replace its objects. */
    private static final long SPARE_STATIC_TLS = 4096;

    private static final int SIGINT = 2;
    private static final int SIGQUIT = 3;
    private static final int SIG_IGN = 1;
    private static final int PR_SET_DUMPABLE = 4;
    private static final int FAILURE = 125;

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

    /** Starts the executor, and does not wait for it. */
    static SystemProcess launch(byte[] executor, SessionContext.Program program, String loader, Control control) {
        Launcher launcher = program.launcher();
        if (launcher == null) {
            return startChild(program, loader, control);
        }
        try {
            Files.write(launcher.file(), executor);
        } catch (IOException e) {
            throw Origin.of(launcher.file().toString())
                    .error(Problem.Kind.HOST_FAILURE, "cannot be written: " + e.getMessage(), e);
        }
        launcher.start(variables(
                control, launcher.threadLocalBytes(), System.getenv().getOrDefault("GLIBC_TUNABLES", ""), false));
        return new LaunchedProcess((int) launcher.processId());
    }

    private static Child startChild(SessionContext.Program program, String loader, Control control) {
        int descriptor = control.file == 3 ? 4 : 3; // Another number than its own clears close-on-exec.
        List<byte[]> arguments = new ArrayList<>(program.arguments());
        arguments.addFirst(("/proc/self/fd/" + descriptor).getBytes(StandardCharsets.UTF_8));
        List<byte[]> environment = new ArrayList<>(program.environment());
        String tunables = "";
        for (byte[] variable : environment) {
            String text = new String(variable, StandardCharsets.ISO_8859_1);
            tunables = text.startsWith("GLIBC_TUNABLES=") ? text : tunables;
        }
        for (String variable : variables(control, 0, tunables, true)) {
            environment.add(variable.getBytes(StandardCharsets.UTF_8));
        }
        try (Arena arena = Arena.ofConfined()) {
            return new Child(loader, arguments, NativeMemory.stringArray(arena, environment), control.file, descriptor);
        }
    }

    /** glibc reads every {@code GLIBC_TUNABLES} that a process has. The user's own size holds, if there is one. */
    private static List<String> variables(Control control, long staticTls, String tunables, boolean isChild) {
        StringBuilder settings = new StringBuilder("TENON_EXECUTOR=").append((int) Posix.call("getpid"));
        settings.append(',')
                .append(control.file)
                .append(',')
                .append(control.offset)
                .append(isChild ? ",1" : ",0");
        StringBuilder more = new StringBuilder("GLIBC_TUNABLES=");
        if (!tunables.contains(TUNABLE) || staticTls > 0) {
            more.append(TUNABLE).append(staticTls + SPARE_STATIC_TLS);
        }
        return List.of(more.toString(), settings.toString());
    }

    /** The JVM ends as its program has. */
    static void endAs(int status) {
        int signal = status & 0x7f;
        if (status != SystemProcess.UNKNOWN && signal != 0) {
            Posix.call("prctl", PR_SET_DUMPABLE, 0);
            Posix.call("signal", signal, 0);
            Posix.call("kill", Posix.call("getpid"), signal);
        }
        Runtime.getRuntime()
                .halt(status == SystemProcess.UNKNOWN ? FAILURE : signal == 0 ? status >>> 8 : 128 + signal);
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
