package dev.tenon.core.link;

import java.io.IOException;
import java.io.InputStream;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Keeps the inputs that are copied to the Java heap from filling it, which would fail the JVM's other work too. */
public final class HeapCopies {
    /** For what may never end. */
    private static final int UNKNOWN_LENGTH = 256 << 20;

    private HeapCopies() {}

    public static byte[] read(Origin origin, Path file) throws IOException {
        long size = Files.size(file);
        if (size > 0) {
            checkFits(origin, size);
            return Files.readAllBytes(file);
        }
        try (InputStream pipeOrDevice = Files.newInputStream(file)) {
            return readAll(origin, pipeOrDevice, null);
        }
    }

    private static void checkFits(Origin origin, long size) {
        Input.checkSize(origin, size);
        long limit = Runtime.getRuntime().maxMemory() / 2;
        if (size > limit) {
            throw Limits.exceeded(origin, "has " + size + " bytes, which is more than half of the Java heap", limit);
        }
    }

    /** Reads a stream to its end. Its source, if it has one, is asked for the length only if that turns out to be great. */
    public static byte[] readAll(Origin origin, InputStream stream, @Nullable URLConnection source) throws IOException {
        // The pieces and their sum are on the heap together.
        int limit = (int) Math.min(UNKNOWN_LENGTH, Runtime.getRuntime().maxMemory() / 4);
        byte[] start = stream.readNBytes(limit);
        int next = start.length < limit ? -1 : stream.read();
        if (next < 0) {
            return start;
        }
        long length = source == null ? -1 : source.getContentLengthLong();
        if (length <= limit) {
            throw Limits.exceeded(origin, "has too many bytes for an input of unknown length", limit);
        }
        checkFits(origin, length);
        byte[] all = Arrays.copyOf(start, (int) length);
        all[limit] = (byte) next;
        if (stream.readNBytes(all, limit + 1, all.length - limit - 1) < all.length - limit - 1 || stream.read() >= 0) {
            throw new IOException("its length is not the " + length + " bytes that it was said to have");
        }
        return all;
    }
}
