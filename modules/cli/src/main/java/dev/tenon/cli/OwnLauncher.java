package dev.tenon.cli;

import dev.tenon.core.link.Launcher;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The launcher that has started this JVM. */
final class OwnLauncher implements Client {
    private final long processId;
    private final String replies;
    private final String place;

    /** The description is its number, the descriptor for the reply, and its place for the executable. */
    private OwnLauncher(String description) {
        int first = description.indexOf(',');
        int second = description.indexOf(',', first + 1);
        processId = Long.parseLong(description, 0, first, 10);
        replies = "/proc/self/fd/".concat(description.substring(first + 1, second));
        place = description.substring(second + 1);
    }

    /** Null on Windows, and if the JVM was started by hand. */
    static @Nullable OwnLauncher find() {
        String description = System.getProperty("tenon.launcher");
        return description == null ? null : new OwnLauncher(description);
    }

    @Override
    public Path fileFor(String name) {
        return Client.fileIn(place, name);
    }

    @Override
    public void execute(Path file, List<String> variables) {
        List<String> strings = new ArrayList<>(variables);
        strings.addFirst(file.toString());
        try (OutputStream out = new FileOutputStream(replies)) {
            Message.of(Message.EXECUTE, strings).writeTo(out);
        } catch (IOException e) {
            throw new CommandException("cannot reach the command's process", e);
        }
    }

    /** For a program that needs this much static TLS. */
    Launcher asExecutor(String name, long threadLocalBytes, boolean keepsJvm) {
        return new Launcher() {
            @Override
            public long processId() {
                return processId;
            }

            @Override
            public Path file() {
                return fileFor(name);
            }

            @Override
            public long threadLocalBytes() {
                return threadLocalBytes;
            }

            @Override
            public boolean keepsJvm() {
                return keepsJvm;
            }

            @Override
            public void start(List<String> variables) {
                execute(file(), variables);
            }
        };
    }
}
