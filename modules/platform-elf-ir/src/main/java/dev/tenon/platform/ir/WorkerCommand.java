package dev.tenon.platform.ir;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.host.llvm.LlvmLibrary;
import java.io.File;
import java.lang.module.ResolvedModule;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.security.CodeSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** How a child JVM is started on the classes of this one: from an image, the module path or the class path. */
final class WorkerCommand {
    private static final List<String> OPTION_VARIABLES =
            List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

    private static final List<String> JVM_OPTIONS = List.of(
            // The time goes to LLVM, so the JVM should be small and start quickly.
            "-XX:+UseSerialGC",
            "-Xms8m",
            "-XX:TieredStopAtLevel=1",
            "-XX:-UsePerfData",
            // Standard output carries the results, and a crash is to leave no files.
            "-XX:+DisplayVMOutputToStderr",
            "-Xlog:disable",
            "-XX:+SuppressFatalErrorMessage",
            "-XX:-CreateCoredumpOnCrash");

    private WorkerCommand() {}

    static ProcessBuilder of(File llvm, Duration idleTime) throws CompileFailure {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(JVM_OPTIONS);
        command.addAll(WorkerMain.class.getModule().isNamed() ? asModule() : fromClassPath());
        command.add(llvm.getPath());
        command.add(Long.toString(idleTime.toMillis()));
        ProcessBuilder builder = new ProcessBuilder(command);
        OPTION_VARIABLES.forEach(builder.environment()::remove);
        return builder;
    }

    private static List<String> asModule() throws CompileFailure {
        Module module = WorkerMain.class.getModule();
        Set<ResolvedModule> needed = new LinkedHashSet<>();
        addWithAllItReads(
                module.getLayer().configuration().findModule(module.getName()).orElseThrow(), needed);
        List<String> path = new ArrayList<>();
        for (ResolvedModule each : needed) {
            URI location = each.reference().location().orElse(null);
            if (location != null && !"jrt".equals(location.getScheme())) {
                path.add(fileAt(location));
            }
        }
        List<String> options = new ArrayList<>();
        if (!path.isEmpty()) {
            options.add("--module-path=" + String.join(File.pathSeparator, path));
        }
        options.add("--enable-native-access=dev.tenon.host,dev.tenon.stubs");
        options.add("--module=" + module.getName() + "/" + WorkerMain.class.getName());
        return options;
    }

    private static void addWithAllItReads(ResolvedModule module, Set<ResolvedModule> modules) {
        if (modules.add(module)) {
            module.reads().forEach(read -> addWithAllItReads(read, modules));
        }
    }

    /** Asks a class of each jar where it came from, since java.class.path knows nothing of other class loaders. */
    private static List<String> fromClassPath() throws CompileFailure {
        Set<String> path = new LinkedHashSet<>();
        try {
            Class<?> stubs =
                    Class.forName("dev.tenon.stubs.llvm.LlvmSymbols", false, LlvmLibrary.class.getClassLoader());
            for (Class<?> type : List.of(WorkerMain.class, LlvmLibrary.class, LinkException.class, stubs)) {
                CodeSource source = type.getProtectionDomain().getCodeSource();
                if (source == null || source.getLocation() == null) {
                    throw unreachable(type.getName());
                }
                path.add(fileAt(source.getLocation().toURI()));
            }
        } catch (ClassNotFoundException | URISyntaxException e) {
            throw unreachable(e.toString());
        }
        return List.of(
                "--class-path=" + String.join(File.pathSeparator, path),
                "--enable-native-access=ALL-UNNAMED",
                WorkerMain.class.getName());
    }

    private static String fileAt(URI location) throws CompileFailure {
        if (!"file".equals(location.getScheme())) {
            throw unreachable(location.toString());
        }
        return Path.of(location).toString();
    }

    private static CompileFailure unreachable(String what) {
        return new CompileFailure(
                Problem.Kind.HOST_FAILURE,
                "cannot start a process to compile in, since Tenon's classes are not in plain files: " + what
                        + "\nunpack Tenon's jars, or compile in process");
    }
}
