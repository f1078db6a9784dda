package dev.tenon.host.linux;

import dev.tenon.host.NativeMemory;
import dev.tenon.stubs.libc.LibC;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** glibc sizes every thread's static TLS when the process starts, so more can be had only by starting again. */
final class StaticTlsBudget {
    private static final String VARIABLE = "GLIBC_TUNABLES";
    private static final String TUNABLE = "glibc.rtld.optional_static_tls=";

    static final String ADVICE = "start the JVM with " + VARIABLE + "=" + TUNABLE + "BYTES for more static TLS";

    private StaticTlsBudget() {}

    static void restartWith(long bytes, Map<String, String> environment) {
        StringJoiner tunables = new StringJoiner(":", VARIABLE + "=", "");
        for (String setting : environment.getOrDefault(VARIABLE, "").split(":", -1)) {
            if (!setting.startsWith(TUNABLE) && !setting.isEmpty()) {
                tunables.add(setting);
            } else if (setting.equals(TUNABLE + bytes)) {
                return;
            }
        }
        try (Arena arena = Arena.ofConfined()) {
            List<byte[]> variables = new ArrayList<>();
            for (byte[] variable : entriesOf("/proc/self/environ")) {
                // glibc before 2.39 cuts this variable into pieces where it lies.
                String text = new String(variable, StandardCharsets.ISO_8859_1);
                if (!text.startsWith(VARIABLE + "=") && !text.startsWith("glibc.")) {
                    variables.add(variable);
                }
            }
            variables.add(tunables.add(TUNABLE + bytes).toString().getBytes(StandardCharsets.UTF_8));
            LibC.execve(
                    arena.allocateFrom(Path.of("/proc/self/exe").toRealPath().toString())
                            .address(),
                    NativeMemory.stringArray(arena, entriesOf("/proc/self/cmdline")),
                    NativeMemory.stringArray(arena, variables));
        } catch (IOException _) {
            // The caller goes on to report the shortage.
        }
    }

    private static List<byte[]> entriesOf(String file) throws IOException {
        byte[] bytes = Files.readAllBytes(Path.of(file));
        List<byte[]> entries = new ArrayList<>();
        for (int start = 0, at = 0; at < bytes.length; at++) {
            if (bytes[at] == 0) {
                entries.add(Arrays.copyOfRange(bytes, start, at));
                start = at + 1;
            }
        }
        return entries;
    }
}
