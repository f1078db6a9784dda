package dev.tenon.bench;

import dev.tenon.core.Library;
import dev.tenon.core.Unit;
import java.util.ArrayList;
import java.util.List;

/** Looks names up alone, and while another thread uses the same library, in turns. */
final class LookupCompanyProbe {
    private static final int TURNS = 20;
    private static final long TURN_NANOS = 100_000_000;

    private final Library library;
    private final String[] names = LookupBenchmark.shuffledNames();
    private final String[] othersNames = LookupBenchmark.shuffledNames();
    private volatile boolean turnIsOver;

    private LookupCompanyProbe(Library library) {
        this.library = library;
    }

    public static void main(String[] arguments) throws InterruptedException {
        LookupBenchmark linked = new LookupBenchmark();
        LookupCompanyProbe probe = new LookupCompanyProbe(linked.library);
        linked.link();
        Warming.untilQuiet(() -> {
            probe.findEach(probe.names);
            probe.link();
        });
        List<Long> alone = new ArrayList<>();
        List<Long> besideLookups = new ArrayList<>();
        List<Long> besideLinks = new ArrayList<>();
        for (int turn = 0; turn < TURNS; turn++) {
            probe.sample(alone);
            probe.sampleBeside(() -> probe.findEach(probe.othersNames), besideLookups);
            probe.sampleBeside(probe::link, besideLinks);
        }
        print("alone", alone);
        print("lookups", besideLookups);
        print("links", besideLinks);
        linked.close();
    }

    private static void print(String name, List<Long> passes) {
        Figures.print(
                name, Figures.median(passes.stream().mapToLong(Long::longValue).toArray()));
    }

    private void sampleBeside(Runnable company, List<Long> passes) throws InterruptedException {
        turnIsOver = false;
        Thread other = Thread.ofPlatform().start(() -> {
            while (!turnIsOver) {
                company.run();
            }
        });
        sample(passes);
        turnIsOver = true;
        other.join();
    }

    private void sample(List<Long> passes) {
        for (long end = System.nanoTime() + TURN_NANOS, start; (start = System.nanoTime()) < end; ) {
            findEach(names);
            passes.add(System.nanoTime() - start);
        }
    }

    private void findEach(String[] wanted) {
        for (String name : wanted) {
            var _ = library.findOrThrow(name);
        }
    }

    private void link() {
        try (Unit _ = library.add(Workload.SQLITE.file())) {
            var _ = library.findOrThrow(Workload.SQLITE.entry());
        }
    }
}
