package dev.tenon.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** What a process of its own has measured, and printed as lines of a name and a number. Times are in nanoseconds. */
final class Figures {
    private final Map<String, Double> values = new HashMap<>();

    private Figures(String output) {
        for (String line : output.lines().toList()) {
            int space = line.indexOf(' ');
            values.put(line.substring(0, space), Double.valueOf(line.substring(space + 1)));
        }
    }

    /** Runs a probe in a new JVM, whose memory and mappings no other benchmark has touched. */
    static Figures ofProbe(Class<?> probe, String... jvmOptions) throws IOException, InterruptedException {
        return ofCommand(commandOf(probe, jvmOptions));
    }

    static List<String> commandOf(Class<?> probe, String... jvmOptions) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "-Xlog:disable", "-Xlog:all=warning:stderr"));
        command.add(Warming.option());
        command.addAll(List.of(jvmOptions));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), probe.getName()));
        return command;
    }

    static Figures ofCommand(List<String> command) throws IOException, InterruptedException {
        return new Figures(outputOf(command.toArray(String[]::new)));
    }

    /** Runs a whole program several times after a first run that is not timed, and returns the median of its time. */
    static double medianTime(int runs, String... command) throws IOException, InterruptedException {
        outputOf(command);
        long[] nanos = new long[runs];
        for (int i = 0; i < runs; i++) {
            long start = System.nanoTime();
            outputOf(command);
            nanos[i] = System.nanoTime() - start;
        }
        return (double) median(nanos);
    }

    static String outputOf(String... command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            throw new IOException(command[0] + " ended with status " + process.exitValue() + "\n" + output);
        }
        return output.strip();
    }

    static void print(String name, long value) {
        System.out.println(name + " " + value);
    }

    static long median(long[] samples) {
        return Arrays.stream(samples).sorted().toArray()[samples.length / 2];
    }

    double get(String name) {
        return Objects.requireNonNull(values.get(name), name);
    }
}
