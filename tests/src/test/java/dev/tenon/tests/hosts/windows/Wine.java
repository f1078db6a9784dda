package dev.tenon.tests.hosts.windows;

import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Workshop;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Runs Windows programs in the prefix that scripts/hosts/windows has set up. */
final class Wine {
    static final String GCC = "x86_64-w64-mingw32-gcc-win32";
    static final String GXX = "x86_64-w64-mingw32-g++-win32";

    private static final Path JDK =
            Path.of(Objects.requireNonNull(System.getenv("TENON_WINDOWS_JDK"), "run ./check hosts"));
    private static final Path LAUNCHER = Workshop.ROOT.resolve("jlink-image/target/tenon-windows/bin/tenon.cmd");

    private Wine() {}

    static String pathOf(Path file) {
        return "Z:" + file.toAbsolutePath().toString().replace('/', '\\');
    }

    static Outcome run(Workshop shop, List<String> command) {
        return run(shop, mingwFolders(shop), command);
    }

    private static Outcome run(Workshop shop, String libraryPath, List<String> command) {
        List<String> line = new ArrayList<>(command);
        line.addFirst("wine");
        return shop.run(Map.of("JAVA_HOME", pathOf(JDK), "LIBRARY_PATH", libraryPath), line);
    }

    /** Runs the launcher, on a machine that has MinGW. */
    static Outcome tenon(Workshop shop, List<String> arguments) {
        return run(shop, launcher(arguments));
    }

    static Outcome tenonWithoutMingw(Workshop shop, List<String> arguments) {
        return run(shop, "", launcher(arguments));
    }

    private static List<String> launcher(List<String> arguments) {
        List<String> command = new ArrayList<>(List.of("cmd", "/c", pathOf(LAUNCHER)));
        command.addAll(arguments);
        return command;
    }

    static Outcome java(Workshop shop, List<String> arguments) {
        List<String> command = new ArrayList<>(arguments);
        command.addFirst(JDK.resolve("bin/java.exe").toString());
        return run(shop, command);
    }

    private static String mingwFolders(Workshop shop) {
        String files = shop.shell("for name in gcc mingwex; do " + GCC + " -print-file-name=lib$name.a; done")
                .output();
        return String.join(
                ";",
                files.lines()
                        .map(file -> pathOf(Path.of(file).normalize().getParent()))
                        .toList());
    }
}
