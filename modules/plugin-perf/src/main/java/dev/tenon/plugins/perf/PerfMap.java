package dev.tenon.plugins.perf;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.APPEND;

import dev.tenon.core.Problem;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import java.util.function.UnaryOperator;

/** The file in which perf looks for the names of anonymous code. Other sessions, and other JITs, may add to it too. */
record PerfMap(Path file) {
    /** Only its owner may read it, since it tells where the process's code is. */
    static synchronized PerfMap of(long process) throws IOException {
        Path file = Path.of("/tmp/perf-" + process + ".map");
        Instant start = ProcessHandle.of(process)
                .flatMap(alive -> alive.info().startInstant())
                .orElse(Instant.MIN);
        if (Files.exists(file, NOFOLLOW_LINKS)
                && Files.getLastModifiedTime(file, NOFOLLOW_LINKS).toInstant().isBefore(start)) {
            Files.delete(file); // An earlier process had this id.
        }
        try {
            Files.createFile(file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        } catch (FileAlreadyExistsException _) {
            // It is this process's own.
        }
        return new PerfMap(file);
    }

    /** The file is opened each time, so that a program finds no descriptor of it. */
    void append(List<LinkedFunction> functions, UnaryOperator<String> demangle) throws IOException {
        StringBuilder lines = new StringBuilder();
        for (LinkedFunction function : functions) {
            lines.append(Long.toHexString(function.address())).append(' ');
            lines.append(Long.toHexString(function.size())).append(' ');
            // A name must not end its line, and so forge the next.
            lines.append(Problem.printable(demangle.apply(function.name()))).append('\n');
        }
        synchronized (PerfMap.class) { // Long text is written in pieces.
            Files.write(file, lines.toString().getBytes(StandardCharsets.UTF_8), APPEND, NOFOLLOW_LINKS);
        }
    }
}
