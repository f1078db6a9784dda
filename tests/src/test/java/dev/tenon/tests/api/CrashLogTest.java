package dev.tenon.tests.api;

import static dev.tenon.tests.support.Calls.callInt;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.ReplaceableUnit;
import dev.tenon.core.ReplaceableUnit.StaticData;
import dev.tenon.core.Unit;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The names in the JVM's crash log. Most tests ask the C library's {@code dladdr}, as the JVM does. */
@InProcess("its crash log")
class CrashLogTest extends SessionFixture {
    private static final MethodHandle DLADDR = Linker.nativeLinker()
            .downcallHandle(
                    Linker.nativeLinker().defaultLookup().findOrThrow("dladdr"),
                    FunctionDescriptor.of(JAVA_INT, JAVA_LONG, ADDRESS));

    private static final String STATIC_FUNCTION = """
            static int own(int x) { return x + 1; }
            int (*const pointer)(int) = own;
            int eight_ch(int x) { return x + 2; }
            """;

    /** The {@code dli_sname} of an address, which may be a null pointer. */
    private static MemorySegment textAt(long address) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment info = arena.allocate(ADDRESS, 4);
            return (int) DLADDR.invokeExact(address, info) == 0 ? MemorySegment.NULL : info.getAtIndex(ADDRESS, 2);
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    private static String nameAt(long address) {
        MemorySegment text = textAt(address);
        return text.address() == 0 ? "" : text.reinterpret(Long.MAX_VALUE).getString(0);
    }

    private static long pointerIn(Library library, String variable) {
        return library.findOrThrow(variable).reinterpret(Long.BYTES).get(JAVA_LONG, 0);
    }

    private long addressOf(String name) {
        return library.findOrThrow(name).address();
    }

    @Test
    void logNamesEachFrameWithItsLibraryAndInput() throws IOException {
        cxx("inner", """
                namespace shop { struct Till { int *drawer; int open(long) const; }; }
                int shop::Till::open(long) const { return *drawer; }
                API int inner() { return shop::Till{}.open(1); }
                """, "-O0");
        c(
                "outer",
                "int inner(void); static int middle(void) { return inner(); } int run(void) { return middle(); }",
                "-O0");
        List<String> options = List.of("-XX:-CreateCoredumpOnCrash", "-XX:ErrorFile=crash.log");

        assertThat(shop.java(options, Embedder.class, "inner.o", "outer.o", "run")
                        .out())
                .contains("[embedded: inner.o]::shop::Till::open(long) const+0x");
        assertThat(Files.readString(shop.path("crash.log"), ISO_8859_1))
                .containsSubsequence(
                        "Native frames",
                        "[embedded: inner.o]::inner+0x",
                        "[embedded: outer.o]::middle+0x",
                        "[embedded: outer.o]::run+0x");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--target=x86_64-linux-gnu",
                "--target=x86_64-apple-macos11",
                "--target=x86_64-pc-windows-msvc",
                "-emit-llvm"
            })
    void staticAndGlobalFunctionsAreNamedInEveryFormat(String flag) {
        Library plain = session.newLibrary("plain");
        plain.add(shop.compile("clang-22", "a.c", STATIC_FUNCTION, flag));
        assertThat(nameAt(pointerIn(plain, "pointer") + 1)).isEqualTo("[plain: a.o]::own");
        assertThat(nameAt(plain.findOrThrow("eight_ch").address())).isEqualTo("[plain: a.o]::eight_ch");
    }

    @Test
    void whatHasNoSymbolIsNamedAfterItsObject() {
        Path member = c("member", STATIC_FUNCTION);
        shop.shell("strip --strip-unneeded member.o").output();
        library.add(shop.archive("libx.a", member));
        assertThat(nameAt(pointerIn(library, "pointer"))).isEqualTo("[main: libx.a](member.o)");
        assertThat(nameAt(addressOf("pointer"))).isEqualTo("[main: libx.a](member.o)");
        assertThat(nameAt(addressOf("eight_ch"))).isEqualTo("[main: libx.a]::eight_ch");
    }

    @Test
    void labelInAssemblyNamesAllUpToTheNext() {
        library.add(shop.compile("gcc", "a.s", ".globl one, two\none: nop; nop; ret\ntwo: nop; ret\n"));
        assertThat(nameAt(addressOf("one") + 2)).isEqualTo("[main: a.o]::one");
        assertThat(nameAt(addressOf("two") + 1)).isEqualTo("[main: a.o]::two");
    }

    @Test
    void controlCharactersAreSpelledOutAndLongNamesCut() {
        String name = "f".repeat(3000);
        Library odd = session.newLibrary("two\nlines");
        odd.add("ä.o", bytes(c("a", "int " + name + "(void) { return 1; }")));
        assertThat(nameAt(odd.findOrThrow(name).address()))
                .isEqualTo("[two\\x0alines: ä.o]::" + name.substring(0, 1024));
    }

    @Test
    void everyKindOfCxxFunctionDemanglesAsItDoesWithoutTheLabel() throws IOException {
        Path object = cxx("a", """
                #include <algorithm>
                #include <string>
                #include <vector>
                struct A { virtual A *self(); long a; };
                struct B { virtual B *self(); virtual int f() const; long b; };
                struct C : A, B { C *self() override; int f() const override; };
                struct D : virtual B { int f() const override; };
                A *A::self() { return this; }
                B *B::self() { return this; }
                C *C::self() { return this; }
                int B::f() const { return 1; }
                int C::f() const { return 2; }
                int D::f() const { return 3; }
                int operator/(const A &, const A &) { return 4; }
                thread_local std::string text;
                inline void sort(std::vector<int> &all) { std::sort(all.begin(), all.end(), [](int x, int y) { return x > y; }); }
                API void use(std::vector<int> &all) { sort(all); text += "x"; }
                """, "-O0", "-fPIC");
        library.add(object);
        shop.shell(
                        "nm -g --defined-only a.o | awk '$2 ~ /[TW]/ && $3 ~ /^_Z/ && $3 !~ /[CD]1E|^_ZTW/ {print $3}' > plain")
                .output();
        StringBuilder labelled = new StringBuilder();
        for (String name : Files.readAllLines(shop.path("plain"))) {
            labelled.append(nameAt(addressOf(name))).append('\n');
        }
        shop.write("labelled", labelled.toString());

        List<String> shown =
                shop.shell("xargs -d '\\n' c++filt < labelled").output().lines().toList();
        assertThat(shown).hasSizeGreaterThan(50).allMatch(name -> name.contains("[main: a.o]::"));
        assertThat(shown.stream().map(name -> name.replace("[main: a.o]::", "")))
                .containsExactlyElementsOf(
                        shop.shell("c++filt < plain").output().lines().toList());
    }

    @Test
    void closedUnitLeavesNoNameAndItsNeighbourKeepsItsOwn() {
        library.add(c("stays", "int stays(void) { return 1; }"));
        Unit going = library.add(c("goes", "int stays(void), count; int goes(void) { return stays() + count; }"));
        long function = addressOf("goes");
        long variable = addressOf("count");
        assertThat(List.of(nameAt(function), nameAt(variable)))
                .containsExactly("[main: goes.o]::goes", "[main: goes.o]");
        going.close();
        assertThat(List.of(nameAt(function), nameAt(variable))).containsOnly("");
        assertThat(nameAt(addressOf("stays"))).isEqualTo("[main: stays.o]::stays");
    }

    @Test
    @OwnJvm
    void eachVersionIsNamedUntilItsCodeGoes() throws InterruptedException {
        library.add(c("spy", """
                long callers[2];
                void spy(int version) { callers[version] = (long)__builtin_return_address(0); }
                """));
        String source = "void spy(int); static int kept; int here(void) { spy(N); return kept++; }";
        ReplaceableUnit unit = library.addReplaceable(c("first", source, "-DN=0"));
        MemorySegment callers = library.findOrThrow("callers");
        // On a thread that ends, since an address that is left on a stack keeps the code.
        Thread caller = Thread.ofPlatform().start(() -> {
            callInt(library, "here");
            unit.replace(c("second", source, "-DN=1"), StaticData.KEPT);
            callInt(library, "here");
            note(callers);
        });
        caller.join();
        assertThat(notes).containsExactly("[main: first.o]::here", "[main: second.o]::here");
        while (unit.reclaim().code() > 0) {
            Thread.sleep(10); // The system's thread outlasts the JVM's by a moment.
        }
        note(callers);
        assertThat(notes).endsWith("", "[main: second.o]::here");
    }

    private void note(MemorySegment addresses) {
        for (long address : addresses.toArray(JAVA_LONG)) {
            notes.add(nameAt(address));
        }
    }

    @Test
    void everyFunctionOfALargeArchiveIsNamed() {
        String archive = shop.shell("gcc -print-file-name=libcrypto.a").output().strip();
        library.add(Path.of(archive), InputOption.WHOLE_ARCHIVE);
        library.initialize();
        Map<String, List<String>> byPlace = shop.shell("nm -Ag " + archive + " | grep ' T '")
                .output()
                .lines()
                .map(line -> line.split(" ", -1))
                .collect(groupingBy(fields -> fields[0], mapping(fields -> fields[2], toList())));
        int named = 0;
        for (List<String> aliases : byPlace.values()) {
            for (MemorySegment function :
                    library.find(aliases.getFirst()).stream().toList()) {
                assertThat(nameAt(function.address()).split("]::", -1))
                        .startsWith("[main: libcrypto.a")
                        .containsAnyElementsOf(aliases);
                named++;
            }
        }
        assertThat(named).isGreaterThan(4000);
    }

    @Test
    void namesOfClosedLibrariesMakeRoomForLaterOnes() {
        byte[] object = bytes(c("a", STATIC_FUNCTION));
        library.add("a.o", object);
        library.initialize();
        Deque<Library> open = new ArrayDeque<>();
        Set<Long> places = new HashSet<>();
        for (int i = 0; i < 2000; i++) {
            Library next = session.newLibrary("tenant" + i);
            open.add(next);
            next.add("a.o", object);
            long function = next.findOrThrow("eight_ch").address();
            assertThat(nameAt(function)).isEqualTo("[tenant" + i + ": a.o]::eight_ch");
            places.add(textAt(function).address());
            if (open.size() > 10) {
                open.remove().close();
            }
        }
        assertThat(places).hasSizeLessThan(200);
    }
}
