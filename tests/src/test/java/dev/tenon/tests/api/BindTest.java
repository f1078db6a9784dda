package dev.tenon.tests.api;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.LinkException;
import dev.tenon.core.NativeException;
import dev.tenon.core.Problem;
import dev.tenon.core.ReplaceableUnit;
import dev.tenon.core.Unit;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;
import java.util.function.LongUnaryOperator;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls through interfaces. */
class BindTest extends SessionFixture {
    interface Text {
        long length(String text);

        MemorySegment skip(MemorySegment text, int count);
    }

    interface Kernels extends Text, Comparator<Integer> {
        void scale(MemorySegment values, long count, double factor);

        int order(String first, int gap, String second);

        default long twiceTheLength(String text) {
            return 2 * length(text);
        }

        @Override
        default int compare(Integer first, Integer second) {
            return order(first.toString(), 0, second.toString());
        }
    }

    private static final String KERNELS = """
            #include <string.h>
            long length(const char *text) { return strlen(text); }
            const char *skip(const char *text, int count) { return text + count; }
            void scale(double *values, long count, double factor) { while (count--) values[count] *= factor; }
            int order(const char *first, int gap, const char *second) { return (strcmp(first, second) > 0) + gap; }
            """;

    @Test
    void eachAbstractMethodCallsTheFunctionOfItsName() {
        library.add(c("kernels", KERNELS));
        Kernels kernels = library.bind(Kernels.class);
        try (Arena arena = session.newArena()) {
            MemorySegment values = arena.allocateFrom(JAVA_DOUBLE, 1, 2, 3);
            kernels.scale(values, 3, 1.5);
            assertThat(values.toArray(JAVA_DOUBLE)).containsExactly(1.5, 3, 4.5);
            assertThat(kernels.skip(values, 8).address()).isEqualTo(values.address() + 8);
        }
        assertThat(kernels.twiceTheLength("größe")).isEqualTo(14);
        assertThat(kernels.order("b", 10, "a")).isEqualTo(11);
        assertThat(kernels.compare(1, 2)).isZero();
        assertThat(kernels).hasToString(Kernels.class.getName() + " bound to library main");
        assertThat(kernels.equals(library.bind(Kernels.class))).isFalse();
    }

    @Test
    void textThatCCannotHoldIsRefused() {
        library.add(c("kernels", KERNELS));
        Kernels kernels = library.bind(Kernels.class);
        assertThatThrownBy(() -> kernels.order("a", 0, null))
                .isInstanceOf(NullPointerException.class)
                .hasMessage("argument 3 of Kernels.order is null");
        assertThatThrownBy(() -> kernels.length("a\0b"))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("Text.length has a NUL");
        assertThatThrownBy(() -> kernels.scale(MemorySegment.ofArray(new double[1]), 1, 2))
                .isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void oneFunctionImplementsAnInterfaceOfTheJdk() {
        library.add(c("a", "long square(long x) { return x * x; } long cube(long x) { return x * x * x; }"));
        LongUnaryOperator square = library.bind(LongUnaryOperator.class, "square");
        assertThat(square.andThen(library.bind(LongUnaryOperator.class, "cube")).applyAsLong(-3))
                .isEqualTo(729);
    }

    interface Unfit {
        void fine(int value);

        void array(int[] values);

        String text();
    }

    @Test
    void typesThatCannotBePassedAreAllNamed() {
        assertThatThrownBy(() -> library.bind(Unfit.class))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll("Unfit.array, which takes int[]", "Unfit.text, which returns String")
                .hasMessageNotContaining("fine");
        assertThatThrownBy(() -> library.bind(String.class)).hasMessageContaining("not an interface");
        assertThatThrownBy(() -> library.bind(Text.class, "length")).hasMessageContaining("2 abstract methods");
    }

    @Test
    void missingNamesAreReportedAtOnceAndNothingStarts() {
        library.add(cxx("a", "ANNOUNCE(\"a\") API long length(const char *) { return 0; } void scale() {}"));
        LinkException failure = assertFails(Problem.Kind.UNDEFINED_SYMBOL, () -> library.bind(Kernels.class));
        assertThat(failure.problems()).extracting(Problem::symbol).containsExactly("order", "scale", "skip");
        assertThat(failure).hasMessageContainingAll("no function 'skip' for Text.skip", "extern \"C\"");
        assertThat(notes).isEmpty();
    }

    @Test
    void variableIsNotCalled() {
        library.add(c("a", "int counter = 1;"));
        assertThat(assertFails(Problem.Kind.UNSUPPORTED, () -> library.bind(Runnable.class, "counter")))
                .hasMessageContaining("'counter' is a variable, but Runnable.run calls it");
    }

    @Test
    void exceptionBecomesANativeException() {
        library.add(cxx("a", """
                #include <stdexcept>
                API int positive(int x) { if (x < 0) throw std::domain_error("negative"); return x; }
                """));
        IntUnaryOperator positive = library.bind(IntUnaryOperator.class, "positive");
        assertThatThrownBy(() -> positive.applyAsInt(-1))
                .isInstanceOf(NativeException.class)
                .hasMessage("std::domain_error: negative");
        assertThat(positive.applyAsInt(4)).isEqualTo(4);
    }

    @Test
    void callAfterTheCloseOfItsUnitThrows() {
        Unit first = library.add(c("first", "int one(void) { return 1; }"));
        library.add(c("second", "int two(void) { return 2; }"));
        IntSupplier one = library.bind(IntSupplier.class, "one");
        IntSupplier two = library.bind(IntSupplier.class, "two");
        first.close();
        library.add(c("again", "int one(void) { return 11; }"));
        assertThatThrownBy(one::getAsInt)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageEndingWith("first.o is closed");
        assertThat(two.getAsInt()).isEqualTo(2);
        library.close();
        assertThatThrownBy(two::getAsInt).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(() -> library.bind(IntSupplier.class, "two")).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void closeDuringACallIsRefusedAndCostsNoBinding() {
        library.add(c("busy", "int busy(int x) { return hook(x); }"));
        library.add(c("idle", "int idle(void) { return 5; }"));
        IntUnaryOperator busy = library.bind(IntUnaryOperator.class, "busy");
        IntSupplier idle = library.bind(IntSupplier.class, "idle");
        hook = argument -> {
            assertThatThrownBy(library::close).hasMessageContaining("a call into it is under way");
            assertThatThrownBy(session::close).isInstanceOf(IllegalStateException.class);
            return idle.getAsInt() + argument;
        };
        assertThat(busy.applyAsInt(1)).isEqualTo(6);
        assertThat(busy.applyAsInt(2)).isEqualTo(7);
    }

    @Test
    @OwnJvm
    void callsThatRaceWithACloseEndRightOrAreRefused() throws Exception {
        byte[] object = bytes(c("a", "static volatile int step = 1; int next(int x) { return x + step; }"));
        try (ExecutorService virtual = Executors.newVirtualThreadPerTaskExecutor();
                ExecutorService platform = Executors.newSingleThreadExecutor()) {
            for (int round = 0; round < 200; round++) {
                Library racing = newLibrary("racing");
                racing.add(object);
                IntUnaryOperator next = racing.bind(IntUnaryOperator.class, "next");
                CountDownLatch calling = new CountDownLatch(1);
                Runnable caller = () -> assertThatThrownBy(() -> {
                            for (int i = 0; next.applyAsInt(i) == i + 1; i++) {
                                calling.countDown();
                                LockSupport.parkNanos(1000);
                            }
                        })
                        .isInstanceOf(IllegalStateException.class);
                List<Future<?>> callers = List.of(virtual.submit(caller), platform.submit(caller));
                calling.await();
                assertThat(racing.closeWhenIdle(Duration.ofSeconds(60))).isTrue();
                for (Future<?> ended : callers) {
                    ended.get();
                }
            }
        }
    }

    @Test
    @InProcess("the JDK's hold on an arena")
    void libraryThatIsTiedToAnArenaIsCalledOnItsTerms() {
        IntUnaryOperator bound;
        try (Arena arena = Arena.ofConfined()) {
            Library tied = newLibrary("tied", LibraryOption.tiedTo(arena));
            tied.add(c("a", "ANNOUNCE(\"a\") int run(int x) { return hook(x); }"));
            IntUnaryOperator run = tied.bind(IntUnaryOperator.class, "run");
            assertThatThrownBy(() -> CompletableFuture.supplyAsync(() -> run.applyAsInt(1))
                            .join())
                    .hasCauseInstanceOf(WrongThreadException.class);
            hook = argument -> catchThrowableOfType(IllegalStateException.class, arena::close) == null ? 0 : argument;
            assertThat(run.applyAsInt(3)).isEqualTo(3);
            bound = run;
        }
        assertThat(notes).containsExactly("+a", "-a");
        assertThatThrownBy(() -> bound.applyAsInt(1)).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void lazyCodeIsLinkedByItsFirstCall() {
        library.add(c("a", "ANNOUNCE(\"a\") double half(double x) { return x / 2; }"), InputOption.LAZY);
        DoubleUnaryOperator half = library.bind(DoubleUnaryOperator.class, "half");
        assertThat(half.applyAsDouble(5)).isEqualTo(2.5);
        assertThat(notes).containsExactly("+a");
    }

    private static byte[] ir(String text) {
        return text.getBytes(UTF_8);
    }

    interface Mistaken {
        long narrow(long value);

        long swapped(long count, MemorySegment values);

        long right(MemorySegment values, String name);

        int variadic(MemorySegment format);

        void large(MemorySegment result);

        int fast(int value);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void signaturesThatDisagreeWithTheIrAreAllNamed(boolean lazy) {
        library.add("query.ll", ir("""
                define i32 @narrow(i32 %x) { ret i32 %x }
                define i64 @swapped(ptr %values, i64 %count) { ret i64 %count }
                define noundef i64 @right(ptr noalias %values, ptr nonnull %name) { ret i64 0 }
                define i32 @variadic(ptr %format, ...) { ret i32 0 }
                define void @large(ptr sret([4 x i64]) %result) { ret void }
                define fastcc i32 @fast(i32 %x) { ret i32 %x }
                """), lazy ? new InputOption[] {InputOption.LAZY} : new InputOption[0]);
        LinkException failure = assertFails(Problem.Kind.UNSUPPORTED, () -> library.bind(Mistaken.class));
        assertThat(failure.problems())
                .extracting(Problem::toString)
                .containsExactly(
                        "query.ll: 'fast' is fastcc i32 (i32), but Mistaken.fast calls it as i32 (i32)",
                        "query.ll: 'large' is void (ptr sret), but Mistaken.large calls it as void (ptr)",
                        "query.ll: 'narrow' is i32 (i32), but Mistaken.narrow calls it as i64 (i64)",
                        "query.ll: 'swapped' is i64 (ptr, i64), but Mistaken.swapped calls it as i64 (i64, ptr)",
                        "query.ll: 'variadic' is i32 (ptr, ...), but Mistaken.variadic calls it as i32 (ptr)");
    }

    interface Narrow {
        int unsigned(byte value);

        int signed(char value);

        boolean odd(int value);
    }

    @Test
    void narrowValuesArePassedAsTheIrExpects() {
        library.add("narrow.ll", ir("""
                define i32 @unsigned(i8 zeroext %x) { %wide = zext i8 %x to i32  ret i32 %wide }
                define i32 @signed(i16 signext %x) { %wide = sext i16 %x to i32  ret i32 %wide }
                define i1 @odd(i32 %x) { %bit = trunc i32 %x to i1  ret i1 %bit }
                """));
        Narrow narrow = library.bind(Narrow.class);
        assertThat(narrow.unsigned((byte) 200)).isEqualTo(200);
        assertThat(narrow.signed((char) 0xffff)).isEqualTo(-1);
        assertThat(List.of(narrow.odd(2), narrow.odd(3))).containsExactly(false, true);
    }

    @Test
    void replacedCodeIsCalledAndKeepsItsSignature() {
        ReplaceableUnit unit = library.addReplaceable("v1.ll", ir("define i64 @f(i64 %x) { ret i64 %x }"));
        LongUnaryOperator f = library.bind(LongUnaryOperator.class, "f");
        unit.replace(
                "v2.ll",
                ir("define i64 @f(i64 %x) { %y = add i64 %x, 1  ret i64 %y }"),
                ReplaceableUnit.StaticData.FRESH);
        assertThat(f.applyAsLong(1)).isEqualTo(2);
        assertThat(assertFails(
                        Problem.Kind.ALREADY_BOUND,
                        () -> unit.replace(
                                "v3.ll",
                                ir("define double @f(double %x) { ret double %x }"),
                                ReplaceableUnit.StaticData.FRESH)))
                .hasMessageContaining(
                        "'f' is double (double), but LongUnaryOperator.applyAsLong calls it as i64 (i64)");
        assertFails(Problem.Kind.UNSUPPORTED, () -> library.bind(IntUnaryOperator.class, "f"));
        unit.discardOldVersions();
        assertThat(f.applyAsLong(2)).isEqualTo(3);
    }

    interface Zlib {
        long crc32(long crc, String bytes, int size);
    }

    @ParameterizedTest
    @ValueSource(strings = {"z", ":libz.a"})
    void zlibAgreesWithTheJdk(String name) {
        library.addLibrary(name);
        CRC32 expected = new CRC32();
        expected.update("tenon".getBytes(UTF_8));
        assertThat(library.bind(Zlib.class).crc32(0, "tenon", 5)).isEqualTo(expected.getValue());
    }
}
