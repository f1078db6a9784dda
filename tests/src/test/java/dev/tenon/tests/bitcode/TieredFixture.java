package dev.tenon.tests.bitcode;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import java.lang.foreign.FunctionDescriptor;
import java.nio.file.Path;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;

/** The base of tests of {@link InputOption#TIERED}. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class TieredFixture extends IrFixture {
    /** Has clang take a source as C++. */
    static final String CXX = "--driver-mode=g++";

    /** Enough for {@code work} to make any module of these tests hot. */
    static final int MUCH_WORK = 3_000_000;

    /** {@code OPTIMIZED} is 1 in optimized code alone, and {@code ONLY_OPTIMIZED} is not even in the quick version. */
    private static final String PROBES = """
            static int is_known(int x) { return __builtin_constant_p(x); }
            #define OPTIMIZED is_known(1)
            #define ONLY_OPTIMIZED(statement) \\
                static void if_known(int x) { if (__builtin_constant_p(x)) { statement; } } \\
                void only_optimized(void) { if_known(1); }
            #ifdef __cplusplus
            extern "C" {
            #endif
            int optimized(int unused) { return OPTIMIZED; }
            int work(int rounds) { volatile int done = 0; while (done < rounds) done = done + 1; return done; }
            #ifdef __cplusplus
            }
            #endif
            """;

    /** Bitcode that has the probes, and that no optimizer has seen. */
    final Path module(String name, String source, String... flags) {
        return raw(name, PROBES + source, flags);
    }

    final Path raw(String name, String source, String... flags) {
        Stream<String> own = Stream.of("-O2", "-Xclang", "-disable-llvm-passes");
        return bitcode(name, source, Stream.concat(own, Stream.of(flags)).toArray(String[]::new));
    }

    /** Through the library, so that it may be isolated. */
    static int call(Library library, String function, int argument) {
        try {
            return (int) library.downcall(library.findOrThrow(function), FunctionDescriptor.of(JAVA_INT, JAVA_INT))
                    .invokeExact(argument);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    static boolean isOptimized(Library library) {
        return call(library, "optimized", 0) == 1;
    }

    /** Returns when the optimized version has taken over. Its last function is switched a moment after its first. */
    static void heat(Library library) {
        await(() -> call(library, "work", MUCH_WORK) == MUCH_WORK && isOptimized(library));
        var _ = library.symbols(); // The switch holds the lock that this needs.
    }

    static void await(BooleanSupplier condition) {
        try {
            while (!condition.getAsBoolean()) {
                Thread.sleep(5);
            }
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }
}
