package dev.tenon.bench;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Makes a library, adds files, links them, and unloads them. Only the session persists. */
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

    void check() throws Throwable {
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
        try (Library library = session.newLibrary("bench")) {
            workload.linkInto(library);
        }
    }
}
