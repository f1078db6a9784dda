package dev.tenon.bench;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * Links one program in each format. They take turns, since a shared machine changes its speed within seconds.
 * Each has a copy of Tenon, which the JIT compiles for that format alone.
 */
final class FormatsProbe {
    private static final List<Workload> FORMATS =
            List.of(Workload.LARGE_ELF, Workload.LARGE_MACH_O, Workload.LARGE_COFF);
    private static final int TURNS = 25;
    private static final int LINKS_PER_TURN = 5;

    private FormatsProbe() {}

    /** Returns the time of one link. */
    public static final class TimedLink implements LongSupplier {
        private final LinkBenchmark benchmark = new LinkBenchmark();

        public TimedLink(String name) throws Throwable {
            benchmark.workload = Workload.valueOf(name);
            benchmark.check();
        }

        @Override
        public long getAsLong() {
            long start = System.nanoTime();
            benchmark.link();
            return System.nanoTime() - start;
        }
    }

    public static void main(String[] arguments) throws Throwable {
        List<LongSupplier> links = new ArrayList<>();
        for (Workload format : FORMATS) {
            links.add(inCopyOfTenon(format));
            warmUp(List.of(links.getLast()));
        }
        warmUp(links);
        long[][] nanos = new long[FORMATS.size()][TURNS * LINKS_PER_TURN];
        for (int turn = 0; turn < TURNS; turn++) {
            for (int format = 0; format < FORMATS.size(); format++) {
                for (int i = 0; i < LINKS_PER_TURN; i++) {
                    nanos[format][turn * LINKS_PER_TURN + i] = links.get(format).getAsLong();
                }
            }
        }
        for (int format = 0; format < FORMATS.size(); format++) {
            Figures.print(FORMATS.get(format).name(), Figures.median(nanos[format]));
        }
    }

    private static void warmUp(List<LongSupplier> links) {
        Warming.untilQuiet(() -> {
            for (LongSupplier link : links) {
                var _ = link.getAsLong();
            }
        });
    }

    private static LongSupplier inCopyOfTenon(Workload format) throws Exception {
        List<URL> classPath = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(":", -1)) {
            classPath.add(Path.of(entry).toUri().toURL());
        }
        return new URLClassLoader(classPath.toArray(new URL[0]), ClassLoader.getPlatformClassLoader())
                .loadClass(TimedLink.class.getName())
                .asSubclass(LongSupplier.class)
                .getConstructor(String.class)
                .newInstance(format.name());
    }
}
