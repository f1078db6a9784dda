package dev.tenon.tests.api;

import static dev.tenon.tests.api.Threads.start;
import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.Session;
import dev.tenon.core.SymbolState;
import dev.tenon.core.Unit;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Ways in which a first call could end the JVM. */
class LazyHazardsTest extends SessionFixture {
    private static final int ROUNDS = 40;
    private static final int THREADS = 6;

    @Test
    @OwnJvm
    void criticalHandleLinksAllThatIsLazyWhenItIsMade() throws Throwable {
        Path far = c("far", "int far(int x) { return x + 1; }");
        Path near = c("near", "int far(int); static int n; AT_START(n = 10) int near(int x) { return far(x) + n; }");
        Path plain = c("plain", "int near(int); int plain(int x) { return near(x) + 100; }");
        for (boolean allowHeapAccess : List.of(false, true)) {
            for (Map.Entry<String, Integer> call : List.of(Map.entry("near", 12), Map.entry("plain", 112))) {
                Library base = newLibrary("base");
                base.add(far, InputOption.LAZY);
                Library own = newLibrary("own");
                own.linkAgainst(base);
                own.add(near, InputOption.LAZY);
                own.add(plain);
                MemorySegment function = own.findOrThrow(call.getKey());
                assertThat(own.state("near")).contains(SymbolState.NEVER_SEARCHED);
                MethodHandle critical =
                        own.downcall(function, Upcalls.INT_OF_INT, Linker.Option.critical(allowHeapAccess));
                assertThat(own.state("near")).contains(SymbolState.INITIALIZED);
                assertThat(base.state("far")).contains(SymbolState.INITIALIZED);
                assertThat((int) critical.invokeExact(1)).isEqualTo(call.getValue());
            }
        }
    }

    @Test
    @OwnJvm
    void manyThreadsAddASessionsFirstLazyInputAtOnce() {
        Template lazy = new Template(c("lazy", "int f_AAAAAAAA(int x) { return x + 1; }"));
        for (int round = 0; round < ROUNDS; round++) {
            try (Session fresh = Session.open()) {
                Library common = fresh.newLibrary("common");
                CyclicBarrier together = new CyclicBarrier(THREADS);
                List<Future<Integer>> results = IntStream.range(0, THREADS)
                        .mapToObj(i -> start(() -> {
                            Library own = i % 2 == 0 ? common : fresh.newLibrary("own");
                            together.await();
                            own.add(lazy.with(i), InputOption.LAZY);
                            return callInt(own.findOrThrow(Template.name("f_", i)), i) - i;
                        }))
                        .toList();
                assertThat(results.stream().map(Threads::join)).containsOnly(1);
            }
        }
    }

    @Test
    @OwnJvm
    void closingALazyUnitDoesNotStrandAUserOfItsInlineFunction() {
        String inline = "__attribute__((noinline)) inline int shared() { return hook(4); }\n";
        Path lazy = cxx("lazy", inline + "API int lazy() { return shared(); }");
        for (String declaration : List.of(inline, "int shared();\n")) {
            Path user = cxx("user", declaration + "API int use() { return shared() + 1; }");
            for (boolean wasCalled : List.of(false, true)) {
                try (Library own = newLibrary("own")) {
                    Unit unit = own.add(lazy, InputOption.LAZY);
                    own.add(user);
                    MemorySegment use = own.findOrThrow("use");
                    if (wasCalled) {
                        assertThat(callInt(own, "lazy")).isEqualTo(4);
                    }
                    Throwable refusal = catchThrowable(unit::close);
                    if (refusal != null) {
                        assertThat(refusal)
                                .isInstanceOf(IllegalStateException.class)
                                .hasMessageContaining("user.o");
                    }
                    assertThat(callInt(use, 0)).isEqualTo(5);
                }
            }
        }
    }
}
