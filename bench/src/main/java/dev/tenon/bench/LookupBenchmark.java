package dev.tenon.bench;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.Random;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/** Looks up names that are linked already. One operation is a pass over all of them, as in the peers' harnesses. */
@State(Scope.Benchmark)
@Warmup(iterations = 2, time = 1)
public class LookupBenchmark {
    static final int NAMES = 10_000;

    private final Session session = Session.open();
    final Library library = session.newLibrary("many");
    private final String[] equalNames = shuffledNames();

    /** The library first sees strings of its own, so that no timed comparison succeeds by identity. */
    @Setup
    public void link() {
        library.add(Path.of("many.o"));
        for (int i = 0; i < NAMES; i++) {
            Calls.expect(i, Calls.intToInt(library.findOrThrow(name(i)), 0));
        }
        System.gc(); // As in any JVM that has run for a while, the garbage of linking is gone from between the names.
    }

    @TearDown
    public void close() {
        session.close();
    }

    @Benchmark
    public void findEach(Blackhole sink) {
        for (String name : equalNames) {
            sink.consume(library.find(name));
        }
    }

    static String[] shuffledNames() {
        String[] names = new String[NAMES];
        Arrays.setAll(names, LookupBenchmark::name);
        Collections.shuffle(Arrays.asList(names), new Random(1));
        return names;
    }

    private static String name(int index) {
        return "query_kernel_" + index;
    }
}
