package dev.tenon.tests.api;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tenon.core.Library;
import dev.tenon.core.NativeCrashException;
import dev.tenon.core.Session;
import dev.tenon.core.Unit;
import dev.tenon.tests.support.Outcome;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways in which an executor ends, and what is left then. */
class IsolatedCrashTest extends SessionFixture {
    static final String FAULTS = """
            #include <pthread.h>
            #include <signal.h>
            #include <stdlib.h>
            #include <string.h>
            #include <unistd.h>
            #define KEEP __attribute__((noinline))
            namespace rows { KEEP int read(volatile int *row) { return *row; } }
            KEEP static int descend(volatile char *above) { volatile char frame[200] = {*above}; return descend(frame) + 1; }
            static void *overflow(void *) { char top = 0; return (void *)(long)descend(&top); }
            KEEP static void spin() { for (;;) asm volatile(""); }
            KEEP static void smash() { volatile long words[1]; for (volatile int i = 0; i < 16; i = i + 1) words[i] = 0x4141; }
            API int process(int) { return getpid(); }
            API int fail(int kind) {
                void (*volatile nowhere)() = nullptr;
                pthread_t thread;
                switch (kind) {
                case 0: return rows::read((int *)16) + 1;
                case 1: abort();
                case 2: exit(3);
                case 3: _exit(4);
                case 4: overflow(nullptr); break;
                case 5: pthread_create(&thread, nullptr, overflow, nullptr); pthread_join(thread, nullptr); break;
                case 6: nowhere(); break;
                case 7: __builtin_trap();
                case 8: raise(SIGKILL); break;
                case 9: pthread_exit(nullptr);
                case 10: smash(); break;
                case 11: raise(SIGTERM); break;
                case 12: spin(); break;
                }
                return kind + 1;
            }
            """;
    static final int KINDS = 12;
    private static final int ENDLESS = 12;

    private static byte[] object;

    @Override
    Session.Builder configure(Session.Builder builder) {
        return builder.isolated(true);
    }

    private IntUnaryOperator faults(Library into) {
        object = object == null ? bytes(cxx("faults", FAULTS, "-O0", "-fno-stack-protector")) : object;
        into.add("faults.o", object);
        return into.bind(IntUnaryOperator.class, "fail");
    }

    private static ProcessHandle executorOf(Library library) {
        return ProcessHandle.of(library.bind(IntUnaryOperator.class, "process").applyAsInt(0))
                .orElseThrow();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    0  | got SIGSEGV at address 0x10~at rows::read(int volatile*)+0x~at fail+0x~in main: faults.o
                    1  | got SIGABRT (abort)~at abort+0x~in libc~at fail+0x
                    2  | called exit(3)~at fail+0x
                    3  | called exit(4)
                    4  | stack overflow~at descend(char volatile*)+0x
                    5  | stack overflow~at descend(char volatile*)+0x
                    6  | got SIGSEGV at address 0x0~at fail+0x
                    7  | got SIG~at fail+0x
                    8  | was killed by SIGKILL
                    9  | pthread_exit
                    10 | the executor got SIG
                    11 | was killed by SIGTERM
                    """)
    void crashHasItsCauseAndItsFrames(int kind, String expected) {
        IntUnaryOperator fail = faults(library);
        ProcessHandle executor = executorOf(library);
        assertThatThrownBy(() -> fail.applyAsInt(kind))
                .isInstanceOf(NativeCrashException.class)
                .satisfies(crash -> assertThat(crash.getMessage()).containsSubsequence(expected.split("~", -1)));
        assertThat(executor.isAlive()).isFalse();
    }

    @Test
    void deadSessionSaysSoAndOthersGoOn() {
        try (Session other = Session.builder().isolated(true).open();
                Arena arena = session.newArena()) {
            IntUnaryOperator healthy = faults(other.newLibrary("other"));
            MemorySegment column = arena.allocateFrom(JAVA_LONG, 1, 2, 3);
            Unit unit = library.add(c("a", "ANNOUNCE(\"a\") int later(void) { return 1; }"));
            IntUnaryOperator fail = faults(library);
            library.add(c("b", "int unlinked(void) { return 1; }"));
            assertThatThrownBy(() -> fail.applyAsInt(1)).isInstanceOf(NativeCrashException.class);
            List<ThrowingCallable> uses = List.of(
                    () -> fail.applyAsInt(-1),
                    () -> library.find("unlinked"),
                    () -> library.add(c("c", "int more;")),
                    () -> library.bind(IntSupplier.class, "later"),
                    session::newArena);
            for (ThrowingCallable use : uses) {
                assertThatThrownBy(use)
                        .isInstanceOf(NativeCrashException.class)
                        .hasMessageStartingWith("the session is dead, since the executor got SIGABRT");
            }
            unit.close();
            library.close();
            session.close();
            assertThat(notes).containsExactly("+a");
            assertThat(column.toArray(JAVA_LONG)).containsExactly(1, 2, 3);
            assertThat(healthy.applyAsInt(-1)).isZero();
        }
    }

    @Test
    void crashInAConstructorIsThrownByTheLookup() {
        library.add(c("a", "AT_START(*(volatile int *)8 = 1) int f(void) { return 1; }"));
        assertThatThrownBy(() -> library.find("f"))
                .isInstanceOf(NativeCrashException.class)
                .hasMessageContainingAll("SIGSEGV at address 0x8", "at at_start+0x");
    }

    @Test
    void crashInASharedLibrarysConstructorIsThrownByTheLookup() {
        library.add(shared(
                "libbad.so",
                shop.c("bad", "__attribute__((constructor)) void bad(void) { __builtin_abort(); } int f;", "-fPIC")));
        assertThatThrownBy(() -> library.find("f"))
                .isInstanceOf(NativeCrashException.class)
                .hasMessageContainingAll("SIGABRT", "libbad.so");
    }

    @Test
    void crashInADestructorIsThrownOnceTheCloseIsDone() {
        library.add(c("a", "AT_EXIT(__builtin_abort())"));
        library.initialize();
        assertThatThrownBy(library::close)
                .isInstanceOf(NativeCrashException.class)
                .hasMessageContaining("at at_exit+0x");
        assertThatThrownBy(() -> library.find("a")).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void crashInADestructorLetsTheSessionCloseToItsEnd() {
        faults(library);
        library.add(c("a", "AT_EXIT(__builtin_abort())"));
        MemorySegment upcall = Upcalls.ofInt(session, value -> value, Throwable::printStackTrace);
        library.initialize();
        assertThatThrownBy(session::close).isInstanceOf(NativeCrashException.class);
        assertThat(upcall.scope().isAlive()).isFalse();
    }

    @Test
    void crashEndsTheCallsOfAllThreads() {
        IntUnaryOperator fail = faults(library);
        library.add(c("a", "int pause(void); int block(int x) { hook(x); return pause(); }"));
        IntUnaryOperator block = library.bind(IntUnaryOperator.class, "block");
        try (Gate gate = new Gate()) {
            hook = gate::pass;
            CompletableFuture<Integer> blocked = CompletableFuture.supplyAsync(() -> block.applyAsInt(0));
            gate.awaitArrival();
            gate.open();
            assertThatThrownBy(() -> fail.applyAsInt(0)).isInstanceOf(NativeCrashException.class);
            assertThatThrownBy(blocked::join)
                    .cause()
                    .isInstanceOf(NativeCrashException.class)
                    .hasMessageContaining("SIGSEGV");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"fail", "deaf", "chatty", "stopped"})
    void timeoutEndsACallThatDoesNotReturn(String function) {
        try (Session limited = Session.builder()
                .isolated(true)
                .callTimeout(Duration.ofMillis(300))
                .open()) {
            Library own = limited.newLibrary("own");
            own.define("hook", Upcalls.ofInt(limited, value -> value, Throwable::printStackTrace));
            own.add(c("a", """
                    #include <signal.h>
                    int deaf(int x) { sigset_t all; sigfillset(&all); sigprocmask(SIG_BLOCK, &all, 0); for (;;); }
                    int chatty(int x) { for (;;) hook(x); }
                    int stopped(int x) { return raise(SIGSTOP); }
                    """));
            faults(own);
            ProcessHandle executor = executorOf(own);
            assertThatThrownBy(() -> own.bind(IntUnaryOperator.class, function).applyAsInt(ENDLESS))
                    .isInstanceOf(NativeCrashException.class)
                    .hasMessageContainingAll("timed out after 300 ms", function.equals("fail") ? "at spin()+0x" : "");
            assertThat(executor.isAlive()).isFalse();
        }
    }

    @Test
    void interruptEndsALongCallAndStaysSet() {
        IntUnaryOperator fail = faults(library);
        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> fail.applyAsInt(ENDLESS))
                .isInstanceOf(NativeCrashException.class)
                .hasMessageContainingAll("interrupted", "at spin()+0x");
        library.close();
        assertThat(Thread.interrupted()).isTrue();
    }

    @Test
    void timeoutNeedsIsolation() {
        assertThatThrownBy(() ->
                        Session.builder().callTimeout(Duration.ofSeconds(1)).open())
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("isolated(true)");
    }

    /** It fills every mapping that it shares with the JVM, and tries to cut every file short. */
    @Test
    @OwnJvm
    void nothingThatTheExecutorWritesHarmsTheJvm() {
        Path vandal = c("vandal", """
                #include <stdio.h>
                #include <stdlib.h>
                #include <unistd.h>
                int scribble(int seed) {
                    FILE *maps = fopen("/proc/self/maps", "r");
                    unsigned char *ranges[64][2];
                    int count = 0;
                    char line[500], rights[5];
                    while (fgets(line, sizeof line, maps))
                        if (sscanf(line, "%p-%p %4s", &ranges[count][0], &ranges[count][1], rights) == 3 && rights[1] == 'w' && rights[3] == 's') count++;
                    for (int file = 3; file < 64; file++) if (ftruncate(file, 0)) continue;
                    unsigned state = seed;
                    for (int i = 0; i < count; i++)
                        for (unsigned char *at = ranges[i][0]; at < ranges[i][1] && at < ranges[i][0] + 200000; at++)
                            *at = seed % 4 == 0 ? seed / 4 : rand_r(&state) % (seed % 4 == 1 ? 6 : 256);
                    return count;
                }
                """);
        for (int seed = 0; seed < 12; seed++) {
            try (Session limited = Session.builder()
                            .isolated(true)
                            .callTimeout(Duration.ofMillis(100))
                            .open();
                    Arena arena = limited.newArena()) {
                MemorySegment column = arena.allocate(100);
                Library own = limited.newLibrary("own");
                own.add(vandal);
                IntUnaryOperator scribble = own.bind(IntUnaryOperator.class, "scribble");
                int chosen = seed;
                assertThat(catchThrowable(() -> scribble.applyAsInt(chosen)))
                        .satisfiesAnyOf(
                                none -> assertThat(none).isNull(),
                                crash -> assertThat(crash).isInstanceOf(NativeCrashException.class));
                assertThat(column.toArray(JAVA_BYTE)).hasSize(100);
            }
        }
    }

    @Test
    void executorEndsWithAJvmThatIsKilled() throws Exception {
        cxx("faults", FAULTS);
        Outcome killed = shop.java(List.of(), Killed.class);
        assertThat(killed.status()).isEqualTo(137);
        Path status = Path.of("/proc", killed.out().strip(), "stat");
        for (int i = 0; i < 500 && isRunning(status); i++) {
            Thread.sleep(10);
        }
        assertThat(isRunning(status)).isFalse();
    }

    /** A container's first process may never reap it. */
    private static boolean isRunning(Path status) {
        try {
            return !Files.readString(status).contains(") Z ");
        } catch (IOException _) {
            return false;
        }
    }

    static final class Killed {
        private Killed() {}

        public static void main(String[] arguments) throws Exception {
            Library library = Session.builder().isolated(true).open().newLibrary("main");
            library.add(Path.of("faults.o"));
            System.out.println(executorOf(library).pid());
            new ProcessBuilder(
                            "sh",
                            "-c",
                            "sleep 0.1; kill -9 " + ProcessHandle.current().pid())
                    .start();
            System.out.println(library.bind(IntUnaryOperator.class, "fail").applyAsInt(ENDLESS));
        }
    }
}
