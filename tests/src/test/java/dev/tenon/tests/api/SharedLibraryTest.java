package dev.tenon.tests.api;

import static dev.tenon.core.Problem.Kind.ALREADY_BOUND;
import static dev.tenon.tests.api.Threads.join;
import static dev.tenon.tests.api.Threads.start;
import static dev.tenon.tests.support.Calls.callInt;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.Unit;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.URL;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SharedLibraryTest extends SessionFixture {
    private Path plugin() {
        return shared("libplugin.so", c("plugin", """
                ANNOUNCE("plugin")
                extern int base;
                int scale(int);
                static int calls;
                int plugin(void) { return scale(base) + ++calls; }
                """, "-fPIC"));
    }

    private Path program() {
        return c(
                "program",
                "ANNOUNCE(\"program\") int base = 4, plugin(void); int scale(int x) { return 10 * x; } int run(void) { return plugin(); }");
    }

    @ParameterizedTest
    @ValueSource(strings = {"path", "bytes", "jar"})
    void importsTheProgramsNamesAndIsUnloaded(String source) throws IOException {
        Path program = program();
        Path plugin = plugin();
        URL resource = inJar(plugin);
        for (int round = 0; round < 2; round++) {
            try (Library linked = newLibrary("linked")) {
                linked.add(program);
                switch (source) {
                    case "path" -> linked.add(plugin);
                    case "bytes" -> linked.add("libplugin.so", bytes(plugin));
                    default -> linked.add(resource);
                }
                assertThat(callInt(linked, "run")).isEqualTo(41);
            }
            assertThat(notes).containsExactly("+plugin", "+program", "-program", "-plugin");
            assertThat(Mappings.all()).noneMatch(line -> line.contains(plugin.toString()));
            notes.clear();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRebuiltFileIsLoadedBesideTheOldOne(boolean importsAName) {
        Path program = c("program", "int base = 100;");
        for (int version = 1; version <= 3; version++) {
            String source = (importsAName ? "extern int base;" : "static int base = 100;")
                    + "static int calls; int f(void) { return base + 10 * V + ++calls; }";
            Path file = shared("librebuilt.so", c("rebuilt", source, "-fPIC", "-DV=" + version));
            // The same file is one library, whoever adds it.
            for (int user = 1; user <= (importsAName ? 1 : 2); user++) {
                Library linked = newLibrary("version " + version + " for " + user);
                linked.add(program);
                linked.add(file);
                assertThat(callInt(linked, "f")).isEqualTo(100 + 10 * version + user);
            }
        }
    }

    @Test
    void aRebuiltFileIsLoadedThoughTheSystemHasKeptTheOldOne() {
        for (int version = 1; version <= 2; version++) {
            Path object = c("kept", "int f(void) { return V; }", "-fPIC", "-DV=" + version);
            try (Library linked = newLibrary("kept")) {
                shop.shell("gcc -shared -Wl,-z,nodelete -o libkept.so " + object)
                        .output();
                linked.add(shop.path("libkept.so"));
                assertThat(callInt(linked, "f")).isEqualTo(version);
            }
        }
    }

    @Test
    void eachBuildMayCloseAfterTheNextIsLinked() {
        Path program = c("program", "int base = 100;");
        Library previous = newLibrary("none");
        for (int version = 1; version <= 5; version++) {
            Library linked = newLibrary("version " + version);
            linked.add(program);
            linked.add(shared(
                    "libloop.so",
                    c("loop", "extern int base; int f(void) { return base + V; }", "-fPIC", "-DV=" + version)));
            assertThat(callInt(linked, "f")).isEqualTo(100 + version);
            previous.close();
            previous = linked;
        }
    }

    @Test
    void aRebuiltFileDoesNotGetTheOldOnesVariables() {
        String source =
                "#include <memory>\ninline int rebuiltLimit = V; API int f() { return *std::make_shared<int>(rebuiltLimit); }";
        library.add(shared("libunique.so", cxx("unique", source, "-fPIC", "-DV=1")));
        assertThat(callInt(library, "f")).isEqualTo(1);
        Library next = newLibrary("next");
        next.add(shared("libunique.so", cxx("unique", source, "-fPIC", "-DV=2")));
        assertThat(List.of(callInt(next, "f"), callInt(library, "f"))).containsExactly(2, 1);
    }

    @Test
    void ownNamesAreFoundAndDieWithIt() {
        Unit unit = library.add(
                shared("liba.so", c("a", "int table[3] = {1, 2, 3}; int f(void) { return table[1]; }", "-fPIC")));
        MemorySegment f = library.findOrThrow("f");
        assertThat(callInt(f, 0)).isEqualTo(2);
        assertThat(contents(library.findOrThrow("table")).toArray(JAVA_INT)).containsExactly(1, 2, 3);
        unit.close();
        assertThatIllegalStateException().isThrownBy(() -> callInt(f, 0));
        assertThat(library.find("f")).isEmpty();
    }

    @Test
    void cannotCloseUnderItsUserNorLoseWhatItImports() {
        Unit provider = library.add(c("provider", "int base = 4; int scale(int x) { return x; }"));
        Unit plugin = library.add(plugin());
        library.add(c("user", "int plugin(void); int run(void) { return plugin(); }"));
        assertThat(callInt(library, "run")).isEqualTo(5);
        assertThatIllegalStateException().isThrownBy(plugin::close).withMessageContaining("user.o");
        assertThatIllegalStateException().isThrownBy(provider::close).withMessageContaining("libplugin.so");
    }

    @Test
    void fileServesOneProgramButCopiesFromBytesServeMany() {
        Path program = program();
        Path plugin = plugin();
        library.add(program);
        library.add(plugin);
        assertThat(callInt(library, "run")).isEqualTo(41);
        Library second = newLibrary("second");
        second.add(program);
        Unit byPath = second.add(plugin);
        assertThat(assertFails(ALREADY_BOUND, () -> second.find("run"))).hasMessageContaining("bytes");
        byPath.close();
        second.add(bytes(plugin));
        assertThat(callInt(second, "run")).isEqualTo(41);
    }

    @Test
    void theCauseOfAFailedLoadIsNotBuriedUnderTheNamesOfManyLibraries() {
        for (int part = 0; part < 9; part++) {
            library.add(shared("libpart" + part + ".so", c("part", "int part" + part + ";", "-fPIC")));
        }
        shop.shell("""
                        build() { echo "$1 { *; };" >map; gcc -shared -Wl,--version-script=map -o libold.so %s; }
                        build NEWER
                        gcc -shared -o libuser.so %s -L. -lold -Wl,-rpath,"$PWD"
                        build OLDER
                        """.formatted(
                                c("old", "int old;", "-fPIC"), c("user", "extern int old; int *user = &old;", "-fPIC")))
                .output();
        library.add(shop.path("libuser.so"));
        assertThatThrownBy(library::initialize)
                .isInstanceOf(LinkException.class)
                .hasMessageContainingAll("libpart3.so and 7 more", "libuser.so", "NEWER");
    }

    @Test
    void missingImportFailsTheLinkUntilItIsAdded() {
        library.add(plugin());
        assertThatThrownBy(() -> library.find("plugin"))
                .isInstanceOf(LinkException.class)
                .hasMessageContaining("libplugin.so");
        assertThat(notes).isEmpty();
        library.add(program());
        assertThat(callInt(library, "plugin")).isEqualTo(41);
    }

    @Test
    void unusedLibraryIsLoadedUnlessAsNeeded() {
        library.add(c("a", "int a;"));
        library.add(
                shared("libunused.so", c("unused", "ANNOUNCE(\"unused\") int unused;", "-fPIC")),
                InputOption.AS_NEEDED);
        library.add(shared("libkept.so", c("kept", "ANNOUNCE(\"kept\") int kept;", "-fPIC")));
        library.initialize();
        assertThat(notes).containsExactly("+kept");
    }

    @Test
    void inlineVariableThatBothSidesHaveIsOneObjectAndExceptionsCross() {
        String common = "inline int shared = 0; struct Error { virtual ~Error() {} };\n";
        library.add(
                cxx(
                        "program",
                        common
                                + "API void bump(); API int run() { shared++; try { bump(); } catch (Error &) { return shared; } return -1; }"));
        library.add(bytes(
                shared("libbump.so", cxx("bump", common + "API void bump() { shared++; throw Error(); }", "-fPIC"))));
        assertThat(callInt(library, "run")).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"-fPIC", "-fPIE"})
    void threadLocalsAreSharedInBothDirections(String flag) {
        library.add(c(
                "program",
                "extern __thread int theirs; __thread int ours = 20; int sum(void); int run(void) { theirs++; ours++; return sum(); }",
                flag));
        library.add(bytes(shared(
                "libsum.so",
                c(
                        "sum",
                        "extern __thread int ours; __thread int theirs = 100; int sum(void) { return ours + theirs; }",
                        "-fPIC"))));
        assertThat(List.of(
                        callInt(library, "run"), callInt(library, "run"), join(start(() -> callInt(library, "run")))))
                .containsExactly(122, 124, 122);
    }

    @Test
    void destructorsRunAtJvmExitWhileUpcallsStillWork() {
        program();
        plugin();
        assertThat(shop.java(List.of(), Embedder.class, "program.o", "libplugin.so", "run")
                        .output())
                .isEqualTo("+plugin\n+program\nrun = 41\n-program\n-plugin\n");
    }
}
