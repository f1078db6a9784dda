package dev.tenon.tests.faults;

import static dev.tenon.tests.support.Calls.callInt;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.ReplaceableUnit;
import dev.tenon.core.Session;
import dev.tenon.core.Unit;
import dev.tenon.tests.support.Workshop;
import java.io.File;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs out of memory at one allocation after another of a session's life, once or for the rest of that step. The step must
 * then succeed when it is repeated. {@code -Dtenon.stride=1} tries every allocation.
 */
class EveryAllocationTest {
    private static final int STRIDE = Integer.getInteger("tenon.stride", 13);

    private static final String PRELUDE = """
            extern "C" { extern int counts[2]; int member(int), lazy(int), live(int), borrowed(int); }
            struct Counted { int n = 0; Counted() { counts[0]++; } ~Counted() { counts[1]++; } };
            __attribute__((noinline)) inline Counted &shared() { static Counted one; return one; }
            static Counted own;
            """;

    @Test
    void theStepCanBeRepeatedAndEverythingThatStartedStops(@TempDir Path folder) throws IOException {
        Workshop shop = new Workshop(folder, 900);
        shop.archive(
                "lib.a",
                compile(shop, "member", "int inner(int); int member(int x) { return inner(x) + 1; }"),
                compile(shop, "inner", "int inner(int x) { return x + 1; }"));
        compile(shop, "lazy", "int lazy(int x) { return member(x) + 10; }");
        compile(shop, "live1", "int live(int x) { return x + 100; }");
        compile(shop, "live2", "int live(int x) { return x + 200; }");
        compile(shop, "first", "extern \"C\" int first(int x) { return borrowed(lazy(x)) + shared().n; }");
        compile(shop, "second", "extern \"C\" int second(int x) { return member(x) + shared().n; }");
        Path classes = shop.path("instrumented");
        for (String module : List.of("core", "host", "jitlink", "platform-elf-ir")) {
            String jar = "tenon-" + module + "-" + System.getProperty("tenon.version") + ".jar";
            FailingHeap.instrument(Workshop.IMAGE.resolveSibling("jars").resolve(jar), classes);
        }

        String classPath = classes + File.pathSeparator + System.getProperty("java.class.path");
        String report = shop.java(List.of("-ea", "-Dtenon.stride=" + STRIDE, "-cp", classPath), Life.class)
                .output();

        assertThat(report).matches("survived \\d{3,} failures\n");
    }

    private static Path compile(Workshop shop, String name, String source) {
        return shop.cxx(name, PRELUDE + source, "-fPIC");
    }

    static final class Life {
        private final MemorySegment counts = Arena.ofAuto().allocate(JAVA_INT, 2);
        private final int starved;
        private final long allowed;
        private final long failures;
        private int step;
        private StackTraceElement[] failedAt;

        Life(int starved, long allowed, long failures) {
            this.starved = starved;
            this.allowed = allowed;
            this.failures = failures;
        }

        public static void main(String[] arguments) {
            Life whole = new Life(-1, 0, 0);
            whole.live();
            int survived = 0;
            for (int step = 0; step < whole.step; step++) {
                for (long failures : new long[] {1, Long.MAX_VALUE}) {
                    for (long allowed = (step + failures % 7) % STRIDE;
                            new Life(step, allowed, failures).survives();
                            allowed += STRIDE) {
                        survived++;
                    }
                }
            }
            System.out.println("survived " + survived + " failures");
        }

        /** False if the step did not allocate as much. */
        private boolean survives() {
            try {
                live();
            } catch (RuntimeException | Error e) {
                e.printStackTrace();
                List<StackTraceElement> place = failedAt == null ? List.of() : Arrays.asList(failedAt);
                System.out.println("step " + starved + ", " + failures + " failures from "
                        + place.stream().skip(1).limit(5).toList() + ": " + e);
            }
            return failedAt != null;
        }

        private void live() {
            Session session = Session.open();
            Library runtime = take(() -> session.newLibrary("runtime"));
            runtime.linkAgainst(name -> name.equals("counts") ? Optional.of(counts) : Optional.empty());
            take(() -> runtime.add(Path.of("lib.a")));
            take(() -> runtime.add("lazy.o", read("lazy.o"), InputOption.LAZY));
            ReplaceableUnit live = take(() -> runtime.addReplaceable("live.o", read("live1.o")));
            MemorySegment borrowed = take(() -> runtime.findOrThrow("live"));

            Library query = session.newLibrary("query");
            run(() -> query.linkAgainst(runtime));
            take(() -> query.define("counts", counts));
            query.define("borrowed", borrowed);
            Unit first = take(() -> query.add("first.o", read("first.o")));
            query.add("second.o", read("second.o"));
            MemorySegment function = take(() -> query.findOrThrow("first"));
            run(runtime::initialize);
            assertThat(callInt(function, 0)).isEqualTo(112);
            run(() -> live.replace("live.o", read("live2.o"), ReplaceableUnit.StaticData.FRESH));
            assertThat(callInt(function, 0)).isEqualTo(212);
            take(live::discardOldVersions);

            run(first::close);
            assertThat(query.find("first")).isEmpty();
            take(() -> query.add("first.o", read("first.o")));
            assertThat(callInt(take(() -> query.findOrThrow("first")), 1)).isEqualTo(213);
            assertThat(callInt(query.findOrThrow("second"), 1)).isEqualTo(3);
            run(query::close);
            run(session::close);
            assertThat(counts.getAtIndex(JAVA_INT, 1)).isPositive().isEqualTo(counts.getAtIndex(JAVA_INT, 0));
        }

        private void run(Runnable action) {
            take(() -> {
                action.run();
                return true;
            });
        }

        private <T> T take(Supplier<T> action) {
            if (step++ != starved) {
                return action.get();
            }
            FailingHeap.arm(allowed, failures);
            try {
                return action.get();
            } catch (OutOfMemoryError | LinkException e) {
                FailingHeap.disarm();
                return action.get();
            } finally {
                failedAt = FailingHeap.disarm();
            }
        }

        private static byte[] read(String file) {
            try {
                return Files.readAllBytes(Path.of(file));
            } catch (IOException e) {
                throw new AssertionError(e);
            }
        }
    }
}
