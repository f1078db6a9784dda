package dev.tenon.tests.fuzz;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What is fuzzed. Each has a folder of seeds, which tests/fuzz/make-seeds fills. */
enum Target {
    ELF,
    SHARED,
    MACHO,
    COFF,
    ARCHIVE,
    BITCODE,
    SCRIPT,
    DIRECTIVES,
    DEF,
    RESPONSE;

    static Target named(String name) {
        return valueOf(name.toUpperCase(Locale.ROOT));
    }

    List<byte[]> seeds() throws IOException {
        List<byte[]> seeds = new ArrayList<>();
        try (Stream<Path> files = Files.list(Path.of("seeds", toString()))) {
            for (Path file : files.sorted().toList()) {
                seeds.add(Files.readAllBytes(file));
            }
        }
        return seeds;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
