package dev.tenon.tests.api;

import static dev.tenon.core.ReplaceableUnit.StaticData.FRESH;
import static dev.tenon.core.ReplaceableUnit.StaticData.KEPT;
import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.InputOption;
import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.ReplaceableUnit;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A compiler numbers lambdas, unnamed types and same-named statics anew after an edit. Each stays itself. */
class RenumberingTest extends SessionFixture {
    /** In version 2 another lambda comes first, and in version 3 the stored one has another body. */
    private static final String HEADER = """
            typedef int (*Callback)();
            inline void wire(Callback *save, Callback *erase) {
            #if V >= 2
                *erase = [] { return -1; };
            #endif
                *save = [] { return V == 3 ? 6 : 5; };
            }
            """;

    private int versions;
    private ReplaceableUnit unit;

    private Path version(String command, String source, int number) {
        List<String> words = List.of((command + " -fdata-sections -DV=" + number).split(" "));
        String[] flags = words.subList(1, words.size()).toArray(String[]::new);
        return shop.compile(words.getFirst(), "v" + ++versions + ".cpp", "#define API extern \"C\"\n" + source, flags);
    }

    private int call(String function) throws Throwable {
        return (int) library.downcall(library.findOrThrow(function), FunctionDescriptor.of(ValueLayout.JAVA_INT))
                .invokeExact();
    }

    private static String userOfHeader(String name) {
        return HEADER + """
                static Callback save, erase;
                API int NAME_wire() { wire(&save, &erase); return erase ? erase() : 0; }
                API int NAME_save() { return save(); }
                """.replace("NAME", name);
    }

    @ParameterizedTest
    @ValueSource(strings = {"g++ -fPIC -O0 -std=c++11", "clang++-22 -fPIC -O2 -std=c++11 -flto"})
    void storedFunctionFollowsItsLambdaThroughNewNumbersAndEdits(String command) {
        String source = """
                #include <functional>
                std::function<int()> save, erase;
                inline void wire(int base) {
                #if V >= 2
                    erase = [base] { return -base; };
                #endif
                    save = [base] { return base + (V == 3 ? 6 : 5); };
                }
                API int start() { wire(100); return erase ? erase() : 0; }
                API int run() { return save(); }
                """;
        unit = library.addReplaceable(version(command, source, 1), InputOption.SWITCH_OWN_CALLS);
        callInt(library, "start");
        unit.replace(version(command, source, 2), KEPT);
        assertThat(callInt(library, "run")).isEqualTo(105);
        unit.replace(version(command, source, 3), KEPT);
        assertThat(callInt(library, "run")).isEqualTo(106);
        assertThat(callInt(library, "start")).isEqualTo(-100);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void unitsThatShareAHeaderAreReplacedInEitherOrder(boolean ownerFirst) {
        ReplaceableUnit a = library.addReplaceable(version("g++ -fPIC", userOfHeader("a"), 1));
        ReplaceableUnit b = library.addReplaceable(version("g++ -fPIC", userOfHeader("b"), 1));
        library.add(version("g++ -fPIC", userOfHeader("fixed"), 1));
        List.of("a_wire", "b_wire", "fixed_wire").forEach(name -> callInt(library, name));
        for (String name : ownerFirst ? List.of("a", "b") : List.of("b", "a")) {
            (name.equals("a") ? a : b).replace(version("g++ -fPIC", userOfHeader(name), 2), KEPT);
            assertThat(List.of("a_save", "b_save", "fixed_save")).allMatch(save -> callInt(library, save) == 5);
            assertThat(callInt(library, name + "_wire")).isEqualTo(-1);
            callInt(library, "fixed_wire");
            a.discardOldVersions();
            b.discardOldVersions();
            assertThat(List.of("a_save", "b_save", "fixed_save")).allMatch(save -> callInt(library, save) == 5);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"API int missing(); API int more() { return missing(); }", "int thrown = (throw 1, 0);"})
    void versionThatFailsGivesTheNumbersBack(String fault) {
        String source = userOfHeader("a");
        unit = library.addReplaceable(version("g++ -fPIC", source, 1));
        callInt(library, "a_wire");
        Path faulty = version("g++ -fPIC", source + fault, 2);
        assertThatThrownBy(() -> unit.replace(faulty, FRESH)).isInstanceOf(LinkException.class);
        assertThat(callInt(library, "a_save")).isEqualTo(5);
        unit.replace(version("g++ -fPIC", source.replace("V == 3", "true"), 1), KEPT);
        assertThat(callInt(library, "a_save")).isEqualTo(6);
        unit.replace(version("g++ -fPIC", source, 2), KEPT);
        assertThat(callInt(library, "a_save")).isIn(5, 6);
        assertThat(callInt(library, "a_wire")).isEqualTo(-1);
    }

    @Test
    void lambdaThatTakesThePlaceOfAnotherIsNoEditOfIt() {
        String source = """
                static int (*save)(), (*erase)();
                inline void wire() { (V == 1 ? save : erase) = [] { return V == 1 ? 1 : -1; }; }
                API int start() { wire(); return erase ? erase() : 0; }
                API int run() { return save(); }
                """;
        String command = "g++ -fPIC -O0";
        unit = library.addReplaceable(version(command, source, 1));
        callInt(library, "start");
        unit.replace(version(command, source, 2), KEPT);
        assertThat(callInt(library, "start")).isEqualTo(-1);
        assertThat(callInt(library, "run")).isEqualTo(1);
    }

    /** Version 2 has the first column too, ahead of the second. What the second has stored or counted goes on. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            g++ -fPIC -O1       | { struct L : Base { int get() { return -1; } }; static L l; other = &l; } | { struct L : Base { int get() { return ++count; } }; if (!kept) kept = new L; return kept->get(); }
            clang++-22 -fPIC    | { struct : Base { int get() { return -1; } } l; other = new decltype(l); } | { struct : Base { int get() { return ++count; } } l; if (!kept) kept = new decltype(l); return kept->get(); }
            g++ -fPIC -O0       | [] { static int n; n -= 9; }();                                 | return [] { static int n; return ++n; }();
            clang++-22 -O0      | [] { static int m; m -= 9; }();                                 | return [] { static int n = seed(0); return ++n; }();
            g++ -fPIC           | { static int n = 7; count = ++n; }                              | { static int n = seed(0); return ++n; }
            clang++-22 -fPIC -ftls-model=initial-exec | { static thread_local int n = 7; count = ++n; }                 | { static thread_local int n; return ++n; }
            clang++-22 --target=x86_64-apple-macos11   | { static thread_local int n = 7; count = ++n; } | { static thread_local int n; return ++n; }
            clang++-22 --target=x86_64-pc-windows-msvc | { static int m = seed(7); count = ++m; } | { static int n = seed(0); return ++n; }
            """)
    void whatIsAddedInFrontTakesNothingOver(String command, String added, String kept) throws Throwable {
        for (String place : List.of("inline", "static")) {
            String source = """
                    struct Base { virtual int get() = 0; } *kept, *other;
                    int count;
                    volatile int zero;
                    static int seed(int value) { return value + zero; }
                    %s int work() {
                    #if V == 2
                    %s
                    #endif
                    %s
                    }
                    API int run() { return work(); }
                    """.formatted(place, added, kept);
            library = session.newLibrary(place);
            unit = library.addReplaceable(version(command, source, 1));
            assertThat(call("run")).isEqualTo(1);
            unit.replace(version(command, source, 2), KEPT);
            assertThat(call("run")).isEqualTo(2);
            assertThat(call("run")).isEqualTo(3);
        }
    }

    @Test
    void lambdaOutsideFunctionsKeepsItsStatic() {
        String source = """
                #if V == 2
                static auto first = [] { static int n; return n -= 9; };
                API int other() { return first(); }
                #endif
                static auto second = [] { static int n; return ++n; };
                API int run() { return second(); }
                """;
        String command = "clang++-22 -fPIC -fkeep-persistent-storage-variables";
        unit = library.addReplaceable(version(command, source, 1));
        assertThat(callInt(library, "run")).isEqualTo(1);
        unit.replace(version(command, source, 2), KEPT);
        assertThat(callInt(library, "other")).isEqualTo(-9);
        assertThat(callInt(library, "run")).isEqualTo(2);
    }

    @Test
    void renumberedStaticThatLiesInAnotherUnitIsRefused() {
        String header = """
                inline int work() {
                #if V == 2
                    { static int n = 7; n++; }
                #endif
                    static int n;
                    return ++n;
                }
                """;
        library.add(version("g++ -fPIC", header + "API int first() { return work(); }", 1));
        unit = library.addReplaceable(version("g++ -fPIC", header + "API int run() { return work(); }", 1));
        assertThat(callInt(library, "run")).isEqualTo(1);
        Path second = version("g++ -fPIC", header + "API int run() { return work(); }", 2);
        assertThat(assertFails(Problem.Kind.ALREADY_BOUND, () -> unit.replace(second, KEPT)))
                .hasMessageContaining("'work()::n' lies in another unit");
    }

    @Test
    void staticOfAnotherFunctionIsNotTakenForOneThatHasGone() {
        unit = library.addReplaceable(c("a", "int f(void) { static int n; return ++n; }", "-fdata-sections"));
        assertThat(callInt(library, "f")).isEqualTo(1);
        Path second = c("b", "int f(void) { return 0; } int g(void) { static int n; return n += 2; }");
        assertThatThrownBy(() -> unit.replace(second, KEPT)).hasMessageContaining("'n' is the name of several statics");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-Csymbol-mangling-version=v0"})
    void rustClosureAndStaticStayThemselves(String flags) {
        shop.write("unit.rs", """
                #![no_std]
                #![allow(static_mut_refs)]
                #[no_mangle] pub static mut SLOTS: [Option<fn() -> i32>; 2] = [None, None];
                #[inline(never)] pub fn call<F: Fn() -> i32>() -> i32 { unsafe { core::mem::transmute::<&(), &F>(&())() } }
                pub fn erase<F: Fn() -> i32>(_: F) -> fn() -> i32 { call::<F> }
                #[no_mangle] pub unsafe extern "C" fn run() -> i32 {
                    #[cfg(second)] { static mut N: i32 = 70; N += 1; SLOTS[1] = Some(erase(|| -N)); }
                    { static mut N: i32 = 0; N += 1; if SLOTS[0].is_none() { SLOTS[0] = Some(erase(|| N)); } }
                    match SLOTS[0] { Some(stored) => stored(), None => 0 }
                }
                """);
        String rustc = "rustc --crate-type lib --emit obj -Copt-level=1 -Cpanic=abort unit.rs " + flags;
        shop.shell(rustc + " -o 1.o; " + rustc + " --cfg second -o 2.o").output();
        unit = library.addReplaceable(shop.path("1.o"));
        assertThat(callInt(library, "run")).isEqualTo(1);
        unit.replace(shop.path("2.o"), KEPT);
        assertThat(callInt(library, "run")).isEqualTo(2);
    }
}
