package dev.tenon.plugins.jfr;

import dev.tenon.core.LinkException;
import dev.tenon.core.spi.LinkListener;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import jdk.jfr.Recording;

/**
 * A recording for a program that owns the process, and ends it without a word to the JVM. What has been recorded is
 * added to the file whenever code has started, and nothing else is left on disk in between.
 */
final class ProgramRecording implements LinkListener, AutoCloseable {
    private final Recording recording;
    private final Path file;

    ProgramRecording(Recording recording, Path file) throws IOException {
        this.recording = recording;
        this.file = file;
        Files.write(file, new byte[0]);
        recording.setToDisk(false);
    }

    @Override
    public void initialized(Event event) throws IOException {
        save();
    }

    @Override
    public void failed(Event event, LinkException failure) throws IOException {
        save();
    }

    @Override
    public void close() throws IOException {
        save();
    }

    /** A dump from memory has only the events since the last. Such chunks, end to end, are a recording. */
    private synchronized void save() throws IOException {
        Path chunk = Files.createTempFile("tenon", ".jfr");
        try {
            recording.dump(chunk);
            Files.write(file, Files.readAllBytes(chunk), StandardOpenOption.APPEND);
        } finally {
            Files.delete(chunk);
            removeRepositoryIfEmpty();
        }
    }

    /** The recorder makes this folder whenever it needs it, and leaves it to a shutdown hook. */
    private static void removeRepositoryIfEmpty() {
        String repository = System.getProperty("jdk.jfr.repository");
        if (repository != null) {
            var _ = new File(repository).delete();
        }
    }
}
