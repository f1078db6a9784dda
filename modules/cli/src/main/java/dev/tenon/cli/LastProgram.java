package dev.tenon.cli;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The executable that a server wrote last, held open for a moment. A program removes its file as it ends, and whoever has
 * that open last waits while its pages are freed, which for a large one takes longer than starting it.
 */
final class LastProgram {
    private final AtomicReference<@Nullable FileChannel> held = new AtomicReference<>();

    void hold(Path file) {
        try {
            close(held.getAndSet(FileChannel.open(file)));
        } catch (IOException _) {
            // The program frees it itself.
        }
    }

    void release() {
        close(held.getAndSet(null));
    }

    private static void close(@Nullable FileChannel file) {
        try (file) {
            // Nothing was written.
        } catch (IOException _) {
            // Nor is anything lost.
        }
    }
}
