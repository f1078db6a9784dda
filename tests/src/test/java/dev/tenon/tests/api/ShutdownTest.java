package dev.tenon.tests.api;

import static dev.tenon.tests.api.Threads.join;
import static dev.tenon.tests.api.Threads.start;
import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.Session;
import dev.tenon.core.Unit;
import dev.tenon.tests.support.Outcome;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Destructors run after the application's own shutdown hooks, and never under a call or a lease. */
@InProcess("its exit")
class ShutdownTest extends SessionFixture {
    private static final int REQUESTS = 4;
    private static final int LINES = 40;

    /** Far longer than a destructor that did not wait for the hooks would need to begin. */
    private static final Duration LATE = Duration.ofMillis(250);

    private List<String> linesOf(Class<?> program, String... arguments) {
        Outcome outcome = shop.java(List.of(), program, arguments);
        assertThat(outcome.err()).isEmpty();
        return outcome.output().lines().toList();
    }

    private void announcing(String name, String code) {
        c(name, "AT_EXIT(note(\"-" + name + "\"))\n" + code);
    }

    private static Library open(Session session, String name, Library... needed) {
        Library opened = session.newLibrary(name);
        opened.define("note", Upcalls.ofText(session, System.out::println, Throwable::printStackTrace));
        List.of(needed).forEach(opened::linkAgainst);
        opened.add(Path.of(name + ".o"));
        opened.initialize();
        return opened;
    }

    private static void inLateHook(Runnable work) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            try {
                Thread.sleep(LATE);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            work.run();
        }));
    }

    @Test
    void hookThatFinishesOrBeginsARequestLosesNothing() throws IOException {
        Path object = cxx("journal", "enum { REQUESTS = " + REQUESTS + ", LINES = " + LINES + " };\n" + """
                #include <stdio.h>
                #include <unistd.h>
                // What it has buffered reaches the file only by its destructor.
                static struct Journal {
                    char text[LINES * 16], name[16];
                    volatile int size;
                    ~Journal() { if (FILE *file = size ? fopen(name, "w") : 0) fwrite(text, 1, size, file); }
                } journals[REQUESTS];
                API int has_begun(int request) { return journals[request].size; }
                API int serve(int request) {
                    Journal &journal = journals[request];
                    sprintf(journal.name, "journal%d", request);
                    for (int i = 0; i < LINES; i++, usleep(5000))
                        journal.size = journal.size + sprintf(journal.text + journal.size, "line %d\\n", i);
                    return 0;
                }
                """, "-fPIC");
        shared("libjournal.so", object);
        for (String loader : List.of("System.load", "Tenon")) {
            assertThat(linesOf(Draining.class, loader)).isEmpty();
            for (int request = 0; request < REQUESTS; request++) {
                Path journal = shop.path("journal" + request);
                assertThat(Files.readAllLines(journal))
                        .as("%s, request %d", loader, request)
                        .hasSize(LINES);
                Files.delete(journal);
            }
        }
    }

    /** Requests 0 and 1 are under way at the exit, and 2 and 3 begin in a hook. The odd ones hold a lease. */
    static final class Draining {
        public static void main(String[] arguments) {
            List<Runnable> early = new ArrayList<>();
            for (int i = 0; i < REQUESTS; i++) {
                int request = i;
                SymbolLookup code = arguments[0].equals("Tenon") ? open(Session.open(), "journal") : load();
                Runnable release =
                        request % 2 == 1 && code instanceof Library leased ? leased.lease()::close : () -> {};
                Callable<Integer> serve = () -> {
                    int result = callInt(code.findOrThrow("serve"), request);
                    release.run();
                    return result;
                };
                if (request < 2) {
                    early.add(() -> beginAndDrainInAHook(serve, code.findOrThrow("has_begun"), request));
                } else {
                    inLateHook(() -> join(start(serve)));
                }
            }
            early.forEach(Runnable::run);
            System.exit(0);
        }

        private static void beginAndDrainInAHook(Callable<Integer> serve, MemorySegment hasBegun, int request) {
            Future<Integer> underWay = start(serve);
            Runtime.getRuntime().addShutdownHook(new Thread(() -> join(underWay)));
            while (callInt(hasBegun, request) == 0) {
                LockSupport.parkNanos(100_000);
            }
        }

        private static SymbolLookup load() {
            System.load(Path.of("libjournal.so").toAbsolutePath().toString());
            return SymbolLookup.loaderLookup();
        }
    }

    @Test
    void destructorsFollowTheHooksAndCanMakeUpcallsAndFirstCalls() {
        c("user", "void farewell(void); AT_EXIT(farewell(); note(\"-user\"))");
        c("lazy", "void farewell(void) { note(\"farewell\"); }");
        assertThat(linesOf(SlowHook.class)).containsExactly("hook", "farewell", "-user");
    }

    static final class SlowHook {
        public static void main(String[] arguments) {
            Session session = Session.open();
            Library lazy = session.newLibrary("lazy");
            lazy.define("note", Upcalls.ofText(session, System.out::println, Throwable::printStackTrace));
            lazy.add(Path.of("lazy.o"), InputOption.LAZY);
            open(session, "user", lazy);
            inLateHook(() -> System.out.println("hook"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"library lease", "unit lease", "call"})
    void libraryInUseAtTheEndIsNotStoppedNorIsWhatItNeeds(String use) {
        announcing("far", "int far(void) { return 1; }");
        announcing("near", "int near(void) { return 1; }");
        announcing("busy", "int near(void), far(void); int busy(void) { return near() + far(); }");
        announcing("blocker", "int block(int x) { return hook(x); }");
        announcing("idle", "int near(void); int idle(void) { return near(); }");
        assertThat(linesOf(StillInUse.class, use)).containsExactly("-idle");
    }

    static final class StillInUse {
        public static void main(String[] arguments) {
            Library far = open(Session.open(), "far");
            Session session = Session.open();
            Library near = open(session, "near");
            Library busy = open(session, "busy", near, far);
            open(session, "idle", near);
            Gate never = new Gate();
            busy.define("hook", Upcalls.ofInt(session, never::pass, Throwable::printStackTrace));
            Unit blocker = busy.add(Path.of("blocker.o"));
            MemorySegment block = busy.findOrThrow("block");
            switch (arguments[0]) {
                case "library lease" -> busy.lease();
                case "unit lease" -> blocker.lease();
                default -> {
                    var _ = start(() -> callInt(block, 0));
                    never.awaitArrival();
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void sessionThatAHookOpensIsStoppedToo(boolean isFirst) {
        announcing("late", "");
        assertThat(linesOf(OpenedInAHook.class, String.valueOf(isFirst))).containsExactly("opened", "-late");
    }

    static final class OpenedInAHook {
        public static void main(String[] arguments) {
            if (!Boolean.parseBoolean(arguments[0])) {
                Session.open().newLibrary("early");
            }
            inLateHook(() -> {
                open(Session.open(), "late");
                System.out.println("opened");
            });
        }
    }

    @Test
    void dependentsStopFirstAcrossSessions() {
        announcing("a", "int a(void) { return 1; }");
        announcing("b", "int a(void); int b(void) { return a(); }");
        announcing("c", "int b(void); int c(void) { return b(); }");
        announcing("d", "int c(void); int d(void) { return c(); }");
        assertThat(linesOf(Interleaved.class)).containsExactly("-d", "-c", "-b", "-a");
    }

    /** No order of whole sessions is right. */
    static final class Interleaved {
        public static void main(String[] arguments) {
            Session one = Session.open();
            Session other = Session.open();
            open(other, "d", open(one, "c", open(other, "b", open(one, "a"))));
        }
    }
}
