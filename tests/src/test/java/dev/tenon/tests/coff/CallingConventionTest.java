package dev.tenon.tests.coff;

import static java.lang.foreign.MemoryLayout.sequenceLayout;
import static java.lang.foreign.MemoryLayout.structLayout;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_CHAR;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.tests.support.Calls;
import java.lang.foreign.AddressLayout;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.GroupLayout;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Calls between Java, System V and Win64. */
class CallingConventionTest extends CoffFixture {
    private static final int SIGNATURES = 60;

    private record Type(String inC, MemoryLayout layout) {}

    private static final List<Type> TYPES = List.of(
            new Type("_Bool", JAVA_BOOLEAN),
            new Type("signed char", JAVA_BYTE),
            new Type("short", JAVA_SHORT),
            new Type("unsigned short", JAVA_CHAR),
            new Type("long", JAVA_INT),
            new Type("long long", JAVA_LONG),
            new Type("float", JAVA_FLOAT),
            new Type("double", JAVA_DOUBLE),
            new Type("void *", ADDRESS),
            new Type("struct { char a; }", structLayout(JAVA_BYTE)),
            new Type("struct { char a[2]; }", structLayout(sequenceLayout(2, JAVA_BYTE))),
            new Type("struct { char a[3]; }", structLayout(sequenceLayout(3, JAVA_BYTE))),
            new Type("struct { float a; }", structLayout(JAVA_FLOAT)),
            new Type("struct { float a, b; }", structLayout(JAVA_FLOAT, JAVA_FLOAT)),
            new Type("union { double a; int b; }", MemoryLayout.unionLayout(JAVA_DOUBLE, JAVA_INT)),
            new Type("struct { int a[3]; }", structLayout(sequenceLayout(3, JAVA_INT))),
            new Type("struct { double a, b; }", structLayout(JAVA_DOUBLE, JAVA_DOUBLE)),
            new Type("struct { long long a[9]; }", structLayout(sequenceLayout(9, JAVA_LONG))));

    /** The function {@code relay} passes its arguments on to a callback, scribbles on them, and returns its result. */
    private record Signature(int result, List<Integer> arguments) {
        static Signature of(SplittableRandom random) {
            return new Signature(
                    random.nextInt(TYPES.size()),
                    random.ints(random.nextInt(12), 0, TYPES.size()).boxed().toList());
        }

        FunctionDescriptor descriptor() {
            return FunctionDescriptor.of(
                    TYPES.get(result).layout(),
                    arguments.stream().map(type -> TYPES.get(type).layout()).toArray(MemoryLayout[]::new));
        }

        private String each(String separator, Function<Integer, String> text) {
            return IntStream.range(0, arguments.size()).boxed().map(text).collect(Collectors.joining(separator));
        }

        String source(int number) {
            String parameters = each(", ", i -> "t" + arguments.get(i) + " a" + i);
            return "t%d (*next%d)(%s); t%1$d relay%2$d(%3$s) { t%1$d r = next%2$d(%s); %s return r; }%n"
                    .formatted(
                            result,
                            number,
                            parameters,
                            each(", ", i -> "a" + i),
                            each(" ", i -> "*(volatile char *)&a" + i + " = 0;"));
        }
    }

    @Test
    void everyArgumentAndResultCrossesBothWays() throws Throwable {
        SplittableRandom random = new SplittableRandom(64);
        List<Signature> signatures = IntStream.range(0, SIGNATURES)
                .mapToObj(_ -> Signature.of(random))
                .toList();
        StringBuilder source = new StringBuilder();
        IntStream.range(0, TYPES.size())
                .forEach(i ->
                        source.append("typedef %s t%d;%n".formatted(TYPES.get(i).inC(), i)));
        IntStream.range(0, SIGNATURES)
                .forEach(i -> source.append(signatures.get(i).source(i)));
        Library library = library(coff("relays.c", source.toString()));
        try (Arena arena = Arena.ofConfined()) {
            for (int i = 0; i < SIGNATURES; i++) {
                relay(library, i, signatures.get(i).descriptor(), random, arena);
            }
        }
    }

    private void relay(Library library, int number, FunctionDescriptor descriptor, SplittableRandom random, Arena arena)
            throws Throwable {
        MemoryLayout resultLayout = descriptor.returnLayout().orElseThrow();
        Object result = valueOf(resultLayout, random, arena);
        List<Object> arguments = new ArrayList<>();
        descriptor.argumentLayouts().forEach(layout -> arguments.add(valueOf(layout, random, arena)));
        List<String> sent = arguments.stream().map(CallingConventionTest::show).toList();
        List<String> received = new ArrayList<>();
        Function<Object[], Object> callback = values -> {
            List.of(values).forEach(value -> received.add(show(value)));
            return result;
        };
        MethodHandle target = MethodHandles.publicLookup()
                .findVirtual(Function.class, "apply", MethodType.genericMethodType(1))
                .bindTo(callback)
                .asType(MethodType.methodType(Object.class, Object[].class))
                .asCollector(Object[].class, arguments.size())
                .asType(descriptor.toMethodType());
        library.findOrThrow("next" + number).set(ADDRESS, 0, library.upcall(target, descriptor, thrownInUpcalls::add));

        List<Object> all = new ArrayList<>(resultLayout instanceof GroupLayout ? List.of(arena) : List.of());
        all.addAll(arguments);
        MethodHandle handle = library.downcall(library.findOrThrow("relay" + number), descriptor);
        assertThat(handle.type())
                .isEqualTo(
                        Linker.nativeLinker().downcallHandle(descriptor).type().dropParameterTypes(0, 1));
        assertThat(show(handle.invokeWithArguments(all)))
                .as("the result of %s", descriptor)
                .isEqualTo(show(result));
        assertThat(received).as("the arguments of %s", descriptor).isEqualTo(sent);
        assertThat(arguments.stream().map(CallingConventionTest::show))
                .as("the caller's own")
                .isEqualTo(sent);
    }

    private static Object valueOf(MemoryLayout layout, SplittableRandom random, Arena arena) {
        MemorySegment bytes = arena.allocate(layout);
        for (long at = 0; at < bytes.byteSize(); at++) {
            bytes.set(JAVA_BYTE, at, (byte) random.nextInt());
        }
        return switch (layout) {
            case ValueLayout.OfBoolean _ -> random.nextBoolean();
            case AddressLayout _ -> MemorySegment.ofAddress(random.nextLong());
            case ValueLayout value -> value.varHandle().get(bytes, 0L);
            default -> bytes;
        };
    }

    private static String show(Object value) {
        if (value instanceof MemorySegment segment) {
            return segment.byteSize() == 0
                    ? "@" + segment.address()
                    : HexFormat.of().formatHex(segment.toArray(JAVA_BYTE));
        }
        return value.toString();
    }

    @Test
    void aVariadicFunctionFindsItsDoublesAndErrnoIsCaptured() throws Throwable {
        Library library = library(coff("sum.c", """
                #include <stdarg.h>
                int *_errno(void);
                double sum(int count, ...) {
                    va_list rest;
                    va_start(rest, count);
                    double total = 0;
                    for (int i = 0; i < count; i++) total += i % 2 ? va_arg(rest, int) : va_arg(rest, double);
                    *_errno() = count;
                    return total;
                }
                typedef struct { double values[3]; } triple;
                triple spread(int error, ...) { *_errno() = error; return (triple){{1, 2, 3}}; }"""));
        Linker.Option errno = Linker.Option.captureCallState("errno");
        VarHandle error = Linker.Option.captureStateLayout().varHandle(MemoryLayout.PathElement.groupElement("errno"));
        MethodHandle sum = library.downcall(
                library.findOrThrow("sum"),
                FunctionDescriptor.of(JAVA_DOUBLE, JAVA_INT, JAVA_DOUBLE, JAVA_INT, JAVA_DOUBLE, JAVA_INT, JAVA_DOUBLE),
                Linker.Option.firstVariadicArg(1),
                errno);
        MethodHandle spread = library.downcall(
                library.findOrThrow("spread"),
                FunctionDescriptor.of(structLayout(sequenceLayout(3, JAVA_DOUBLE)), JAVA_INT),
                errno);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment state = arena.allocate(Linker.Option.captureStateLayout());
            assertThat((double) sum.invokeExact(state, 5, 0.5, 10, 0.25, 100, 0.125))
                    .isEqualTo(110.875);
            assertThat((int) error.get(state, 0L)).isEqualTo(5);
            assertThat(((MemorySegment) spread.invoke(arena, state, 7)).toArray(JAVA_DOUBLE))
                    .containsExactly(1, 2, 3);
            assertThat((int) error.get(state, 0L)).isEqualTo(7);
        }
    }

    @Test
    void anUpcallKeepsTheRegistersThatWin64Preserves() throws Throwable {
        Library library = library(coff("keep.c", """
                int run(int seed) {
                    register long long a __asm__("rsi") = seed + 1, b __asm__("rdi") = seed + 2;
                    register double c __asm__("xmm6") = seed + 3, d __asm__("xmm15") = seed + 4;
                    __asm__ volatile("" : "+r"(a), "+r"(b), "+x"(c), "+x"(d));
                    note(seed);
                    __asm__ volatile("" : "+r"(a), "+r"(b), "+x"(c), "+x"(d));
                    return a * 1000 + b * 100 + c * 10 + d;
                }"""));
        assertThat(call(library, "run", 1)).isEqualTo(2345);
        assertThat(notes).containsExactly(1);
    }

    @Test
    void anUpcallBeforeTheFirstInputCannotReachWin64Code() {
        Path object = coff("apply.c", "int apply(int (*f)(int)) { return f(21); }");
        Library library = session.newLibrary("early");
        var _ = library.upcall(MethodHandles.identity(int.class), INT_OF_INT, Throwable::printStackTrace);
        assertThatThrownBy(() -> library.add(object))
                .isInstanceOf(LinkException.class)
                .hasMessageContainingAll(
                        "has made an upcall in the host's calling convention", "LibraryOption.formatOf");
    }

    @Test
    void aHandleThrowsOnceItsLibraryHasClosed() throws Throwable {
        Library library = library(coff("twice.c", "int twice(int n) { return 2 * n; }"));
        MethodHandle twice = library.guardedDowncall(library.findOrThrow("twice"), INT_OF_INT);
        assertThat((int) twice.invokeExact(21)).isEqualTo(42);
        library.close();
        assertThatIllegalStateException().isThrownBy(() -> twice.invoke(1));
    }

    @Test
    void oneSessionHoldsEveryFormatAndJavaCallsEachInTheSameWay() throws Throwable {
        String source = "double mix(int a, double b, int c, double d, int e) { return BASE + a * b + c * d + e; }";
        List<Path> objects = List.of(
                shop.compile("clang-22", "elf.c", source, "-DBASE=100"),
                shop.compile("clang-22", "macho.c", source, "-DBASE=200", "--target=x86_64-apple-macos11"),
                coff("coff.c", source, "-DBASE=300"));
        FunctionDescriptor descriptor =
                FunctionDescriptor.of(JAVA_DOUBLE, JAVA_INT, JAVA_DOUBLE, JAVA_INT, JAVA_DOUBLE, JAVA_INT);
        List<Double> results = new ArrayList<>();
        for (Library library : objects.stream().map(this::library).toList()) {
            results.add((double)
                    library.downcall(library.findOrThrow("mix"), descriptor).invokeExact(2, 1.5, 4, 0.25, 5));
        }
        assertThat(results).containsExactly(109.0, 209.0, 309.0);
    }

    @Test
    void variablesCrossConventionsButFunctionsDoOnlyWhenAdapted() {
        Library linux = library(c("linux", "int level = 7; int square(int n) { return n * n; }"));
        Library windows = library(
                coff("reads.c", "__declspec(dllimport) int level; int width = 3; int get(void) { return level; }"),
                coff("calls.c", "int square(int); int run(int n) { return square(n); }"));
        windows.linkAgainst(linux);
        assertThat(call(windows, "get")).isEqualTo(7);
        assertThat(failureOf(Problem.Kind.UNSUPPORTED, () -> windows.find("run")))
                .contains(
                        "calls.o: uses the Win64 calling convention, but the function 'square' from",
                        "linux.o uses the host's");

        MethodHandle square = linux.downcall(linux.findOrThrow("square"), INT_OF_INT);
        windows.define("square", windows.upcall(square, INT_OF_INT, thrownInUpcalls::add));
        assertThat(call(windows, "run", 9)).isEqualTo(81);

        Library back = library(
                c("reads_back", "extern int width; int get_width(void) { return width; }", "-fPIC"),
                c("calls_back", "int run(int); int again(int n) { return run(n); }"));
        back.linkAgainst(windows);
        assertThat(Calls.callInt(back, "get_width")).isEqualTo(3);
        assertThat(failureOf(Problem.Kind.UNSUPPORTED, () -> back.find("again")))
                .contains("'run'", "uses the Win64");
    }

    @Test
    void anAddressOfTheHostsCodeIsRefusedHoweverItIsGiven() {
        Path caller = coff("caller.c", "int given(int); int run(int n) { return given(n); }");
        MemorySegment stub = session.upcall(MethodHandles.identity(int.class), INT_OF_INT, thrownInUpcalls::add);
        MemorySegment ofElf = library(c("elf", "int f(int n) { return n; }")).findOrThrow("f");
        for (MemorySegment function : List.of(stub, ofElf)) {
            Library library = library(caller);
            library.define("given", function);
            assertThat(failureOf(Problem.Kind.UNSUPPORTED, library::initialize)).contains("'given'", "upcall");
        }
        Library looking = library(
                coff("imports.c", "__declspec(dllimport) int getppid(void); int run(void) { return getppid(); }"));
        looking.linkAgainst(Linker.nativeLinker().defaultLookup());
        assertThat(failureOf(Problem.Kind.UNSUPPORTED, looking::initialize))
                .contains("getppid", "from a symbol lookup");

        Library accepted = library(caller);
        accepted.define(
                "given",
                library(coff("other.c", "int f(int n) { return n + 1; }")).findOrThrow("f"));
        assertThat(call(accepted, "run", 1)).isEqualTo(2);
    }
}
