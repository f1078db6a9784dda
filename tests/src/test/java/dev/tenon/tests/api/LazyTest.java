package dev.tenon.tests.api;

import static dev.tenon.core.InputOption.LAZY;
import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.Session;
import dev.tenon.core.SymbolState;
import dev.tenon.core.Unit;
import dev.tenon.core.spi.LazyFailureHandler;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class LazyTest extends SessionFixture {
    private final List<String> failures = new CopyOnWriteArrayList<>();
    private volatile LazyFailureHandler onFailure = (_, _, _) -> Optional.empty();

    @Override
    Session.Builder configure(Session.Builder builder) {
        return builder.onLazyFailure((where, function, cause) -> {
            failures.add(function + ": " + cause.getMessage());
            return onFailure.handle(where, function, cause);
        });
    }

    private SymbolState state(String name) {
        return library.state(name).orElseThrow();
    }

    @Test
    void objectIsLinkedAndStartedByItsFirstCall() {
        library.add(c("lazy", "static int n; AT_START(note(\"start\"); n = 40) int f(int x) { return n + x; }"), LAZY);
        MemorySegment f = library.findOrThrow("f");
        assertThat(state("f")).isEqualTo(SymbolState.NEVER_SEARCHED);
        assertThat(notes).isEmpty();

        assertThat(callInt(f, 2)).isEqualTo(42);
        assertThat(callInt(f, 3)).isEqualTo(43);
        assertThat(notes).containsExactly("start");
        assertThat(state("f")).isEqualTo(SymbolState.INITIALIZED);
    }

    @Test
    void onlyTheMembersThatAreCalledAreLinked() {
        library.add(c("main", "int a(int), b(int); int run(int x) { return x ? a(x) : b(x); }"));
        library.add(
                shop.archive(
                        "lib.a",
                        c("a", "int c(int); int a(int x) { return c(x) + 1; }"),
                        c("b", "int missing(void); int b(int x) { return missing(); }"),
                        c("c", "int c(int x) { return 10 * x; }")),
                LAZY);

        assertThat(callInt(library.findOrThrow("run"), 4)).isEqualTo(41);
        assertThat(state("c")).isEqualTo(SymbolState.INITIALIZED);
        assertThat(state("b")).isEqualTo(SymbolState.NEVER_SEARCHED);
    }

    @Test
    void variableLinksItsObjectAtOnce() {
        library.add(c("lazy", "int value; AT_START(value = 7) int f(void) { return value; }"), LAZY);
        library.add(c("user", "extern int value; int run(void) { return value; }"));
        assertThat(callInt(library, "run")).isEqualTo(7);
    }

    @Test
    void initializeStartsLazyObjectsThatHaveInitializersInLinkOrder() {
        library.add(c("a", "ANNOUNCE(\"a\") int a(void) { return 1; }"), LAZY);
        library.add(c("b", "ANNOUNCE(\"b\")"));
        library.add(c("c", "int c(void) { return 1; }"), LAZY);
        library.initialize();
        assertThat(notes).containsExactly("+a", "+b");
        assertThat(state("c")).isEqualTo(SymbolState.NEVER_SEARCHED);
    }

    @Test
    void functionHasOneAddressBeforeAndAfterItIsLinked() {
        library.add(c("lazy", "int f(void) { return 1; } void *own(void) { return f; } void *table[] = {f};"), LAZY);
        library.add(c("user", "int f(void); void *own(void); int same(void) { return own() == f; }"));
        long before = library.findOrThrow("f").address();
        assertThat(callInt(library, "same")).isEqualTo(1);
        assertThat(contents(library.findOrThrow("table")).get(ValueLayout.JAVA_LONG, 0))
                .isEqualTo(before);
    }

    @Test
    void everyArgumentAndErrnoSurviveTheFirstCall() throws IOException {
        String flags = session.classifier().endsWith("x86_64") ? Files.readString(Path.of("/proc/cpuinfo")) : "";
        int bytes = flags.contains(" avx512f ") ? 64 : flags.contains(" avx ") ? 32 : 16;
        String option = bytes == 64 ? "-mavx512f" : bytes == 32 ? "-mavx" : "-O2";
        String shared = "#include <errno.h>\n#include <fenv.h>\n#include <stdarg.h>\nenum { N = " + bytes / 8
                + " }; typedef double v __attribute__((vector_size(8 * N)));"
                + "int wide(long, long, long, long, long, long, long, v, v, v, v, v, v, v, v, long double); int varied(int, ...);";
        library.add(c("wide", shared + """
                int wide(long a, long b, long c, long d, long e, long f, long g, v p, v q, v r, v s, v t, v u, v w, v x, long double y) {
                    v all[] = {p, q, r, s, t, u, w, x};
                    int good = a == 1 && b == 2 && c == 3 && d == 4 && e == 5 && f == 6 && g == 7 && y == 0.5L;
                    for (int i = 0; i < 8 * N; i++) good &= all[i / N][i % N] == i;
                    return good && errno == EDOM && fegetround() == FE_UPWARD;
                }""", option), LAZY);
        library.add(
                c(
                        "varied",
                        shared + "int varied(int n, ...) { va_list a; va_start(a, n); return va_arg(a, double) * n; }",
                        option),
                LAZY);
        library.add(c("user", shared + """
                int run(void) {
                    v all[8];
                    for (int i = 0; i < 8 * N; i++) all[i / N][i % N] = i;
                    fesetround(FE_UPWARD);
                    errno = EDOM;
                    int good = wide(1, 2, 3, 4, 5, 6, 7, all[0], all[1], all[2], all[3], all[4], all[5], all[6], all[7], 0.5L);
                    fesetround(FE_TONEAREST);
                    return good * varied(4, 2.5);
                }""", option));
        assertThat(callInt(library, "run")).isEqualTo(10);
    }

    @Test
    void nativeThreadsThatCallAtOnceAllWaitForOneStart() {
        library.add(
                c(
                        "lazy",
                        "int usleep(int); static int n; AT_START(note(\"start\"); usleep(20000); n = 5) int f(void) { return n; }"),
                LAZY);
        library.add(c("user", """
                #include <pthread.h>
                int f(void);
                static void *call(void *result) { *(int *)result = f(); return 0; }
                int run(void) {
                    pthread_t threads[8];
                    int results[8], sum = 0;
                    for (int i = 0; i < 8; i++) pthread_create(&threads[i], 0, call, &results[i]);
                    for (int i = 0; i < 8; i++) pthread_join(threads[i], 0), sum += results[i];
                    return sum;
                }"""));
        assertThat(callInt(library, "run")).isEqualTo(40);
        assertThat(notes).containsExactly("start");
    }

    @Test
    void constructorMayCallLazyFunctionsThatCallItsObjectBack() {
        library.add(
                c(
                        "a",
                        "int b(void); static int n; int back(void) { return 3; } AT_START(n = b()) int a(void) { return n; }"),
                LAZY);
        library.add(c("b", "int back(void); int b(void) { return back() + 1; }"), LAZY);
        assertThat(callInt(library, "a")).isEqualTo(4);
    }

    @Test
    void destructorMayMakeAFirstCall() {
        library.add(c("user", "void farewell(void); AT_EXIT(farewell()) int run(void) { return 1; }"));
        library.add(c("lazy", "ANNOUNCE(\"lazy\") void farewell(void) { note(\"bye\"); }"), LAZY);
        callInt(library, "run");
        library.close();
        assertThat(notes).containsExactly("+lazy", "bye", "-lazy");
    }

    @Test
    void exceptionPassesThroughAFirstCall() {
        library.add(cxx("lazy", "API int f(int x) { throw x + 1; }"), LAZY);
        library.add(cxx("user", "API int f(int); API int run() { try { return f(4); } catch (int x) { return x; } }"));
        assertThat(callInt(library, "run")).isEqualTo(5);
    }

    @Test
    void lazyFunctionOfAnotherLibraryStaysLazy() {
        Library other = newLibrary("other");
        other.add(c("lazy", "int f(int x) { return x + 1; }"), LAZY);
        library.linkAgainst(other);
        library.add(c("user", "int f(int); int run(int x) { return x ? f(x) : 0; }"));
        assertThat(callInt(library, "run")).isZero();
        assertThat(other.state("f")).contains(SymbolState.NEVER_SEARCHED);
        assertThatThrownBy(other::close).hasMessageContaining("needed by");
        assertThat(callInt(library.findOrThrow("run"), 1)).isEqualTo(2);
    }

    @Test
    void failureReachesTheHandlerWhichMayRedirectTheCall() {
        library.add(c("lazy", "int missing(int); int f(int x) { return missing(x); }"), LAZY);
        library.add(c("fallback", "int fallback(int x) { return -x; }"));
        onFailure = (where, _, _) -> where.find("fallback");
        assertThat(callInt(library.findOrThrow("f"), 3)).isEqualTo(-3);
        assertThat(failures).singleElement().asString().contains("f: ", "lazy.o", "undefined symbol 'missing'");
    }

    @Test
    void lackOfMemoryThatLastsReachesTheHandler() {
        library.add(c("lazy", "int missing(int); int f(int x) { return missing(x); }"), LAZY);
        library.add(c("fallback", "int fallback(int x) { return -x; }"));
        MemorySegment f = library.findOrThrow("f");
        MemorySegment fallback = library.findOrThrow("fallback");
        library.linkAgainst(_ -> {
            throw new OutOfMemoryError("lasting");
        });
        onFailure = (_, _, _) -> Optional.of(fallback);
        assertThat(callInt(f, 3)).isEqualTo(-3);
        assertThat(failures).singleElement().asString().contains("f: ", "lasting");
    }

    @Test
    void recordedLackOfMemoryIsNotWaitedOut() {
        library.add(c("lazy", "int missing(int); int f(int x) { return missing(x); }"), LAZY);
        library.add(c("fallback", "int fallback(int x) { return -x; }"));
        MemorySegment f = library.findOrThrow("f");
        MemorySegment fallback = library.findOrThrow("fallback");
        List<Problem> recorded =
                assertFails(Problem.Kind.UNDEFINED_SYMBOL, library::check).problems();
        List<String> asked = new CopyOnWriteArrayList<>();
        library.linkAgainst(name -> {
            asked.add(name);
            throw new LinkException(recorded, new OutOfMemoryError());
        });
        onFailure = (_, _, _) -> Optional.of(fallback);
        assertThat(callInt(f, 3)).isEqualTo(-3);
        assertThat(asked).containsExactly("missing", "missing");
    }

    @Test
    void handlerMayAddWhatIsMissingAndTryAgain() {
        library.add(c("lazy", "int missing(int); int f(int x) { return missing(x); }"), LAZY);
        Path cure = c("cure", "int missing(int x) { return 2 * x; }");
        onFailure = (where, function, _) -> {
            where.add(cure);
            return where.find(function);
        };
        assertThat(callInt(library.findOrThrow("f"), 3)).isEqualTo(6);
        assertThat(failures).hasSize(1);
    }

    @Test
    void failedLinkLeavesNoStubs() {
        Unit lazy = library.add(c("lazy", "int f(void) { return 8; }"), LAZY);
        Unit user = library.add(c("user", "int f(void), missing(void); int run(void) { return f() + missing(); }"));
        assertFails(Problem.Kind.UNDEFINED_SYMBOL, () -> library.find("run"));
        assertThat(library.memory().total()).isZero();
        user.close();
        assertThat(callInt(library, "f")).isEqualTo(8);
        lazy.close();
        assertThat(library.find("f")).isEmpty();
        assertThat(library.memory().total()).isZero();
    }

    @Test
    void codeThatForksHasEverythingLinkedFirst() {
        library.add(c("a", "int b(void); int a(void) { return b() + 1; }"), LAZY);
        library.add(c("b", "int b(void) { return 20; }"), LAZY);
        library.add(c("early", "int a(void); int (*pointer)(void) = a;"));
        library.findOrThrow("pointer");
        library.add(c("forks", """
                #include <sys/wait.h>
                #include <unistd.h>
                extern int (*pointer)(void);
                int run(void) { int status; int child = fork(); if (!child) _exit(pointer()); waitpid(child, &status, 0); return WEXITSTATUS(status); }"""), LAZY);
        assertThat(state("b")).isEqualTo(SymbolState.NEVER_SEARCHED);
        assertThat(callInt(library, "run")).isEqualTo(21);
    }

    @Test
    void checkFindsWhatALazyCallWouldMeet() {
        library.add(c("lazy", "int missing(void); int f(void) { return missing(); }"), LAZY);
        assertFails(Problem.Kind.UNDEFINED_SYMBOL, library::check);
    }

    @Test
    void bitcodeIsCompiledByItsFirstCall() {
        shop.compile("clang-22", "a.c", "int b(int); int a(int x) { return x ? b(x) : 7; }", "-flto");
        shop.compile("clang-22", "b.c", "int b(int x) { return 3 * x; }", "-flto");
        shop.shell("llvm-ar-22 rcs lib.a a.o b.o").output();
        library.add(shop.path("lib.a"), LAZY);
        MemorySegment a = library.findOrThrow("a");
        assertThat(callInt(a, 0)).isEqualTo(7);
        assertThat(state("b")).isEqualTo(SymbolState.NEVER_SEARCHED);
        assertThat(callInt(a, 2)).isEqualTo(6);
    }
}
