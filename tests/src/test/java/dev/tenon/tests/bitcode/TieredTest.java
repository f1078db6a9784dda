package dev.tenon.tests.bitcode;

import static dev.tenon.core.InputOption.TIERED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.Session;
import dev.tenon.core.Symbol;
import dev.tenon.core.SymbolState;
import dev.tenon.core.Unit;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A tiered module gets faster, and nothing else about it changes. */
class TieredTest extends TieredFixture {
    private static final String STATE = """
            void note(int);
            int global = 1, tentative;
            __attribute__((weak)) int feeble = 1;
            static int local = 1;
            static __thread int own_per_thread = 1;
            __thread int per_thread = 1;
            static const struct { int kind; } sentinel = {7};
            static const char *const name = "name";
            static int callback(int x) { return x + 100 * OPTIMIZED; }
            int (*volatile kept_callback)(int) = callback;
            static const void *seen[5];

            __attribute__((constructor)) static void start(void) { note(1); }
            __attribute__((destructor)) static void stop(void) { note(local); }

            int count(int step) {
                static int inner = 1;
                return (global += step) + (tentative += step) + (feeble += step) + (local += step) + (inner += step)
                        + (own_per_thread += step) + (per_thread += step);
            }
            int same_addresses(int unused) {
                const void *now[] = {&sentinel, name, callback, count, &own_per_thread};
                int same = 0;
                for (int i = 0; i < 5; i++) same += seen[i] == now[i], seen[i] = now[i];
                return same;
            }
            int call_back(int x) { return kept_callback(x); }
            """;

    interface Counter {
        int count(int step);

        int optimized(int unused);
    }

    interface Wrong {
        long widen(byte value, double other);
    }

    private Library tiered(Path module, InputOption... more) {
        Library library = library(Session.builder());
        InputOption[] options = Arrays.copyOf(more, more.length + 1);
        options[more.length] = TIERED;
        library.add(module, options);
        return library;
    }

    @ParameterizedTest
    @ValueSource(strings = {"-fPIC -fcommon", "-fPIE -g", "-S", "isolated", "in-process"})
    void variablesAddressesAndHandlesStayTheSame(String way) {
        Library library =
                library(Session.builder().isolated(way.equals("isolated")).compileInProcess(way.equals("in-process")));
        Unit unit =
                library.add(module("state", STATE, way.startsWith("-") ? way.split(" ", -1) : new String[0]), TIERED);
        Counter counter = library.bind(Counter.class);
        MemorySegment address = library.findOrThrow("count");
        List<String> names = library.symbols().stream().map(Symbol::name).toList();
        assertThat(counter.optimized(0)).isZero();
        assertThat(counter.count(1)).isEqualTo(13);
        assertThat(call(library, "same_addresses", 0)).isZero();
        assertThat(call(library, "call_back", 1)).isEqualTo(1);

        heat(library);
        assertThat(counter.optimized(0)).isOne();
        assertThat(counter.count(1)).isEqualTo(20);
        assertThat(call(library, "same_addresses", 0)).isEqualTo(5);
        assertThat(call(library, "call_back", 1)).isEqualTo(101);
        assertThat(library.findOrThrow("count").address()).isEqualTo(address.address());
        assertThat(library.symbols())
                .extracting(Symbol::name)
                .isEqualTo(names)
                .noneMatch(name -> name.contains("tier"));
        assertThat(library.state("count")).contains(SymbolState.INITIALIZED);
        unit.close();
        assertThat(notes).containsExactly(1, 3);
        assertThat(library.memory().code()).isZero();
    }

    @Test
    void variablesWithNoNamesAreKept() {
        Library library = library(Session.builder());
        library.add("kernel.ll", """
                @0 = private global i32 0
                declare i1 @llvm.is.constant.i32(i32)
                define internal i32 @1(i32 %x) {
                  %known = call i1 @llvm.is.constant.i32(i32 %x)
                  %result = zext i1 %known to i32
                  ret i32 %result
                }
                define i32 @optimized(i32 %unused) {
                  %result = call i32 @1(i32 1)
                  ret i32 %result
                }
                define i32 @next(i32 %step) {
                  %old = atomicrmw add ptr @0, i32 %step monotonic
                  ret i32 %old
                }
                """.getBytes(UTF_8), TIERED);
        interface Kernel {
            int next(int step);
        }
        Kernel kernel = library.bind(Kernel.class);
        int[] calls = {0};
        await(
                () -> { // It has no loop: calls alone make it hot.
                    for (int i = 0; i < 200_000; i++) {
                        kernel.next(1);
                    }
                    calls[0] += 200_000;
                    return isOptimized(library);
                });
        assertThat(kernel.next(0)).isEqualTo(calls[0]);
    }

    @Test
    void signaturesOfTextAreChecked() {
        interface Narrow {
            int widen(byte value);
        }
        String widen = "define i32 @widen(i8 zeroext %x) { %wide = zext i8 %x to i32 ret i32 %wide }\n";
        for (String other : List.of("", "define void @takes_a_structure(ptr byval({i64, i64}) %x) { ret void }")) {
            Library library = library(Session.builder());
            library.add("kernel.ll", (widen + other).getBytes(UTF_8), TIERED);
            assertThat(library.bind(Narrow.class).widen((byte) -1)).isEqualTo(255);
            assertThat(failureOf(() -> library.bind(Wrong.class)))
                    .hasMessageContaining("'widen' is i32 (i8 zeroext), but");
        }
    }

    @Test
    void errorsInTextGiveTheirPlace() {
        Library library = library(Session.builder());
        assertThat(failureOf(() -> library.add("bad.ll", "define i32 @f() {\n  ret i33\n}".getBytes(UTF_8), TIERED)))
                .hasMessageStartingWith("bad.ll: line 3, column 1: ");
    }

    @Test
    void everyKindOfArgumentPassesTheDoor() {
        Library library = tiered(module("arguments", """
                #include <stdarg.h>
                struct big { long at[5]; };
                __attribute__((noinline)) struct big mix(struct big a, long double b, int count, ...) {
                    va_list list;
                    va_start(list, count);
                    while (count--) a.at[4] += va_arg(list, double);
                    a.at[4] += b + 1000 * OPTIMIZED;
                    return a;
                }
                """));
        library.add(shop.c("caller", """
                struct big { long at[5]; } mix(struct big, long double, int, ...);
                int run(int x) { return mix((struct big){{0, 0, 0, 0, x}}, 20, 9, 1., 1., 1., 1., 1., 1., 1., 1., 1.).at[4]; }
                """));
        assertThat(call(library, "run", 300)).isEqualTo(329);
        heat(library);
        assertThat(call(library, "run", 300)).isEqualTo(1329);
    }

    @Test
    void oneLongCallComesToCallOptimizedFunctionsAndThreadsShareTheVersions() {
        Library library = tiered(module("long", """
                static _Atomic int total;
                static __thread int mine;
                __attribute__((noinline)) int step(void) { total++, mine++; return OPTIMIZED; }
                int run(int unused) { int steps = 1; while (!step()) steps++; return steps == mine ? steps : -1; }
                int all(int unused) { return total; }
                """));
        CompletableFuture<Integer> other = CompletableFuture.supplyAsync(
                () -> call(library, "run", 0),
                task -> Thread.ofPlatform().daemon().start(task));
        assertThat(call(library, "run", 0) + other.join()).isEqualTo(call(library, "all", 0));
    }

    @Test
    void exceptionsTypesAndStaticObjectsAreThoseOfOneModule() {
        Library library = tiered(module("classes", """
                extern "C" void note(int);
                namespace {
                struct Failure { int code; };
                struct Shape { virtual int sides() { return 0; } virtual ~Shape(); };
                struct Square : Shape { int sides() override { return 4 + 100 * OPTIMIZED; } };
                Shape::~Shape() {}
                Shape *volatile shape = new Square;
                }
                struct Noisy { int id; Noisy(int); ~Noisy(); };
                Noisy::Noisy(int id) : id(id) { note(id); }
                Noisy::~Noisy() { note(-id); }
                inline int first() { static Noisy object(1); return object.id; }
                inline int second() { static Noisy object(2); return object.id; }
                extern "C" __attribute__((noinline)) void fail() { if (OPTIMIZED) throw Failure{first() + second()}; }
                extern "C" int run(int unused) {
                    first();
                    try { for (;;) fail(); } catch (Failure &failure) { return failure.code; }
                }
                extern "C" int sides(int unused) { return dynamic_cast<Square *>(shape) ? shape->sides() : -1; }
                """, CXX));
        library.addLibrary("stdc++");
        assertThat(call(library, "sides", 0)).isEqualTo(4);
        assertThat(call(library, "run", 0)).isEqualTo(3);
        heat(library);
        assertThat(call(library, "sides", 0)).isEqualTo(104);
        library.close();
        assertThat(notes).containsExactly(1, 2, -2, -1);
    }

    @Test
    void helpersAndKnownCallbacksAreInlinedWhenItIsOptimized() {
        Library library = library(Session.builder());
        library.add(text("helper", WAS_INLINED), InputOption.INLINABLE);
        library.add(module("kernel", """
                int was_inlined(int);
                static int callback(int x) { return __builtin_constant_p(x); }
                static int apply(int (*function)(int), int x) { return function(x); }
                int run(int unused) { return 10 * was_inlined(1) + apply(callback, 1); }
                """), TIERED);
        assertThat(call(library, "run", 0)).isZero();
        heat(library);
        assertThat(call(library, "run", 0)).isEqualTo(11);
    }

    @Test
    void overriddenDefinitionsStayOverridden() {
        Library library = tiered(module("weak", """
                __attribute__((weak)) int value(void) { return 1; }
                __attribute__((weak)) const int constant = 1;
                static int own(void) { return 5; }
                int second_name(void) __attribute__((weak, alias("own")));
                int run(int unused) { return 100 * value() + 10 * constant + second_name(); }
                """));
        library.add(shop.c(
                "strong", "int value(void) { return 2; } const int constant = 3; int second_name(void) { return 4; }"));
        heat(library);
        assertThat(call(library, "run", 0)).isEqualTo(234);
    }

    @Test
    void callsOfAnInlineFunctionGoOnReachingTheCopyThatWon() {
        String which = "extern \"C\" __attribute__((noinline, used)) inline int which(int) { return %d; }\n";
        Library library = library(Session.builder());
        library.add(raw("first", which.formatted(1), CXX));
        library.add(
                module("second", which.formatted(2) + "extern \"C\" int run(int x) { return which(x); }", CXX), TIERED);
        heat(library);
        assertThat(call(library, "run", 0)).isOne();
    }

    @Test
    void coroutineThatBeganInTheFirstVersionGoesOn() {
        Library library = tiered(module("coroutine", """
                namespace std {
                template <class Result, class...> struct coroutine_traits { using promise_type = typename Result::promise_type; };
                template <class = void> struct coroutine_handle {
                    static coroutine_handle from_address(void *) noexcept { return {}; }
                };
                }
                struct Pause {
                    bool await_ready() noexcept { return false; }
                    void await_suspend(auto) noexcept {}
                    void await_resume() noexcept {}
                };
                struct Task {
                    void *frame;
                    struct promise_type {
                        Task get_return_object() { return {__builtin_coro_promise(this, 1, true)}; }
                        Pause initial_suspend() { return {}; }
                        Pause final_suspend() noexcept { return {}; }
                        void unhandled_exception() {}
                    };
                };
                static int last;
                Task count(int from) { for (;;) last = from++ + 100 * OPTIMIZED, co_await Pause{}; }
                static Task tasks[2];
                extern "C" int next(int i) {
                    if (!tasks[i].frame) tasks[i] = count(1);
                    __builtin_coro_resume(tasks[i].frame);
                    return last;
                }
                """, CXX, "-std=c++20", "-w"));
        library.addLibrary("stdc++");
        assertThat(call(library, "next", 0)).isEqualTo(1);
        heat(library);
        assertThat(call(library, "next", 0)).isEqualTo(2);
        assertThat(call(library, "next", 1)).isEqualTo(101);
    }

    @Test
    void lazyMembersAreTieredToo() {
        Path member = module("lazy", """
                static int count;
                static int add(int x) { return count += x; }
                static int (*volatile pointer)(int) = add;
                int run(int x) {
                    static int (*first)(int);
                    first = first ? first : run;
                    return first == run && pointer == add ? pointer(x) : -1;
                }
                """);
        Library library = tiered(archive("members", member), InputOption.LAZY);
        assertThat(call(library, "run", 1)).isEqualTo(1);
        heat(library);
        assertThat(call(library, "run", 1)).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "int jump(int x) { static void *labels[] = {&&a, &&b}; goto *labels[x]; a: return 1; b: return 2; }",
                "void *here(void) { label: return (char *) &&label + 1; }",
                "asm(\".globl in_assembly; in_assembly: ret\");",
                "static void five(int x) { asm volatile(\"\" :: \"i\"(x)); } void needs_a_constant(void) { five(5); }"
            })
    void moduleThatCannotBeTieredIsOptimizedFromTheStart(String source) {
        assertThat(isOptimized(tiered(module("odd", source, "-S")))).isTrue();
    }

    @Test
    void libraryWhoseNamesMayChangeTheirMeaningOptimizesFromTheStart() {
        Path module = module("plain", "");
        for (LibraryOption option : List.of(LibraryOption.SHADOWING, LibraryOption.wrap(List.of("other")))) {
            Library library = library(option);
            library.add(module, TIERED);
            assertThat(isOptimized(library)).isTrue();
        }
    }
}
