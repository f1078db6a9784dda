package dev.tenon.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Describes the machine and the versions that the figures belong to. */
final class Machine {
    private Machine() {}

    static String describe() throws IOException, InterruptedException {
        return """
                - Machine: %s, %d cores, Linux %s; load average before the run %s
                - Java: %s %s
                - Peers: LLVM %s, %s
                - Inputs: gcc %s, SQLite %s, OpenSSL %s
                """.formatted(
                        field("/proc/cpuinfo", "model name"),
                        Runtime.getRuntime().availableProcessors(),
                        System.getProperty("os.version"),
                        Files.readString(Path.of("/proc/loadavg")).replaceFirst("(?s) .*", ""),
                        System.getProperty("java.vendor"),
                        Runtime.version(),
                        Figures.outputOf("llvm-config-22", "--version"),
                        Figures.outputOf("getconf", "GNU_LIBC_VERSION"),
                        Figures.outputOf("cc", "-dumpfullversion"),
                        macro("sqlite3.h", "SQLITE_VERSION"),
                        macro("openssl/opensslv.h", "OPENSSL_VERSION_STR"));
    }

    /** Reads the first line of the form "name: value" in a file of /proc. */
    static String field(String file, String name) throws IOException {
        return Files.readAllLines(Path.of(file)).stream()
                .filter(line -> line.startsWith(name))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst()
                .orElse("unknown");
    }

    private static String macro(String header, String name) throws IOException, InterruptedException {
        String prefix = "#define " + name + " ";
        return Figures.outputOf("cc", "-E", "-dM", "-include", header, "-xc", "/dev/null")
                .lines()
                .filter(line -> line.startsWith(prefix))
                .map(line -> line.substring(prefix.length()).replace("\"", ""))
                .findFirst()
                .orElse("unknown");
    }
}
