package dev.tenon.bench;

import com.sun.management.ThreadMXBean;
import dev.tenon.core.Library;
import dev.tenon.core.MemoryUse;
import dev.tenon.core.Session;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Links inputs of two sizes in turn. Memory is all that a link allocates on the heap, and what it occupies. */
final class ScalingProbe {
    static final List<String> KINDS = List.of("objects", "symbols", "relocations");

    private static final List<String> SIZES = List.of("small", "large");
    private static final int SAMPLES = 31;

    private record Cost(long nanos, long bytes) {}

    private ScalingProbe() {}

    public static void main(String[] arguments) {
        try (Session session = Session.open()) {
            Warming.untilQuiet(() -> KINDS.forEach(kind -> SIZES.forEach(size -> link(session, kind + "-" + size))));
            for (String kind : KINDS) {
                Map<String, List<Cost>> costs = new LinkedHashMap<>();
                for (int i = 0; i < SAMPLES; i++) {
                    for (String size : SIZES) {
                        costs.computeIfAbsent(kind + "-" + size, _ -> new ArrayList<>())
                                .add(link(session, kind + "-" + size));
                    }
                }
                costs.forEach((name, all) -> {
                    Figures.print(
                            name + ".time",
                            Figures.median(all.stream().mapToLong(Cost::nanos).toArray()));
                    Figures.print(
                            name + ".memory",
                            Figures.median(all.stream().mapToLong(Cost::bytes).toArray()));
                });
            }
        }
    }

    private static Cost link(Session session, String name) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long allocated = threads.getTotalThreadAllocatedBytes();
        long start = System.nanoTime();
        MemoryUse linked;
        try (Library library = session.newLibrary(name)) {
            library.add(Path.of("scaling", name + ".a"));
            Calls.expect(7, Calls.intToInt(library.findOrThrow("entry"), 7));
            linked = library.memory();
        }
        long nanos = System.nanoTime() - start;
        allocated = threads.getTotalThreadAllocatedBytes() - allocated;
        return new Cost(nanos, allocated + linked.code() + linked.constants() + linked.data());
    }
}
