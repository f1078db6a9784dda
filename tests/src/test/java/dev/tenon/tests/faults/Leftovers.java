package dev.tenon.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What a JVM whose sessions have all closed must not have. */
final class Leftovers {
    private Leftovers() {}

    static void assertNone() throws IOException {
        String inputs = Path.of("").toAbsolutePath().toString();
        assertThat(Files.readAllLines(Path.of("/proc/self/maps")))
                .filteredOn(line -> !line.contains("memfd:compiler-")) // It stays with the libLLVM of compileInProcess.
                .noneMatch(line -> line.contains("memfd:") || (line.contains(inputs) && !line.endsWith("limits.so")));
        for (File descriptor : new File("/proc/self/fd").listFiles()) {
            if (Integer.parseInt(descriptor.getName()) > 2 && Files.isSymbolicLink(descriptor.toPath())) {
                assertThat(Files.readSymbolicLink(descriptor.toPath()).toString())
                        .doesNotContain("memfd:", "pipe:", inputs, "/maps", "libgcc.a");
            }
        }
        assertThat(ProcessHandle.current().children()).isEmpty();
    }
}
