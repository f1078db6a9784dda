package dev.tenon.plugins.jfr;

import dev.tenon.core.LinkException;
import dev.tenon.core.spi.LinkListener;
import java.io.IOException;
import java.nio.file.Path;
import jdk.jfr.Recording;

/**
 * A recording of Tenon's events in a file. A program that owns the process ends it without a word to the JVM, so the
 * file is written whenever code has started, and not only at the end.
 */
final class FileRecording implements LinkListener, AutoCloseable {
    private final Recording recording = new Recording();
    private final Path file;

    FileRecording(Path file) throws IOException {
        this.file = file;
        try {
            recording.setName("Tenon");
            recording.setToDisk(false); // Its files would outlive such a program.
            recording.start();
            save();
        } catch (IOException | RuntimeException e) {
            recording.close();
            throw e;
        }
    }

    @Override
    public void initialized(Event event) throws IOException {
        save();
    }

    @Override
    public void failed(Event event, LinkException failure) throws IOException {
        save();
    }

    private synchronized void save() throws IOException {
        recording.dump(file);
    }

    @Override
    public void close() throws IOException {
        try (recording) {
            save();
        }
    }
}
