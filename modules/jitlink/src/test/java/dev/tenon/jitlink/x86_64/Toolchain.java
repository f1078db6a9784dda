package dev.tenon.jitlink.x86_64;

import dev.tenon.tests.support.Processes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Runs gcc, the binutils and what they build, in one folder. */
record Toolchain(Path folder) {
    List<String> run(String... command) {
        return Processes.outputOf(folder, List.of(command)).lines().toList();
    }

    /** Copies a source file from beside the tests, and returns its name. */
    String source(String name) throws IOException {
        try (InputStream source = Toolchain.class.getResourceAsStream(name)) {
            Files.write(folder.resolve(name), source.readAllBytes());
        }
        return name;
    }
}
