package dev.tenon.tests.macho;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.Session;
import dev.tenon.core.Unit;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Uses the recording runtime of the corpus's case, whose printf is replaced so that the record can be read. */
class ObjectiveCTest extends MachOFixture {
    private static final Path CASE = CORPUS.resolve("objective-c");

    private final Session session = Session.open();
    private final Library runtime = session.newLibrary("objc");

    @BeforeEach
    void build() {
        sh("for f in shape.m square.m extras.m runtime.c send.s; do %s -w -fno-builtin -c '%s'/$f; done"
                .formatted(CLANG, CASE));
        runtime.add(machO("record.c", """
                int vsprintf(char *, const char *, __builtin_va_list);
                char record[4096];
                static int length;
                int printf(const char *format, ...) {
                    __builtin_va_list arguments;
                    __builtin_va_start(arguments, format);
                    return length += vsprintf(record + length, format, arguments);
                }"""));
        runtime.add(archive("libobjc.a", "runtime.o send.o"));
    }

    @AfterEach
    void closeSession() {
        session.close();
    }

    private Library library(String name, Library... others) {
        Library library = session.newLibrary(name);
        List.of(others).forEach(library::linkAgainst);
        library.linkAgainst(runtime);
        return library;
    }

    private Path source(String file, String text) {
        return machO(file, "#include \"shape.h\"\n" + text, "-I" + CASE, "-w", "-fno-builtin");
    }

    private String record() {
        return runtime.findOrThrow("record").getString(0);
    }

    @Test
    void librariesAreRegisteredAndStartedOneAfterAnotherInLinkOrder() {
        Library shapes = library("shapes");
        shapes.add(shop.path("shape.o"));
        shapes.add(source(
                "start.m", "__attribute__((constructor)) static void start(void) { printf(\"constructor\\n\"); }"));
        Library extras = library("extras", shapes);
        extras.add(shop.path("extras.o"));
        Library squares = library("squares", shapes, extras);
        squares.add(shop.path("square.o"));

        squares.initialize();

        assertThat(record())
                .containsSubsequence(
                        "class Shape",
                        "+load Shape",
                        "constructor",
                        "method doubled",
                        "+load Extras",
                        "class Square : Shape",
                        "+load Square, with 4");
    }

    @Test
    void categoryInAnArchiveIsLinkedOnlyWithTheOption() {
        source("idle.m", "int missing(void); __attribute__((constructor)) static void idle(void) { missing(); }");
        Path user = source("user.m", "int run(void) { return *[[Shape make] name]; }");
        Path archive = archive("libshapes.a", "extras.o idle.o shape.o");
        Library plain = library("plain");
        plain.add(user);
        plain.add(archive);
        assertThat(callInt(plain, "run")).isEqualTo('s');

        Library whole = library("whole");
        whole.add(user);
        whole.add(archive, InputOption.OBJECTIVE_C);
        assertThat(callInt(whole, "run")).isEqualTo('r');
    }

    @Test
    void methodsStayCallableAfterTheirUnitHasClosed() {
        Library library = library("shapes");
        library.add(shop.path("shape.o"));
        library.add(source("user.m", "int run(void) { return [[Shape make] doubled]; }"));
        Unit category = library.add(shop.path("extras.o"));
        assertThat(callInt(library, "run")).isEqualTo(2);

        category.close();
        library.add(machO("filler.c", "const char filler[4096] = {1}; int other(void) { return filler[0]; }"));

        assertThat(callInt(library, "other")).isEqualTo(1);
        assertThat(callInt(library, "run")).isEqualTo(2);
    }

    @Test
    void functionThatTheRuntimeLacksIsNamed() {
        Library library = library("properties");
        library.add(source(
                "sized.m", "@protocol Sized\n@property int size;\n@end\nid sized(void) { return @protocol(Sized); }"));
        assertThatThrownBy(library::initialize).hasMessageContainingAll("sized.o", "protocol_addProperty");
    }
}
