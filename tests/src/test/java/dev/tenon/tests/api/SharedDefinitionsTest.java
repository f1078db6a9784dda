package dev.tenon.tests.api;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.tenon.core.InputOption;
import dev.tenon.core.Lease;
import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.MemoryUse;
import dev.tenon.core.SymbolState;
import dev.tenon.core.Unit;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An archive's members stay for as long as it does. COMDAT winners live while something refers to them. */
class SharedDefinitionsTest extends SessionFixture {
    private static final String REGISTRY = """
            struct Registry {
                int count = 0;
                Registry() { note("+registry"); }
                ~Registry() { count = -100; note("-registry"); }
            };
            """;
    private static final String IN_FUNCTION = "inline Registry &registry() { static Registry one; return one; }\n";
    private static final String AS_VARIABLE = "inline Registry one; inline Registry &registry() { return one; }\n";

    private Unit addCounterArchive() {
        return library.add(shop.archive(
                "lib.a", c("member", "ANNOUNCE(\"member\") static int count; int next(void) { return ++count; }")));
    }

    private Unit addUser(String name) {
        return library.add(c(name, "int next(void); int " + name + "(void) { return next(); }"));
    }

    private Unit addRegistryUser(String name, String accessor, String optimization) {
        return library.add(
                cxx(name, REGISTRY + accessor + "API int " + name + "() { return ++registry().count; }", optimization));
    }

    @Test
    void memberKeepsItsStateUntilItsArchiveCloses() {
        Unit archive = addCounterArchive();
        Unit a = addUser("a");
        Unit b = addUser("b");
        assertThat(callInt(library, "a")).isEqualTo(1);
        assertThat(callInt(library, "b")).isEqualTo(2);
        a.close();
        assertThat(callInt(library, "b")).isEqualTo(3);
        b.close();
        assertThat(library.state("next")).contains(SymbolState.INITIALIZED);
        try (Unit _ = addUser("a")) {
            assertThat(callInt(library, "a")).isEqualTo(4);
        }
        assertThat(notes).containsExactly("+member");
        archive.close();
        assertThat(notes).containsExactly("+member", "-member");
        assertThat(library.memory()).isEqualTo(MemoryUse.NONE);
        addCounterArchive();
        addUser("a");
        assertThat(callInt(library, "a")).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"archive", "lazy archive", "object as member"})
    void runtimeKeepsItsStateFromOneQueryToTheNext(String form) {
        Path member = c("member", "ANNOUNCE(\"member\") static int count; int next(void) { return ++count; }");
        switch (form) {
            case "archive" -> library.add(shop.archive("lib.a", member));
            case "lazy archive" -> library.add(shop.archive("lib.a", member), InputOption.LAZY);
            default -> library.add(member, InputOption.AS_MEMBER);
        }
        Path object = c("query", "int next(void); int query(void) { return next(); }");
        for (int expected = 1; expected <= 3; expected++) {
            try (Library query = newLibrary("query")) {
                query.linkAgainst(library);
                query.add(object);
                assertThat(callInt(query, "query")).isEqualTo(expected);
            }
        }
        library.close();
        assertThat(notes).containsExactly("+member", "-member");
    }

    @Test
    void memberOfADependentLibraryStaysUntilTheLibraryCloses() {
        shop.archive("libcounter.a", c("member", "ANNOUNCE(\"member\") int next(void) { static int n; return ++n; }"));
        Path namer = shop.compile(
                "clang-22",
                "namer.c",
                "#pragma comment(lib, \"counter\")\nint next(void); int a(void) { return next(); }");
        try (Library searching = newLibrary("searching", LibraryOption.searchPath(List.of(shop.path(""))))) {
            for (int expected = 1; expected <= 2; expected++) {
                try (Unit _ = searching.add(namer)) {
                    assertThat(callInt(searching, "a")).isEqualTo(expected);
                }
            }
            assertThat(notes).containsExactly("+member");
        }
        assertThat(notes).containsExactly("+member", "-member");
    }

    @Test
    void memberThatStaysKeepsTheObjectThatItNeeds() {
        Unit base = library.add(c("base", "ANNOUNCE(\"base\") int base(void) { return 5; }"));
        Unit archive =
                library.add(shop.archive("lib.a", c("member", "int base(void); int next(void) { return base(); }")));
        try (Unit _ = addUser("a")) {
            assertThat(callInt(library, "a")).isEqualTo(5);
        }
        assertThatIllegalStateException().isThrownBy(base::close).withMessageContaining("member.o");
        archive.close();
        base.close();
        assertThat(notes).containsExactly("+base", "-base");
    }

    @Test
    void objectTakesAlongOnlyTheMembersOfItsCycle() {
        library.add(shop.archive(
                "lib.a",
                c("counter", "ANNOUNCE(\"counter\") int next(void) { static int n; return ++n; }"),
                c(
                        "caller",
                        "ANNOUNCE(\"caller\") int back(void); int call(void) { static int n; return ++n * back(); }")));
        Path object = c(
                "a",
                "int next(void), call(void); int back(void) { return 10; } int a(void) { return call() + next(); }");
        for (int round = 1; round <= 2; round++) {
            try (Unit _ = library.add(object)) {
                assertThat(callInt(library, "a")).isEqualTo(10 + round);
            }
            assertThat(library.state("call")).contains(SymbolState.NEVER_SEARCHED);
        }
        assertThat(notes).containsExactlyInAnyOrder("+counter", "+caller", "-caller", "+caller", "-caller");
    }

    @Test
    void memberWhoseAddressWasHandedOutLivesUntilItsArchiveCloses() {
        Unit archive = addCounterArchive();
        Unit user = addUser("a");
        assertThat(callInt(library, "a")).isEqualTo(1);
        MemorySegment next = library.findOrThrow("next");
        assertThatIllegalStateException().isThrownBy(archive::close).withMessageContaining("a.o");
        user.close();
        assertThat(callInt(next, 0)).isEqualTo(2);
        archive.close();
        assertThat(notes).containsExactly("+member", "-member");
        assertThatIllegalStateException().isThrownBy(() -> callInt(next, 0));
    }

    @Test
    void leaseOnAnArchiveKeepsItsMembersButNotTheirUsers() {
        Unit archive = addCounterArchive();
        Unit user = addUser("a");
        library.initialize();
        try (Lease _ = archive.lease()) {
            user.close();
            assertThatIllegalStateException().isThrownBy(archive::close);
        }
        assertThat(notes).containsExactly("+member");
        archive.close();
        assertThat(notes).containsExactly("+member", "-member");
    }

    @Test
    void membersInACycleGoWithTheirArchive() {
        Unit archive = library.add(shop.archive(
                "lib.a",
                c("even", "ANNOUNCE(\"even\") int odd(int); int next(int n) { return n ? odd(n - 1) : 1; }"),
                c("odd", "ANNOUNCE(\"odd\") int next(int); int odd(int n) { return n ? next(n - 1) : 0; }")));
        try (Unit _ = addUser("a")) {
            library.initialize();
        }
        assertThat(notes).containsExactly("+even", "+odd");
        archive.close();
        assertThat(notes).containsExactly("+even", "+odd", "-odd", "-even");
    }

    @ParameterizedTest
    @CsvSource({
        "true, -O0, a, b",
        "true, -O2, a, b",
        "true, -O0, b, a",
        "true, -O2, b, a",
        "false, -O0, a, b",
        "false, -O2, a, b",
        "false, -O2, b, a"
    })
    void inlineStaticIsDestroyedWithItsLastUser(boolean inFunction, String optimization, String first, String last) {
        String accessor = inFunction ? IN_FUNCTION : AS_VARIABLE;
        Map<String, Unit> units = Map.of(
                "a", addRegistryUser("a", accessor, optimization), "b", addRegistryUser("b", accessor, optimization));
        assertThat(List.of(callInt(library, "a"), callInt(library, "b"))).containsExactly(1, 2);
        units.get(first).close();
        assertThat(notes).containsExactly("+registry");
        assertThat(library.find(first)).isEmpty();
        assertThat(callInt(library, last)).isEqualTo(3);
        units.get(last).close();
        assertThat(notes).containsExactly("+registry", "-registry");
        assertThat(library.memory()).isEqualTo(MemoryUse.NONE);
    }

    @ParameterizedTest
    @CsvSource({"-O0, a, b", "-O2, a, b", "-O0, b, a", "-O2, b, a"})
    void inlineStaticMayBeConstructedByAUnitThatDoesNotHoldIt(String optimization, String first, String last) {
        Map<String, Unit> units = Map.of(
                "a",
                addRegistryUser("a", IN_FUNCTION, optimization),
                "b",
                addRegistryUser("b", IN_FUNCTION, optimization));
        library.initialize();
        assertThat(callInt(library, "b")).isEqualTo(1);
        units.get(first).close();
        assertThat(notes).containsExactly("+registry");
        assertThat(callInt(library, last)).isEqualTo(2);
        units.get(last).close();
        assertThat(notes).containsExactly("+registry", "-registry");
    }

    @Test
    void inlineStaticFirstUsedAfterItsHolderClosedIsStillDestroyedOnce() {
        Unit holder = addRegistryUser("a", IN_FUNCTION, "-O0");
        Unit user = addRegistryUser("b", IN_FUNCTION, "-O0");
        library.initialize();
        holder.close();
        assertThat(callInt(library, "b")).isEqualTo(1);
        user.close();
        assertThat(notes).containsExactly("+registry", "-registry");
    }

    @Test
    void unlinkedCopyTakesOverWhenTheWinnerCloses() {
        Unit winner = addRegistryUser("a", IN_FUNCTION, "-O0");
        addRegistryUser("b", IN_FUNCTION, "-O0");
        assertThat(callInt(library, "a")).isEqualTo(1);
        winner.close();
        assertThat(callInt(library, "b")).isEqualTo(1);
        assertThat(notes).containsExactly("+registry", "-registry", "+registry");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-O0", "-O2"})
    void editedUnitIsReloadedWhileAnotherStays(String optimization) {
        String common = """
                #include <string>
                #include <vector>
                inline std::vector<std::string> &names() { static std::vector<std::string> all; return all; }
                """;
        String edited = common
                + "static std::string own(40, 'x'); API int edited() { names().push_back(own); return VERSION; }";
        Path[] versions = {
            cxx("first", edited, "-DVERSION=0", optimization), cxx("second", edited, "-DVERSION=1", optimization)
        };
        Unit unit = library.add(versions[0]);
        library.add(cxx(
                "stays",
                common + "API int count() { names().push_back(\"y\"); names().pop_back(); return names().size(); }",
                optimization));
        List<Long> memory = new ArrayList<>();
        for (int round = 0; round < 6; round++) {
            assertThat(callInt(library, "edited")).isEqualTo(round % 2);
            assertThat(callInt(library, "count")).isEqualTo(round + 1);
            unit.close();
            memory.add(library.memory().total());
            unit = library.add(versions[(round + 1) % 2]);
        }
        assertThat(memory.getLast()).isEqualTo(memory.get(1));
    }

    @Test
    void closedWinnerKeepsWhatItsSharedCodeCalls() {
        String inline = "API int helper(); __attribute__((noinline)) inline int shared() { return helper() + 1; }\n";
        Unit winner = library.add(cxx("a", inline + "API int a() { return shared(); }"));
        Unit stays = library.add(cxx("b", inline + "API int b() { return shared(); }"));
        Unit helper = library.add(c("helper", "int helper(void) { return 4; }"));
        library.initialize();
        winner.close();
        assertThatIllegalStateException().isThrownBy(helper::close);
        assertThat(callInt(library, "b")).isEqualTo(5);
        stays.close();
        helper.close();
        assertThat(library.memory()).isEqualTo(MemoryUse.NONE);
    }

    @Test
    void closedWinnerDoesNotPinAUnitThatOnlyItsOwnCodeCalled() {
        String inline = "__attribute__((noinline)) inline int shared() { return hook(1); }\n";
        Unit winner = library.add(cxx("a", inline + "API int helper(); API int a() { return shared() + helper(); }"));
        library.add(cxx("b", inline + "API int b() { return shared(); }"));
        Unit helper = library.add(c("helper", "ANNOUNCE(\"helper\") int helper(void) { return 4; }"));
        library.initialize();
        winner.close();
        helper.close();
        assertThat(notes).containsExactly("+helper", "-helper");
        assertThat(callInt(library, "b")).isEqualTo(1);
    }

    /** An array is destroyed by a local function of the unit that happened to construct it. */
    @ParameterizedTest
    @CsvSource({"a, b", "b, a"})
    void inlineStaticArrayOutlivesTheUnitThatConstructedIt(String constructing, String staying) {
        String accessor = "inline Registry &registry() { static Registry two[2]; return two[0]; }\n";
        Map<String, Unit> units =
                Map.of("a", addRegistryUser("a", accessor, "-O2"), "b", addRegistryUser("b", accessor, "-O2"));
        library.initialize();
        assertThat(callInt(library, constructing)).isEqualTo(1);
        units.get(constructing).close();
        assertThat(callInt(library, staying)).isEqualTo(2);
        units.get(staying).close();
        assertThat(notes).containsExactly("+registry", "+registry", "-registry", "-registry");
    }

    @Test
    void inlineStaticSurvivesReloadsOfTheUnitThatConstructedIt() {
        String type =
                "struct Box { int n = 0; ~Box() { n = -100; note(\"-box\"); } }; inline Box &box() { static Box one; return one; }\n";
        library.add(cxx("holder", type + "API int holder() { return ++box().n; }"));
        Unit first = library.add(cxx("first", type + "API int first() { return ++box().n; }"));
        library.initialize();
        assertThat(callInt(library, "first")).isEqualTo(1);
        first.close();
        try (Unit _ = library.add(shop.path("first.o"))) {
            assertThat(callInt(library, "first")).isEqualTo(2);
        }
        assertThat(callInt(library, "holder")).isEqualTo(3);
        library.close();
        assertThat(notes).containsExactly("-box");
    }

    @Test
    void reloadedUnitGetsTheNewBodyOfAnInlineFunctionThatOnlyItUses() {
        String common = "inline int common() { return 10; }\n";
        String edited = common + "inline int own() { return VERSION; } API int edited() { return common() + own(); }";
        Unit first = library.add(cxx("first", edited, "-O0", "-DVERSION=1"));
        library.add(cxx("stays", common + "API int stays() { return common(); }", "-O0"));
        library.initialize();
        first.close();
        library.add(cxx("second", edited, "-O0", "-DVERSION=2"));
        assertThat(List.of(callInt(library, "edited"), callInt(library, "stays")))
                .containsExactly(12, 10);
    }

    @Test
    void objectOutlivesTheUnitThatSuppliedItsVirtualTable() {
        String type = "struct Shape { virtual int sides() { return 4; } virtual ~Shape() { note(\"-shape\"); } };\n";
        Unit winner = library.add(cxx("a", type + "API void *a() { return new Shape; }", "-O0"));
        library.add(cxx(
                "b",
                type + "static Shape shape; Shape *volatile held = &shape; API int b() { return held->sides(); }",
                "-O0"));
        library.initialize();
        winner.close();
        assertThat(callInt(library, "b")).isEqualTo(4);
        library.close();
        assertThat(notes).containsExactly("-shape");
    }

    @Test
    void inlineThreadLocalOutlivesTheUnitThatHoldsIt() {
        String common = "inline thread_local int count = 5;\n";
        Unit winner = library.add(cxx("a", common + "API int a() { return ++count; }", "-fPIC"));
        assertThat(callInt(library, "a")).isEqualTo(6);
        library.add(cxx("b", common + "API int b() { return ++count; }", "-fPIC"));
        assertThat(callInt(library, "b")).isEqualTo(7);
        winner.close();
        assertThat(callInt(library, "b")).isEqualTo(8);
    }
}
