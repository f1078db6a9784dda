package dev.tenon.bench;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Makes a library, adds files, links them, and unloads them. Only the session persists, and it reads the files anew. */
@State(Scope.Benchmark)
public class LinkBenchmark {
    @Param
    public Workload workload = Workload.TINY;

    private final Session session = Session.open();

    @Setup
    public void checkAndWarmUp() throws Throwable {
        check();
        Warming.untilQuiet(this::link);
    }

    private Path copy() {
        return Path.of("anew-" + workload.file());
    }

    void check() throws Throwable {
        Files.copy(workload.file(), copy(), StandardCopyOption.REPLACE_EXISTING);
        try (Library library = session.newLibrary("check")) {
            workload.linkInto(library);
            workload.exercise(library);
        }
    }

    @TearDown
    public void close() {
        session.close();
    }

    @Benchmark
    public void link() {
        // A session keeps what it has read of an archive, unless that has just changed.
        Path copy = copy();
        if (!copy.toFile().setLastModified(System.currentTimeMillis())) {
            throw new IllegalStateException("cannot touch " + copy);
        }
        try (Library library = session.newLibrary("bench")) {
            workload.linkInto(library, copy);
        }
    }
}
