package dev.tenon.host.executor;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Launcher;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.SessionContext;
import dev.tenon.host.NativeMemory;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

/** Starts the process of a program's executor, and ends the JVM with it. */
final class ProgramLaunch {
    private static final String TUNABLE = "glibc.rtld.optional_static_tls=";

    /** For the libraries that the program loads, and the versions that replace its objects. */
    private static final long SPARE_STATIC_TLS = 4096;

    private static final int PR_SET_DUMPABLE = 4;
    private static final int FAILURE = 125;

    private ProgramLaunch() {}

    /** Starts the executor, and does not wait for it. */
    static SystemProcess start(byte[] executor, SessionContext.Program program, String loader, Control control) {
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
}
