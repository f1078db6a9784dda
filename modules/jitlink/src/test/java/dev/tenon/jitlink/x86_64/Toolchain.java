package dev.tenon.jitlink.x86_64;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Runs gcc, the binutils and what they build, in one folder. */
record Toolchain(Path folder) {
    List<String> run(String... command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor())
                .as(() -> String.join(" ", command) + "\n" + output.substring(Math.max(0, output.length() - 2000)))
                .isZero();
        return output.lines().toList();
    }

    /** Copies a source file from beside the tests, and returns its name. */
    String source(String name) throws IOException {
        try (InputStream source = Toolchain.class.getResourceAsStream(name)) {
            Files.write(folder.resolve(name), source.readAllBytes());
        }
        return name;
    }
}
