package dev.tenon.tests.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A folder in which a test builds its inputs from source, and runs programs. */
public final class Workshop {
    public static final Path ROOT = Path.of(System.getProperty("tenon.root")).normalize();
    public static final Path IMAGE = ROOT.resolve("jlink-image/target/tenon");

    /** Under an emulator, a JVM is started by a script. */
    private static final String JAVA = System.getProperty(
            "tenon.java",
            Path.of(System.getProperty("java.home"), "bin", "java").toString());

    /** What goes before the name of a program that a test has built. */
    public static final String EMULATOR = System.getProperty("tenon.emulator", "");

    private final Path folder;
    private final int seconds;

    public Workshop(Path folder) {
        this(folder, Processes.SECONDS);
    }

    /** For programs that a busy machine may take longer over than is usual. */
    public Workshop(Path folder, int seconds) {
        this.folder = folder;
        this.seconds = seconds;
    }

    public Path path(String name) {
        return folder.resolve(name);
    }

    public Path write(String name, String text) {
        try {
            Files.createDirectories(path(name).getParent());
            return Files.writeString(path(name), text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Compiles C with gcc -O2 to NAME.o. */
    public Path c(String name, String source, String... flags) {
        return compile("gcc", name + ".c", source, flags);
    }

    /** Compiles C++ with g++ -O2 to NAME.o. */
    public Path cxx(String name, String source, String... flags) {
        return compile("g++", name + ".cpp", source, flags);
    }

    /** Compiles a source file, whose ending tells its language, to an object of the same name. */
    public Path compile(String compiler, String file, String source, String... flags) {
        write(file, source);
        String object = file.substring(0, file.lastIndexOf('.')) + ".o";
        List<String> command = new ArrayList<>(List.of(compiler, "-O2", "-c", file, "-o", object));
        command.addAll(List.of(flags));
        run(Map.of(), command).output();
        return path(object);
    }

    public Path archive(String name, Path... members) {
        List<String> command = new ArrayList<>(List.of("ar", "rcs", name));
        for (Path member : members) {
            command.add(member.toString());
        }
        run(Map.of(), command).output();
        return path(name);
    }

    /** Runs shell commands, which stop at the first that fails. */
    public Outcome shell(String script) {
        return run(Map.of(), List.of("sh", "-ec", script));
    }

    /** Runs the image's command. The line is split and expanded by a shell. */
    public Outcome tenon(String line) {
        return run(
                Map.of("TENON", IMAGE.resolve("bin/tenon").toString()), List.of("sh", "-c", "exec \"$TENON\" " + line));
    }

    /** Runs a class's main method in a JVM of its own, for what may kill one. */
    public Outcome java(List<String> jvmOptions, Class<?> main, String... arguments) {
        return java(Map.of(), jvmOptions, main, arguments);
    }

    public Outcome java(Map<String, String> environment, List<String> jvmOptions, Class<?> main, String... arguments) {
        List<String> command = new ArrayList<>();
        command.add(JAVA);
        command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"));
        command.addAll(List.of("-Dtenon.root=" + ROOT, "-cp", System.getProperty("java.class.path")));
        command.addAll(jvmOptions);
        command.add(main.getName());
        command.addAll(List.of(arguments));
        return run(environment, command);
    }

    public Outcome run(Map<String, String> environment, List<String> command) {
        return run(environment, command, seconds);
    }

    public Outcome run(Map<String, String> environment, List<String> command, int seconds) {
        return Processes.run(folder, environment, command, seconds);
    }
}
