package dev.tenon.tests.elf;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.Session;
import dev.tenon.tests.command.Toolbox;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The kinds of archive, and which members a link takes from them. */
class ArchiveTest extends Toolbox {
    private final Session session = Session.open();
    private final Library library = session.newLibrary("test");

    @AfterEach
    void closeSession() {
        session.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ar rcs",
                "ar rcS",
                "llvm-ar-22 --format=bsd rcs",
                "llvm-ar-22 --format=bsd rcS",
                "llvm-ar-22 --format=darwin rcs",
                "SYM64_THRESHOLD=0 llvm-ar-22 --format=gnu rcs"
            })
    void linksOnlyTheNeededMembersFromAPathAndFromBytes(String archiver) throws IOException {
        Path archive = threeMembers(archiver);
        library.add(archive);
        Library fromBytes = session.newLibrary("bytes");
        fromBytes.add("libparts.a", Files.readAllBytes(archive));
        Library fromMemory = session.newLibrary("memory");
        fromMemory.add("libparts.a", MemorySegment.ofArray(Files.readAllBytes(archive)));

        assertThat(callInt(library, "outer")).isEqualTo(42);
        assertThat(callInt(fromBytes, "outer")).isEqualTo(42);
        assertThat(callInt(fromMemory, "outer")).isEqualTo(42);
    }

    @ParameterizedTest
    @ValueSource(strings = {"ar rcsT", "ar rcST", "llvm-ar-22 --thin rcs"})
    void thinArchiveFindsItsMembersRelativeToItself(String archiver) {
        library.add(threeMembers(archiver));
        assertThat(callInt(library, "outer")).isEqualTo(42);
    }

    @Test
    void thinArchiveMayListAnotherArchivesMembers() {
        threeMembers("ar rcs");
        sh("ar rcsT libouter.a lib/libparts.a");
        library.add(shop.path("libouter.a"));
        assertThat(callInt(library, "outer")).isEqualTo(42);
    }

    @Test
    void thinArchiveFromBytesAsksForItsPath() throws IOException {
        byte[] thin = Files.readAllBytes(threeMembers("ar rcsT"));
        assertThatThrownBy(() -> {
                    library.add("libparts.a", thin);
                    library.find("outer");
                })
                .isInstanceOf(LinkException.class)
                .hasMessageContainingAll("libparts.a", "thin archive", "path");
    }

    @Test
    void thinArchiveNamesAMemberThatIsGone() {
        Path archive = threeMembers("ar rcsT");
        sh("rm outer.o");
        assertThatThrownBy(() -> {
                    library.add(archive);
                    library.find("outer");
                })
                .isInstanceOf(LinkException.class)
                .hasMessageContaining("outer.o");
    }

    @Test
    void membersOfOneNameAreDistinct() {
        c("part", "int second(void); int first(void) { return second() + 1; }");
        sh("ar qc libtwins.a part.o");
        c("part", "int second(void) { return 4; }");
        sh("ar q libtwins.a part.o");
        library.add(shop.path("libtwins.a"));
        assertThat(callInt(library, "first")).isEqualTo(5);
    }

    @Test
    void membersThatAreNotObjectsArePassedOver() {
        c("seven", "int seven(void) { return 7; }");
        sh("printf 'odd' > notes.txt; : > empty; ar rcs libmixed.a notes.txt empty seven.o");
        library.add(shop.path("libmixed.a"), InputOption.WHOLE_ARCHIVE);
        assertThat(callInt(library, "seven")).isEqualTo(7);
    }

    @Test
    void rustRlibLinksByNeedAndWhole() {
        shop.write("answer.rs", "#![no_std] #[no_mangle] pub extern \"C\" fn answer() -> i32 { 42 }");
        sh("rustc --crate-type rlib -O answer.rs");
        library.add(shop.path("libanswer.rlib"));
        Library whole = session.newLibrary("whole");
        whole.add(shop.path("libanswer.rlib"), InputOption.WHOLE_ARCHIVE);

        assertThat(callInt(library, "answer")).isEqualTo(42);
        assertThat(callInt(whole, "answer")).isEqualTo(42);
    }

    @Test
    void weakReferenceLeavesAMemberAlone() {
        library.add(c("main", "int opt(void) __attribute__((weak)); int run(void) { return opt ? opt() : 7; }"));
        library.add(shop.archive("libopt.a", c("opt", "int opt(void) { return 1; }")));
        assertThat(callInt(library, "run")).isEqualTo(7);
    }

    @Test
    void commonTakesAMembersDefinitionOfAVariable() {
        c("main", "int level; int main(void) { printf(\"%d\", level); }", "-fcommon");
        shop.archive("liblevel.a", c("level", "int level = 9;"));
        assertPrints("main.o liblevel.a", "9");
    }

    @Test
    void memberPassedOverForAWeakDefinitionIsNotTakenForALaterCommon() {
        c("main", "__attribute__((weak)) int x = 1; extern int y; int main(void) { printf(\"%d %d\", x, y); }");
        shop.archive("libx.a", c("strong", "int x = 9;"), c("common", "int x, y = 2;", "-fcommon"));
        assertPrints("main.o libx.a", "0 2");
    }

    @Test
    void archiveBeforeItsReferrerStillSuppliesTheName() {
        library.add(threeMembers("ar rcs"));
        library.add(c("main", "int outer(void); int run(void) { return outer(); }"));
        assertThat(callInt(library, "run")).isEqualTo(42);
    }

    @Test
    void archiveOnTheLineWinsOverTheCLibrary() {
        c("main", "int main(void) { printf(\"%d\", rand()); }");
        shop.archive("librand.a", c("rand", "int rand(void) { return 4; }"));
        assertPrints("main.o librand.a", "4");
    }

    /** The member that nothing needs could not be linked. */
    private Path threeMembers(String archiver) {
        shop.c("an_inner_member_with_a_long_name", "int inner(void) { return 41; }");
        shop.c("outer", "int inner(void); int outer(void) { return inner() + 1; }");
        shop.c("unused", "int missing(void); int unused(void) { return missing(); }");
        sh("mkdir lib; " + archiver + " lib/libparts.a an_inner_member_with_a_long_name.o unused.o outer.o");
        return shop.path("lib/libparts.a");
    }
}
