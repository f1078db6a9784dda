package dev.tenon.tests.api;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.NativeCrashException;
import dev.tenon.core.ReplaceableUnit;
import dev.tenon.core.Session;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Executors that die by the thousand leave nothing in the JVM. */
class IsolatedChurnTest extends SessionFixture {
    private static final int ROUNDS = Integer.getInteger("tenon.crashes", 40);
    private static final int WARM_UP = 30;

    private record Held(
            long descriptors, List<String> sharedMappings, long mappings, long threads, long children, long heap) {
        static Held now() throws IOException {
            System.gc();
            List<String> maps = Files.readAllLines(Path.of("/proc/self/maps"));
            try (Stream<Path> open = Files.list(Path.of("/proc/self/fd"))) {
                return new Held(
                        open.count(),
                        maps.stream().filter(line -> line.contains("memfd:")).toList(),
                        maps.size(),
                        Thread.getAllStackTraces().keySet().stream()
                                .filter(thread -> thread.getName().startsWith("tenon"))
                                .count(),
                        ProcessHandle.current().children().count(),
                        Runtime.getRuntime().totalMemory()
                                - Runtime.getRuntime().freeMemory());
            }
        }
    }

    private void assertFlat(IntConsumer round) throws Exception {
        session.close();
        IntStream.range(0, WARM_UP).forEach(round);
        Thread.sleep(100);
        Held before = Held.now();
        IntStream.range(WARM_UP, WARM_UP + ROUNDS).forEach(round);
        Thread.sleep(100);
        Held after = Held.now();
        assertThat(List.of(after.descriptors, after.sharedMappings, after.children))
                .containsExactly(before.descriptors, before.sharedMappings, 0L);
        assertThat(after.threads).isLessThanOrEqualTo(before.threads + 1);
        assertThat(after.mappings - before.mappings)
                .as("the JVM's own come and go")
                .isLessThan(40);
        assertThat(after.heap - before.heap).isLessThan(1 << 20);
    }

    @Test
    @OwnJvm("-XX:+UseSerialGC")
    void crashesOfEveryKind() throws Exception {
        byte[] faults = bytes(cxx("faults", IsolatedCrashTest.FAULTS, "-O0", "-fno-stack-protector"));
        assertFlat(round -> {
            try (Session isolated = Session.builder().isolated(true).open();
                    Arena arena = isolated.newArena()) {
                MemorySegment cell = arena.allocateFrom(JAVA_INT, round);
                Library own = isolated.newLibrary("own");
                own.add(faults);
                IntUnaryOperator fail = own.bind(IntUnaryOperator.class, "fail");
                assertThatThrownBy(() -> fail.applyAsInt(round % IsolatedCrashTest.KINDS))
                        .isInstanceOf(NativeCrashException.class);
                assertThat(cell.get(JAVA_INT, 0)).isEqualTo(round);
            }
        });
    }

    @Test
    @OwnJvm("-XX:+UseSerialGC")
    void killsAtRandomPointsOfLinksAndCalls() throws Exception {
        Path shared = shared(
                "libbase.so", shop.c("base", "__thread int count; int base(int x) { return x + ++count; }", "-fPIC"));
        byte[] lazy = bytes(c("lazy", "int base(int); int lazy(int x) { return base(hook(x)); }"));
        byte[] live = bytes(cxx("live", """
                #include <string>
                #include <thread>
                API int lazy(int);
                static std::string text(100, 'x');
                thread_local std::string own(100, 'y');
                API int live(int x) { std::thread([&] { x = lazy(x) + own.size(); }).join(); return x + text.size() + own.size(); }
                """, "-fPIC"));
        SplittableRandom random = new SplittableRandom(21);
        long[] wholeNanos = {0};
        assertFlat(round -> {
            long start = System.nanoTime();
            CompletableFuture<?> killer = CompletableFuture.completedFuture(null);
            try (Session isolated = Session.builder().isolated(true).open()) {
                // Some are left to live, to learn how long that takes by now.
                if (round % 10 != 0) {
                    long delay = random.nextLong(wholeNanos[0]);
                    List<ProcessHandle> executors =
                            ProcessHandle.current().children().toList();
                    killer = CompletableFuture.runAsync(() -> {
                        LockSupport.parkNanos(delay);
                        executors.forEach(ProcessHandle::destroyForcibly);
                    });
                }
                work(isolated, shared, lazy, live);
            } catch (NativeCrashException crash) {
                assertThat(round % 10).isNotZero();
                assertThat(crash).hasMessageContaining("killed by SIGKILL");
                for (Throwable later : crash.getSuppressed()) {
                    if (Arrays.toString(later.getStackTrace()).matches(".*(SessionLibrary|LinkSession)\\.close.*")) {
                        throw new AssertionError("a dead session did not close cleanly", later);
                    }
                }
            }
            wholeNanos[0] = round % 10 == 0 ? System.nanoTime() - start : wholeNanos[0];
            killer.join();
        });
    }

    private static void work(Session isolated, Path shared, byte[] lazy, byte[] live) {
        try (Library own = isolated.newLibrary("own");
                Arena arena = isolated.newArena()) {
            arena.allocate(2 << 20);
            own.define("hook", Upcalls.ofInt(own, value -> value));
            own.add(shared);
            own.add(lazy, InputOption.LAZY);
            ReplaceableUnit unit = own.addReplaceable("live.o", live);
            IntUnaryOperator run = own.bind(IntUnaryOperator.class, "live");
            for (int i = 0; i < 3; i++) {
                assertThat(run.applyAsInt(1)).isEqualTo(302);
                unit.replace("live.o", live, ReplaceableUnit.StaticData.FRESH);
            }
            unit.discardOldVersions();
        }
    }
}
