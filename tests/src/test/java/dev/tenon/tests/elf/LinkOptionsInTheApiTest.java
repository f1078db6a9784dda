package dev.tenon.tests.elf;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.Session;
import dev.tenon.tests.command.Toolbox;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The link line's options, as a Java caller gives them. */
class LinkOptionsInTheApiTest extends Toolbox {
    private final Session session = Session.open();

    @AfterEach
    void closeSession() {
        session.close();
    }

    @Test
    void wholeArchiveAndRequireLinkMembersThatNothingCalls() {
        Path counter = c("counter", "int count; int run(void) { return count; }");
        String adder = "extern int count; __attribute__((constructor)) void NAME(void) { count += VALUE; }";
        Path adders = shop.archive(
                "libadders.a", c("one", adder, "-DNAME=one", "-DVALUE=1"), c("ten", adder, "-DNAME=ten", "-DVALUE=10"));
        Library whole = session.newLibrary("whole");
        whole.add(counter);
        whole.add(adders, InputOption.WHOLE_ARCHIVE);
        Library required = session.newLibrary("required");
        required.require("ten");
        required.add(counter);
        required.add(adders);

        assertThat(callInt(whole, "run")).isEqualTo(11);
        assertThat(callInt(required, "run")).isEqualTo(10);
    }

    @Test
    void groupIsSearchedAgainBeforeWhatFollowsIt() {
        Library library = session.newLibrary("group");
        InputOption group = InputOption.newGroup();
        library.add(c("run", "int ping(void); int run(void) { return ping(); }"));
        library.add(c("back", "int pong(void) { return 1; }"), InputOption.AS_MEMBER, group);
        library.add(shop.archive("libping.a", c("ping", "int pong(void); int ping(void) { return pong(); }")), group);
        library.add(shop.archive("libafter.a", c("after", "int pong(void) { return 2; }")));
        assertThat(callInt(library, "run")).isEqualTo(1);
    }

    @Test
    void wrapAndAliasRedirectNames() {
        Library library = session.newLibrary("wrapped", LibraryOption.wrap(List.of("atoi")));
        library.add(shop.c("run", """
                int atoi(const char *), __real_atoi(const char *);
                int __wrap_atoi(const char *text) { return -__real_atoi(text); }
                int run(void) { return atoi("12"); }"""));
        library.alias("start", "run", 0);
        assertThat(callInt(library, "start")).isEqualTo(-12);
    }

    @Test
    void gcSectionsForgivesTheReferencesOfDeadCode() {
        Library library = session.newLibrary("collected", LibraryOption.gcSections(List.of("run")));
        library.add(c(
                "run",
                "int missing(); int dead() { return missing(); } int run() { return 6; }",
                "-ffunction-sections"));
        assertThat(callInt(library, "run")).isEqualTo(6);
    }

    @Test
    void addLibraryPrefersASharedLibraryUnlessStatic() {
        shop.archive("libkind.a", c("static", "int kind(void) { return 1; }"));
        c("kind", "int kind(void) { return 2; }", "-fPIC");
        shared("kind");
        LibraryOption here = LibraryOption.searchPath(List.of(shop.path("")));
        Library archive = session.newLibrary("static", here);
        archive.addLibrary("kind", InputOption.STATIC);
        Library shared = session.newLibrary("shared", here);
        shared.addLibrary("kind");

        assertThat(callInt(archive, "kind")).isEqualTo(1);
        assertThat(callInt(shared, "kind")).isEqualTo(2);
    }
}
