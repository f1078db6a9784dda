package dev.tenon.tests.api;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What the system says about this process. */
final class Mappings {
    private Mappings() {}

    static List<String> all() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/maps"));
    }

    /** Such as {@code r-xp}; or empty, if nothing is mapped there. */
    static String permissionsAt(long address) throws IOException {
        for (String line : all()) {
            String[] fields = line.split("[- ]", 3);
            if (Long.parseUnsignedLong(fields[0], 16) <= address && address < Long.parseUnsignedLong(fields[1], 16)) {
                return fields[2].substring(0, 4);
            }
        }
        return "";
    }

    /** The mappings of files in memory, which is where Tenon puts code. */
    static List<String> ofMemoryFiles() throws IOException {
        return all().stream().filter(line -> line.contains("memfd:")).toList();
    }

    static long memoryFileDescriptors() throws IOException {
        try (Stream<Path> open = Files.list(Path.of("/proc/self/fd"))) {
            return open.filter(Mappings::isMemoryFile).count();
        }
    }

    private static boolean isMemoryFile(Path descriptor) {
        try {
            return Files.readSymbolicLink(descriptor).toString().contains("memfd:");
        } catch (IOException closedMeanwhile) {
            return false;
        }
    }

    static long descriptors() throws IOException {
        try (Stream<Path> open = Files.list(Path.of("/proc/self/fd"))) {
            return open.count();
        }
    }
}
