package dev.tenon.bench;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** Whole processes: {@code tenon run} with its server and without, beside {@code cc} with mold and then the program. */
final class ProgramRows {
    private static final String CHANGE = "cp compiler.o changed.o";

    private final Table table;
    private final String mold;
    private final Path sockets = Path.of("sockets").toAbsolutePath();

    ProgramRows(Table table) throws IOException, InterruptedException {
        this.table = table;
        mold = outputOf("../../mold-fetch").strip() + "/libexec/mold";
        Files.createDirectories(sockets);
    }

    void measure() throws IOException, InterruptedException {
        double[] digest = Turns.take(
                Peer.process(Suite.TENON, "run", "digest.o", "libcrypto.a"),
                Peer.process("llvm-jitlink-22", "digest.o", "atexit.o", "libcrypto.a"));
        table.race("tenon run, a program over libcrypto.a", digest[0], "llvm-jitlink", digest[1]);

        String server = "XDG_RUNTIME_DIR='" + sockets + "' " + Suite.TENON + " server ";
        String running = outputOf(server + "start");
        try {
            race("hello.o", "", "hello.o");
            race("a program over libcrypto.a", "", "digest.o libcrypto.a");
            race("a program over LLVM's archives", "", "compiler.o @llvm.line");
            race("the same after its object has changed", CHANGE + " && ", "changed.o @llvm.line");
            double natively = peakOf("cc -B" + mold + " -Wl,--no-fork compiler.o @llvm.line -o linked");
            table.sizes(
                    "Peak memory over LLVM's archives",
                    peakOf(Suite.TENON + " run compiler.o @llvm.line"),
                    "mold",
                    natively);
            String status = Files.readString(
                    Path.of("/proc", running.strip().replaceAll(".*process (\\d+).*", "$1"), "status"));
            table.figure(
                    "The same of the server, over all these links",
                    Table.megabytes(1024 * Double.parseDouble(status.replaceAll("(?s).*VmHWM:\\s*(\\d+).*", "$1"))));
        } finally {
            var _ = outputOf(server + "stop");
        }
    }

    /** Every side goes through a shell. */
    private void race(String program, String before, String line) throws IOException, InterruptedException {
        String run = "exec " + Suite.TENON + " run " + line;
        double[] nanos = Turns.take(
                Peer.process("sh", "-c", "export XDG_RUNTIME_DIR='" + sockets + "'; " + before + run),
                Peer.process("sh", "-c", before + "cc -B" + mold + " " + line + " -o linked && exec ./linked"),
                Peer.process("sh", "-c", before + run));
        table.race("tenon run with the server, " + program, nanos[0], "mold and exec", nanos[1]);
        table.race("The same without the server", nanos[2], "mold and exec", nanos[1]);
    }

    /** In bytes, of the largest process. */
    private static double peakOf(String command) throws IOException, InterruptedException {
        return 1024
                * Double.parseDouble(outputOf("/usr/bin/time -f %M " + command + " 2>&1 >/dev/null")
                        .strip());
    }

    private static String outputOf(String script) throws IOException, InterruptedException {
        Process shell = new ProcessBuilder("sh", "-c", script)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String output = new String(shell.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (shell.waitFor() != 0) {
            throw new IOException(script + " ended with status " + shell.exitValue());
        }
        return output;
    }
}
