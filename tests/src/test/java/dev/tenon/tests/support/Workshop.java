package dev.tenon.tests.support;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** A folder in which a test builds its inputs from source, and runs programs. */
public final class Workshop {
    public static final Path ROOT = Path.of(System.getProperty("tenon.root")).normalize();
    public static final Path IMAGE = ROOT.resolve("jlink-image/target/tenon");

    /** Under an emulator, a JVM is started by a script. */
    private static final String JAVA = System.getProperty(
            "tenon.java",
            Path.of(System.getProperty("java.home"), "bin", "java").toString());

    private static final int SECONDS = Integer.getInteger("tenon.seconds", 120);

    private final Path folder;
    private final int seconds;
    private final AtomicInteger runs = new AtomicInteger();

    public Workshop(Path folder) {
        this(folder, SECONDS);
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
        List<String> command = new ArrayList<>();
        command.add(JAVA);
        command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"));
        command.addAll(List.of("-Dtenon.root=" + ROOT, "-cp", System.getProperty("java.class.path")));
        command.addAll(jvmOptions);
        command.add(main.getName());
        command.addAll(List.of(arguments));
        return run(Map.of(), command);
    }

    public Outcome run(Map<String, String> environment, List<String> command) {
        return run(environment, command, seconds);
    }

    public Outcome run(Map<String, String> environment, List<String> command, int seconds) {
        int number = runs.incrementAndGet();
        Path out = path(".out" + number);
        Path err = path(".err" + number);
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectInput(new File("/dev/null"))
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().putAll(environment);
        try {
            Process process = builder.start();
            if (!process.waitFor(seconds, TimeUnit.SECONDS)) {
                process.descendants().forEach(ProcessHandle::destroyForcibly);
                process.destroyForcibly();
                throw new AssertionError(command + " did not end within " + seconds + " seconds");
            }
            return new Outcome(process.exitValue(), read(out), read(err));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new AssertionError(e);
        }
    }

    private static String read(Path file) throws IOException {
        return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
    }
}
