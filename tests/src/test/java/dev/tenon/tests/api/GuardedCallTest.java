package dev.tenon.tests.api;

import static dev.tenon.tests.api.Threads.start;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tenon.core.Library;
import dev.tenon.core.NativeException;
import dev.tenon.core.Unit;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GuardedCallTest extends SessionFixture {
    private static final FunctionDescriptor INT_OF_INT = FunctionDescriptor.of(JAVA_INT, JAVA_INT);

    private static void assertThrows(String type, String what, ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        NativeException.class,
                        thrown -> assertThat(List.of(thrown.type(), thrown.what()))
                                .containsExactly(type, what));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void exceptionHasItsTypeAndWhat(boolean staticRuntime) throws Throwable {
        library.add(cxx("a", """
                #include <exception>
                #include <stdexcept>
                #include <vector>
                namespace app { template <class T> struct Plain { T value; }; }
                namespace { struct Local : std::runtime_error { Local() : runtime_error("local") {} }; }
                struct Other { long padding[3]; virtual ~Other() {} };
                struct Multiple : Other, std::runtime_error { Multiple() : runtime_error("multiple") {} };
                struct Virtual : Other, virtual std::exception { const char *what() const noexcept override { return "virtual"; } };
                struct Private : private std::runtime_error { Private() : runtime_error("private") {} };
                API int run(int which) {
                    switch (which) {
                    case 1: throw std::out_of_range("größe");
                    case 2: throw 7;
                    case 3: throw "text";
                    case 4: throw app::Plain<int>{1};
                    case 5: throw Multiple();
                    case 6: throw Virtual();
                    case 7: try { throw std::logic_error("again"); } catch (...) { throw; }
                    case 8: std::rethrow_exception(std::make_exception_ptr(Multiple()));
                    case 9: throw Local();
                    case 10: throw Private();
                    case 11: return *new char[1L << 60 | which];
                    }
                    return std::uncaught_exceptions() + !!std::current_exception();
                }
                """, "-O0"));
        if (staticRuntime) {
            library.addLibrary(":libstdc++.a");
        }
        MethodHandle run = library.guardedDowncall(library.findOrThrow("run"), INT_OF_INT);
        assertThrows("std::out_of_range", "größe", () -> run.invoke(1));
        assertThrows("int", "", () -> run.invoke(2));
        assertThrows("char const*", "", () -> run.invoke(3));
        assertThrows("app::Plain<int>", "", () -> run.invoke(4));
        assertThrows("Multiple", "multiple", () -> run.invoke(5));
        assertThrows("Virtual", "virtual", () -> run.invoke(6));
        assertThrows("std::logic_error", "again", () -> run.invoke(7));
        assertThrows("Multiple", "multiple", () -> run.invoke(8));
        assertThrows("(anonymous namespace)::Local", "local", () -> run.invoke(9));
        assertThrows("Private", "", () -> run.invoke(10));
        assertThrows("std::bad_alloc", "std::bad_alloc", () -> run.invoke(11));
        assertThat((int) run.invokeExact(0)).as("exceptions still in flight").isZero();
    }

    @Test
    void stackIsUnwoundAndTheExceptionIsDestroyed() {
        library.add(
                cxx(
                        "a",
                        "struct Noisy { const char *name; ~Noisy() { note(name); } }; API void run() { Noisy local{\"local\"}; throw Noisy{\"thrown\"}; }"));
        MethodHandle run = library.guardedDowncall(library.findOrThrow("run"), FunctionDescriptor.ofVoid());
        assertThrows("Noisy", "", () -> run.invoke());
        assertThat(notes).containsExactly("local", "thrown");
    }

    @Test
    void argumentsOnTheStackArrive() throws Throwable {
        library.add(cxx("a", """
                API double mix(long a, long b, long c, long d, long e, long f, long g, long h, double p, double q,
                               double r, double s, double t, double u, double v, double w, double x, int last) {
                    if (last < 0) throw last;
                    return a + 2 * f + 3 * g + 4 * h + p + 2 * w + 3 * x + last;
                }
                """));
        List<MemoryLayout> layouts = new ArrayList<>(Collections.nCopies(8, JAVA_LONG));
        layouts.addAll(Collections.nCopies(9, JAVA_DOUBLE));
        layouts.add(JAVA_INT);
        MethodHandle mix = MethodHandles.insertArguments(
                library.guardedDowncall(
                        library.findOrThrow("mix"),
                        FunctionDescriptor.of(JAVA_DOUBLE, layouts.toArray(MemoryLayout[]::new))),
                0,
                1L,
                0L,
                0L,
                0L,
                0L,
                10L,
                100L,
                1000L,
                0.5,
                0.0,
                0.0,
                0.0,
                0.0,
                0.0,
                0.0,
                0.125,
                10000.0);
        assertThat((double) mix.invokeExact(4)).isEqualTo(34325.75);
        assertThrows("int", "", () -> mix.invoke(-1));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 5})
    void structsPassAndReturnByValue(int words) throws Throwable {
        library.add(cxx("a", """
                struct S { long v[WORDS]; };
                API S scale(S s, int by) { if (!by) throw by; for (long &v : s.v) v *= by; return s; }
                """, "-DWORDS=" + words));
        StructLayout struct = MemoryLayout.structLayout(MemoryLayout.sequenceLayout(words, JAVA_LONG));
        MethodHandle scale =
                library.guardedDowncall(library.findOrThrow("scale"), FunctionDescriptor.of(struct, struct, JAVA_INT));
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment value = arena.allocateFrom(
                    JAVA_LONG, LongStream.rangeClosed(1, words).toArray());
            assertThat(((MemorySegment) scale.invoke(arena, value, 3)).toArray(JAVA_LONG))
                    .isEqualTo(LongStream.rangeClosed(1, words).map(v -> 3 * v).toArray());
            assertThrows("int", "", () -> scale.invoke(arena, value, 0));
        }
    }

    @Test
    void variadicFunctionGetsItsArgumentsAndErrnoIsCaptured() throws Throwable {
        library.add(c("a", """
                #include <errno.h>
                #include <stdarg.h>
                double sum(int count, ...) {
                    va_list rest;
                    va_start(rest, count);
                    double total = 0;
                    while (count--) total += va_arg(rest, double);
                    errno = 33;
                    return total;
                }
                """));
        MethodHandle sum = library.guardedDowncall(
                library.findOrThrow("sum"),
                FunctionDescriptor.of(JAVA_DOUBLE, JAVA_INT, JAVA_DOUBLE, JAVA_DOUBLE),
                Linker.Option.firstVariadicArg(1),
                Linker.Option.captureCallState("errno"));
        MemorySegment state = Arena.ofAuto().allocate(Linker.Option.captureStateLayout());
        assertThat((double) sum.invokeExact(state, 2, 1.5, 2.25)).isEqualTo(3.75);
        assertThat(state.get(JAVA_INT, 0)).isEqualTo(33);
    }

    @Test
    void eachThreadGetsItsOwnException() {
        library.add(cxx("a", "API int run(int x) { if (x % 3 == 1) throw 1; if (x % 3 == 2) throw 1.0; return x; }"));
        MethodHandle run = library.guardedDowncall(library.findOrThrow("run"), INT_OF_INT);
        List<Future<List<String>>> results = IntStream.range(0, 6)
                .mapToObj(x -> start(
                        x < 3 ? Thread.ofVirtual() : Thread.ofPlatform(),
                        () -> Stream.generate(() -> catchThrowable(() -> run.invoke(x)))
                                .limit(200)
                                .map(thrown -> thrown == null ? "none" : thrown.getMessage())
                                .distinct()
                                .toList()))
                .toList();
        assertThat(results.stream().map(Threads::join).flatMap(List::stream))
                .containsExactly("none", "int", "double", "none", "int", "double");
    }

    @Test
    void destructorOfTheExceptionMayMakeAGuardedCallOfItsOwn() {
        library.add(cxx(
                "a", "struct Noisy { ~Noisy() { hook(0); } }; API int run(int x) { if (x) throw Noisy(); return 5; }"));
        MethodHandle run = library.guardedDowncall(library.findOrThrow("run"), INT_OF_INT);
        hook = _ -> {
            notes.add(String.valueOf(catchThrowable(() -> run.invoke(0))));
            return 0;
        };
        assertThrows("Noisy", "", () -> run.invoke(1));
        assertThat(notes).containsExactly("null");
    }

    @Test
    void exceptionThatIsThrownAgainUnderItsHandlerStaysWithThatHandler() throws Throwable {
        library.add(cxx("a", """
                #include <exception>
                struct Noisy { ~Noisy() { note("destroyed"); } };
                API int run(int again) {
                    if (again) throw;
                    try { throw Noisy(); } catch (...) { hook(0); note("handled"); }
                    return std::uncaught_exceptions() + !!std::current_exception();
                }
                """));
        MethodHandle run = library.guardedDowncall(library.findOrThrow("run"), INT_OF_INT);
        hook = _ -> {
            notes.add(catchThrowable(() -> run.invoke(1)).getMessage());
            return 0;
        };
        assertThat((int) run.invokeExact(0)).isZero();
        assertThat(notes).containsExactly("Noisy", "handled", "destroyed");
    }

    @Test
    void handleGuardsItsUnitAndDiesWithIt() throws Throwable {
        Unit unit = library.add(c("a", "int run(int x) { return hook(x); }"));
        MethodHandle run = library.guardedDowncall(library.findOrThrow("run"), INT_OF_INT);
        hook = x -> catchThrowable(unit::close) instanceof IllegalStateException ? x : -1;
        assertThat((int) run.invokeExact(3)).isEqualTo(3);
        unit.close();
        assertThatIllegalStateException().isThrownBy(() -> run.invoke(3));
    }

    @Test
    void handleMadeBeforeTheCxxRuntimeWasNeededCatchesToo() throws Throwable {
        library.add(c("a", "int (*target)(int); int run(int x) { return target(x) + 1; }"));
        MethodHandle run = library.guardedDowncall(library.findOrThrow("run"), INT_OF_INT);
        Library other = newLibrary("other");
        other.add(cxx(
                "b",
                "#include <exception>\nAPI int thrower(int x) { if (x) throw x; return std::uncaught_exceptions(); }"));
        store(library.findOrThrow("target"), other.findOrThrow("thrower").address());
        assertThrows("int", "", () -> run.invoke(1));
        assertThat((int) run.invokeExact(0)).isEqualTo(1);
    }

    @Test
    void pointerThatTheCodeReturnsCanBeGuarded() throws Throwable {
        library.add(cxx("a", """
                static int hidden(int x) { if (x) throw x; return 7; }
                extern "C" void *pick() { return (void *)hidden; }"""));
        MemorySegment pointer = (MemorySegment)
                library.downcall(library.findOrThrow("pick"), FunctionDescriptor.of(ValueLayout.ADDRESS))
                        .invokeExact();
        MethodHandle run = library.guardedDowncall(pointer, INT_OF_INT);
        assertThrows("int", "", () -> run.invoke(1));
        assertThat((int) run.invokeExact(0)).isEqualTo(7);
    }

    @Test
    void criticalCallIsRefused() {
        library.add(c("a", "int run(int x) { return x; }"));
        assertThatIllegalArgumentException()
                .isThrownBy(() ->
                        library.guardedDowncall(library.findOrThrow("run"), INT_OF_INT, Linker.Option.critical(false)));
    }
}
