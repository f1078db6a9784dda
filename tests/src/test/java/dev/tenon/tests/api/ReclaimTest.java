package dev.tenon.tests.api;

import static dev.tenon.core.ReplaceableUnit.StaticData.KEPT;
import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.ReplaceableUnit;
import dev.tenon.core.Session;
import dev.tenon.tests.support.Workshop;
import java.io.IOException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Freeing code too early ends a JVM, so each story is told in one of its own. */
class ReclaimTest {
    @TempDir
    Path folder;

    private String tell(String story, String source) {
        Workshop shop = new Workshop(folder);
        shop.c("1", source, "-DN=1");
        shop.c("2", source, "-DN=2");
        return shop.java(List.of(), Stories.class, story).output();
    }

    @Test
    void tenThousandReplacementsUnderFourCallersKeepMemoryFlat() {
        assertThat(tell("hammer", """
                        static long calls;
                        __attribute__((noipa)) int half(void) { return N; }
                        int f(int rounds) {
                            int sum = 0;
                            for (int i = 0; i < 100; i++) sum += half();
                            __atomic_add_fetch(&calls, 1, __ATOMIC_RELAXED);
                            return sum;
                        }
                        long count(void) { return calls; }""")).isEqualTo("wrong results: 0\nlost calls: 0\nflat: true\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "while (!go) {}",
                "while (!go) usleep(1000);",
                "char c; if (read(go_pipe[0], &c, 1) != 1) return -1;",
                "if (poll(&(struct pollfd){go_pipe[0], POLLIN}, 1, -1) != 1) return -1;"
            })
    void threadParkedInOldCodeAcrossAThousandSwapsReturnsSafely(String wait) {
        assertThat(tell("park", """
                        #include <poll.h>
                        #include <unistd.h>
                        static volatile int go, arrived;
                        static int go_pipe[2];
                        int park(void) { if (pipe(go_pipe)) return -1; arrived = 1; WAIT return N; }
                        int has_arrived(void) { return arrived; }
                        int release(void) { go = 1; return write(go_pipe[1], &arrived, 1); }""".replace("WAIT", wait).replace("&arrived", "go_pipe")))
                .isEqualTo("held while parked: true\nothers freed: true\nreturned 2\ncode left: 0\n");
    }

    @Test
    void stringLiteralOutlivesItsVersionsCode() {
        assertThat(tell("literal", "const char *text(void) { return N == 1 ? \"one\" : \"two\"; }"))
                .isEqualTo("code left: 0\none\nleft after discarding: 0\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "void *leak(void) { return own; }",
                "static void *volatile table[] = {own}; void *leak(void) { return table[0]; }"
            })
    void codeWhoseAddressMayBeKeptIsNotFreedByAScan(String leak) {
        assertThat(tell("pointer", "static int own(void) { return N; }" + leak)).isEqualTo("code left: true\n1\n");
    }

    @Test
    void callerCanTellWhyNothingIsProven() {
        String source = """
                #include <signal.h>
                #include <ucontext.h>
                static volatile int go, arrived;
                int park(void) {
                    sigset_t all;
                    sigfillset(&all);
                    pthread_sigmask(SIG_BLOCK, &all, 0);
                    for (arrived = 1; !go;) {}
                    return N;
                }
                int has_arrived(void) { return arrived; }
                int release(void) { return go = 1; }
                """;
        assertThat(tell("unproven", source)).isEqualTo("HOST_FAILURE, code left: true\nproven, code left: false\n");
        assertThat(tell("unproven", source + "void yield(ucontext_t *to) { swapcontext(to, to); }"))
                .isEqualTo("UNSUPPORTED, code left: true\n".repeat(2));
    }

    static final class Stories {
        private static final MethodHandle LONG =
                Linker.nativeLinker().downcallHandle(FunctionDescriptor.of(ValueLayout.JAVA_LONG));

        private final Library library;
        private final ReplaceableUnit unit;
        private final byte[][] versions;

        private Stories(Session session) throws IOException {
            versions = new byte[][] {Files.readAllBytes(Path.of("1.o")), Files.readAllBytes(Path.of("2.o"))};
            library = session.newLibrary("story");
            unit = library.addReplaceable("1.o", versions[0]);
        }

        public static void main(String[] arguments) throws Throwable {
            try (Session session = Session.open()) {
                Stories stories = new Stories(session);
                switch (arguments[0]) {
                    case "hammer" -> stories.hammer();
                    case "park" -> stories.park();
                    case "literal" -> stories.literal();
                    case "unproven" -> stories.unproven();
                    default -> stories.pointer();
                }
            }
        }

        private long callLong(String name) throws Throwable {
            return (long) LONG.invokeExact(library.findOrThrow(name));
        }

        private void swap(int number) {
            unit.replace("next.o", versions[number % 2], KEPT);
        }

        private void hammer() throws Throwable {
            MemorySegment f = library.findOrThrow("f");
            AtomicBoolean over = new AtomicBoolean();
            AtomicLong wrong = new AtomicLong();
            List<Future<Long>> callers = new ArrayList<>();
            for (int i = 0; i < 4; i++) {
                callers.add(Threads.start(() -> {
                    long calls = 0;
                    for (; !over.get(); calls++) {
                        int sum = callInt(f, 0);
                        wrong.addAndGet(sum == 100 || sum == 200 ? 0 : 1);
                    }
                    return calls;
                }));
            }
            long most = 0;
            for (int number = 1; number <= 10_000; number++) {
                swap(number);
                if (number % 200 == 0) {
                    unit.reclaim();
                    most = Math.max(most, library.memory().total());
                }
            }
            over.set(true);
            long calls = callers.stream().mapToLong(Threads::join).sum();
            System.out.println("wrong results: " + wrong);
            System.out.println("lost calls: " + (calls - callLong("count")));
            // A version takes some 300 bytes, so all of them would take 3 MB.
            System.out.println("flat: " + (most < 128 << 10 && unit.reclaim().total() < 8 << 10));
        }

        private void park() throws InterruptedException {
            library.initialize();
            swap(1);
            unit.reclaim();
            long oneVersion = library.memory().code();
            Future<Integer> parked = Threads.start(() -> callInt(library, "park"));
            while (callInt(library, "has_arrived") == 0) {
                Thread.sleep(1);
            }
            boolean held = true;
            for (int number = 1; number <= 1000; number++) {
                swap(0);
                held &= number % 50 != 0 || unit.reclaim().code() > 0;
            }
            System.out.println("held while parked: " + held);
            System.out.println("others freed: " + (unit.reclaim().code() < 10 * oneVersion));
            callInt(library, "release");
            System.out.println("returned " + Threads.join(parked));
            System.out.println("code left: " + codeLeftOnceIdle());
        }

        /** A thread that has just returned is still ending. */
        private long codeLeftOnceIdle() throws InterruptedException {
            for (int attempt = 0; attempt < 100 && unit.reclaim().code() > 0; attempt++) {
                Thread.sleep(10);
            }
            return unit.reclaim().code();
        }

        private void unproven() throws InterruptedException {
            Future<Integer> parked = Threads.start(() -> callInt(library, "park"));
            while (callInt(library, "has_arrived") == 0) {
                Thread.sleep(1);
            }
            swap(1);
            System.out.println(verdict() + ", code left: " + (unit.reclaim().code() > 0));
            callInt(library, "release");
            Threads.join(parked);
            boolean left = codeLeftOnceIdle() > 0;
            System.out.println(verdict() + ", code left: " + left);
        }

        private String verdict() {
            try {
                unit.reclaimOrThrow();
                return "proven";
            } catch (LinkException e) {
                return e.problems().getFirst().kind().toString();
            }
        }

        private void literal() throws Throwable {
            long text = callLong("text");
            for (int number = 1; number <= 100; number++) {
                swap(1);
            }
            System.out.println("code left: " + unit.reclaim().code());
            swap(1);
            System.out.println(MemorySegment.ofAddress(text).reinterpret(4).getString(0));
            System.out.println(
                    "left after discarding: " + unit.discardOldVersions().total());
        }

        private void pointer() throws Throwable {
            long own = callLong("leak");
            swap(1);
            System.out.println("code left: " + (unit.reclaim().code() > 0));
            swap(1);
            System.out.println(callInt(MemorySegment.ofAddress(own), 0));
        }
    }
}
