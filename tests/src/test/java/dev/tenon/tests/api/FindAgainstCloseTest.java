package dev.tenon.tests.api;

import static dev.tenon.tests.api.Threads.start;
import static dev.tenon.tests.support.Calls.callInt;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import dev.tenon.core.Unit;
import dev.tenon.tests.support.Workshop;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever the interleaving, a call either reaches started code or is refused. Runs in a JVM of its own. */
class FindAgainstCloseTest {
    private static final int ROUNDS = Integer.getInteger("tenon.rounds", 150);
    private static final int FINDERS = 3;

    @ParameterizedTest
    @ValueSource(strings = {"unit", "library", "session"})
    void callsReachOnlyStartedCode(String closed, @TempDir Path folder) {
        Workshop shop = new Workshop(folder);
        String state = """
                extern int balance;
                static volatile int state;
                __attribute__((constructor)) static void start(void) { state = 1; __sync_fetch_and_add(&balance, 1); }
                __attribute__((destructor)) static void stop(void) { state = 100; __sync_fetch_and_sub(&balance, 1); }
                """;
        shop.archive("lib.a", shop.c("member", state + "int member(void) { return state; }", "-fPIC"));
        shop.c(
                "user",
                state
                        + "int member(void); int run(void) { for (int i = 0; i < 500; i++) (void)state; return state + member(); }",
                "-fPIC");
        assertThat(shop.java(List.of("-Dtenon.rounds=" + ROUNDS), Race.class, closed)
                        .output())
                .isEqualTo("results [2], balance 0\n");
    }

    static final class Race {
        private final MemorySegment balance = Arena.global().allocate(JAVA_INT);
        private final Set<Integer> results = Collections.synchronizedSet(new TreeSet<>());
        private volatile Library current;
        private volatile boolean over;
        private Unit archive;

        public static void main(String[] arguments) throws InterruptedException {
            new Race().run(arguments[0]);
        }

        private void run(String closed) throws InterruptedException {
            Session session = Session.open();
            current = newLibrary(session);
            List<Future<Integer>> finders = Stream.generate(() -> start(this::findAndCall))
                    .limit(FINDERS)
                    .toList();
            Random random = new Random(1);
            for (int round = 0; round < ROUNDS || results.isEmpty(); round++) {
                Unit unit = current.add(Path.of("user.o"));
                LockSupport.parkNanos(random.nextInt(600_000));
                Duration patience = Duration.ofMinutes(1);
                switch (closed) {
                    case "unit" -> {
                        assertThat(unit.closeWhenIdle(patience)).isTrue();
                        assertThat(archive.closeWhenIdle(patience)).isTrue();
                        archive = current.add(Path.of("lib.a"));
                    }
                    case "library" -> {
                        assertThat(current.closeWhenIdle(patience)).isTrue();
                        current = newLibrary(session);
                    }
                    default -> {
                        assertThat(session.closeWhenIdle(patience)).isTrue();
                        session = Session.open();
                        current = newLibrary(session);
                    }
                }
                assertThat(balance.get(JAVA_INT, 0))
                        .as("units started and not stopped")
                        .isZero();
            }
            over = true;
            finders.forEach(Threads::join);
            session.close();
            System.out.println("results " + results + ", balance " + balance.get(JAVA_INT, 0));
        }

        private Library newLibrary(Session session) {
            Library library = session.newLibrary("raced");
            library.define("balance", balance);
            archive = library.add(Path.of("lib.a"));
            return library;
        }

        /** Returns how often it came too late. */
        private int findAndCall() {
            int refused = 0;
            while (!over) {
                try {
                    current.find("run").ifPresent(run -> results.add(callInt(run, 0)));
                } catch (IllegalStateException closed) {
                    refused++;
                }
                LockSupport.parkNanos(20_000);
            }
            return refused;
        }
    }
}
