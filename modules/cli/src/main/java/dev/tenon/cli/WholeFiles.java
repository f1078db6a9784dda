package dev.tenon.cli;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads the inputs that the command hands on as bytes, within the limits that the kernel has for those that it reads. */
final class WholeFiles {
    private static final int UNKNOWN_LENGTH = 256 << 20;
    private static final int LARGEST_ARRAY = Integer.MAX_VALUE - 16;

    private WholeFiles() {}

    static byte[] read(Path file) throws IOException {
        long heap = Runtime.getRuntime().maxMemory();
        long size = Files.size(file);
        if (size > 0) {
            check(file, size, Math.min(LARGEST_ARRAY, heap / 4), ""); // The kernel makes a copy of its own.
            return Files.readAllBytes(file);
        }
        int limit = (int) Math.min(UNKNOWN_LENGTH, heap / 4);
        try (InputStream stream = Files.newInputStream(file)) {
            byte[] bytes = stream.readNBytes(limit + 1);
            check(file, bytes.length, limit, " for an input of unknown length");
            return bytes;
        }
    }

    private static void check(Path file, long size, long limit, String kind) {
        if (size > limit) {
            throw new CommandException(file + ": has too many bytes" + kind + ": the limit is " + limit);
        }
    }
}
