package dev.tenon.tests.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Workshop;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a host does while the JVM ends: its late actions, and its upcalls. */
@InProcess("its exit")
class UpcallAtExitTest {
    /** For {@link LateUpcalls}. Each of the last functions has {@code call} called at some moment. */
    private static final String CALLER = """
            #include <errno.h>
            #include <pthread.h>
            #include <stdio.h>
            #include <stdlib.h>
            #define STRUCT(type, n) struct type##n { type v[n]; }
            #define RETURNING(type, n) STRUCT(type, n) (*type##n)(type, type, type, type)
            #define SUM(type, n) ({ \\
                struct type##n result = java.type##n(9, 9, 9, 9); \\
                int sum = 0; \\
                for (int i = 0; i < n; i++) sum += result.v[i] == 1 ? 1 : result.v[i] == 0 ? 0 : 100; \\
                sum; })
            #define TWICE(...) __VA_ARGS__, __VA_ARGS__
            typedef long long word;
            struct {
                double (*weigh)(TWICE(int, double, TWICE(TWICE(int, double))));
                RETURNING(word, 1); RETURNING(word, 2); RETURNING(word, 5); RETURNING(double, 2); RETURNING(double, 4);
            } java;

            __attribute__((noinline)) static void dirty_stack(void) {
                volatile char bytes[1000];
                for (int i = 0; i < 1000; i++) bytes[i] = 0x55;
            }
            __attribute__((noinline)) static void call_each(void) {
                errno = 42;
                double weight = java.weigh(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20);
                int error = errno;
                printf("%g %d %d %d %d %d", weight, SUM(word, 1), SUM(word, 2), SUM(word, 5), SUM(double, 2), SUM(double, 4));
                /* Java itself may change errno. */
                puts(weight != 0 || error == 42 ? "" : " and errno is lost");
                fflush(stdout);
            }
            void call(void) { dirty_stack(); call_each(); }

            static void *start(void *unused) { call(); return 0; }
            void on_new_thread(void) { pthread_t thread; pthread_create(&thread, 0, start, 0); pthread_join(thread, 0); }
            void in_exit_handler(void) { atexit(call); }
            void on_new_thread_at_exit(void) { atexit(on_new_thread); }
            void native_exit(void) { exit(6); }
            static int wanted;
            __attribute__((destructor)) static void destroy(void) { if (wanted) call(); }
            void in_destructor(void) { wanted = 1; }
            #ifdef __linux__
            int __cxa_thread_atexit_impl(void (*)(void), void *, void *);
            void in_thread_destructor(void) { __cxa_thread_atexit_impl(call, 0, &java); }
            static void *start_and_end(void *unused) {
                pthread_key_t key;
                pthread_key_create(&key, (void (*)(void *))call);
                pthread_setspecific(key, &java);
                in_thread_destructor();
                call();
                return 0;
            }
            void as_new_thread_ends(void) { pthread_t thread; pthread_create(&thread, 0, start_and_end, 0); pthread_join(thread, 0); }
            void *_Unwind_Find_FDE(void *, void *[3]);
            void find_frame(void) { void *bases[3]; puts(_Unwind_Find_FDE(java.weigh, bases) ? "described" : "unknown"); }
            #endif
            """;

    private static final String FROM_JAVA = "2870 1 2 5 2 4\n";
    private static final String ZEROS = "0 0 0 0 0 0\n";

    private Workshop shop;

    @BeforeEach
    void openWorkshop(@TempDir Path folder) {
        shop = new Workshop(folder);
    }

    private Outcome upcalls(String steps) {
        shop.write("caller.c", CALLER);
        shop.shell("gcc -O2 -fPIC -shared -pthread -o caller.so caller.c").output();
        return shop.java(List.of(), LateUpcalls.class, ("caller.so " + steps).split(" "));
    }

    @ParameterizedTest
    @CsvSource({"return, 0", "exit, 3", "virtual, 5", "SIGTERM, 143"})
    void actionsRunInOrderAfterTheApplicationsHooks(String ending, int status) {
        Outcome outcome = shop.java(List.of(), LateActions.class, "order", ending);
        assertThat(outcome.out()).isEqualTo("application's hook\nfirst\nthird\nnested\n");
        assertThat(outcome.err()).startsWith("java.lang.StackOverflowError: second\n\tat ");
        assertThat(outcome.status()).isEqualTo(status);
    }

    @Test
    void haltRunsNoAction() {
        assertThat(shop.java(List.of(), LateActions.class, "order", "halt")).isEqualTo(new Outcome(4, "", ""));
    }

    @ParameterizedTest
    @ValueSource(strings = {"G1", "Z", "Shenandoah", "Serial", "Parallel"})
    void actionsStillHaveACollector(String collector) {
        List<String> options = List.of("-Xmx32m", "-XX:-UseSerialGC", "-XX:+Use" + collector + "GC");
        assertThat(shop.java(options, LateActions.class, "allocate", "exit"))
                .isEqualTo(new Outcome(3, "application's hook\nallocated\n", ""));
    }

    @Test
    void moreCopiesOfTenonThanTheJdkHasSlotsAllWait() {
        List<String> copies = IntStream.range(0, 12).mapToObj(i -> "copy " + i).toList();
        assertThat(shop.java(List.of("-Xcheck:jni"), LateActions.class, "copies", "return")
                        .output())
                .isEqualTo("application's hook\n" + String.join("\n", copies) + "\n");
    }

    @Test
    void argumentsAndResultsPassOnEveryThread() {
        assertThat(upcalls("call on_new_thread as_new_thread_ends count-threads return"))
                .isEqualTo(new Outcome(0, FROM_JAVA.repeat(5) + "0 attached\n", ""));
    }

    @Test
    void tenonThatCanBeUnloadedHasGatesToo() {
        assertThat(upcalls("in-copy call on_new_thread count-threads in_exit_handler exit"))
                .isEqualTo(new Outcome(3, FROM_JAVA.repeat(2) + "0 attached\n" + ZEROS, ""));
    }

    @Test
    void unwinderKnowsTheGates() {
        assertThat(upcalls("find_frame return").output()).isEqualTo("described\n");
    }

    @ParameterizedTest
    @CsvSource({"return, 0", "exit, 3", "halt, 4", "SIGTERM, 143"})
    void upcallsReturnZeroOnceJavaCannotRun(String ending, int status) {
        assertThat(upcalls("in_exit_handler in_destructor " + ending))
                .isEqualTo(new Outcome(status, ZEROS.repeat(2), ""));
    }

    @Test
    void otherThreadsGetZeroOnceTheJvmIsDestroyed() {
        assertThat(upcalls("in_thread_destructor on_new_thread_at_exit return"))
                .isEqualTo(new Outcome(0, ZEROS.repeat(2), ""));
    }

    @Test
    void nativeExitLeavesJavaRunning() {
        assertThat(upcalls("in_exit_handler native_exit return")).isEqualTo(new Outcome(6, FROM_JAVA, ""));
    }

    @Test
    void hostThatClosesDuringShutdownLeavesItsPointersReturningZero() {
        assertThat(upcalls("in_exit_handler close-in-hook exit")).isEqualTo(new Outcome(3, ZEROS, ""));
    }

    @Test
    void nothingStaysOfAClosedArenasUpcalls() {
        assertThat(shop.java(List.of(), PassingUpcalls.class, "churn").output())
                .isEqualTo("addresses are reused: true\ntargets are collected: true\n");
    }

    @Test
    void gatesWaitForAnArenaThatOutlivesTheHost() {
        assertThat(shop.java(List.of(), PassingUpcalls.class, "outlive").output())
                .isEqualTo("7\n[]\n");
    }

    @Test
    void openArenaDoesNotPinTenon() {
        assertThat(shop.java(List.of(), PassingUpcalls.class, "unload").output())
                .isEqualTo("7\nTenon is collected: true\n");
    }

    @Test
    void hostWithoutUpcallsLoadsNoGates() {
        Outcome outcome = shop.java(List.of("-Xlog:class+load"), PassingUpcalls.class, "none");
        assertThat(outcome.output()).contains("ProcessHost").doesNotContain("Gate", "Standalone", "LastHook");
    }
}
