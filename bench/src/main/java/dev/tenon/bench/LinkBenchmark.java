package dev.tenon.bench;

import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.Session;
import java.lang.foreign.Arena;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** Makes a library, adds a file, links it by finding one name, and unloads it. Only the session persists. */
@State(Scope.Benchmark)
@Warmup(iterations = 10, time = 1)
public class LinkBenchmark {
    @Param
    public Workload workload = Workload.TINY;

    private final Session session = Session.open();

    @Setup
    public void checkThatTheCodeWorks() throws Throwable {
        try (Library library = session.newLibrary("check")) {
            link(library);
            workload.exercise(library);
        }
    }

    @TearDown
    public void close() {
        session.close();
    }

    @Benchmark
    public long plain() {
        try (Library library = session.newLibrary("bench")) {
            return link(library);
        }
    }

    @Benchmark
    public long confined() {
        try (Arena arena = Arena.ofConfined()) {
            return link(session.newLibrary("bench", LibraryOption.tiedTo(arena)));
        }
    }

    private long link(Library library) {
        library.add(workload.file());
        return library.findOrThrow(workload.entry()).address();
    }
}
