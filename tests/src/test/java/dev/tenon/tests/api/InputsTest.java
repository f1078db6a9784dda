package dev.tenon.tests.api;

import static dev.tenon.core.Problem.Kind.MALFORMED_INPUT;
import static dev.tenon.core.Problem.Kind.UNREADABLE_INPUT;
import static dev.tenon.core.SymbolState.NEVER_SEARCHED;
import static dev.tenon.tests.api.Threads.join;
import static dev.tenon.tests.api.Threads.start;
import static dev.tenon.tests.support.Calls.callInt;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.LinkException;
import dev.tenon.core.LinkedUnit;
import dev.tenon.core.MemoryUse;
import dev.tenon.core.Unit;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class InputsTest extends SessionFixture {
    private Path answer() {
        return c("answer", "int answer(void) { return 42; }");
    }

    @Test
    void bytesAreCopied() {
        byte[] object = bytes(answer());
        Unit unit = library.add("mine.o", object);
        Arrays.fill(object, (byte) 0);
        assertThat(unit.name()).isEqualTo("mine.o");
        assertThat(callInt(library, "answer")).isEqualTo(42);
    }

    @Test
    void segmentIsBorrowedUntilTheUnitCloses() {
        try (Arena arena = Arena.ofShared();
                Unit _ = library.add(arena.allocateFrom(JAVA_BYTE, bytes(answer())))) {
            assertThat(join(start(() -> callInt(library, "answer")))).isEqualTo(42);
        }
        assertThat(library.find("answer")).isEmpty();
    }

    @Test
    void heapSegmentMayStartAtAnOddOffset() {
        byte[] object = bytes(answer());
        MemorySegment odd = MemorySegment.ofArray(new byte[object.length + 1]).asSlice(1);
        library.add(odd.copyFrom(MemorySegment.ofArray(object)).asReadOnly());
        assertThat(callInt(library, "answer")).isEqualTo(42);
    }

    @Test
    void segmentThatWasFreedTooEarlyFailsTheLinkAndNothingElse() {
        Unit unit;
        try (Arena arena = Arena.ofShared()) {
            unit = library.add(arena.allocateFrom(JAVA_BYTE, bytes(answer())));
        }
        assertThatThrownBy(() -> library.find("answer"))
                .isInstanceOfAny(LinkException.class, IllegalStateException.class);
        unit.close();
        library.add(answer());
        assertThat(callInt(library, "answer")).isEqualTo(42);
    }

    @Test
    void fileUrlIsRead() throws IOException {
        library.add(answer().toUri().toURL());
        assertThat(callInt(library, "answer")).isEqualTo(42);
    }

    @Test
    void archiveIsReadFromAJar() throws IOException {
        library.add(inJar(shop.archive("libanswer.a", answer())));
        assertThat(callInt(library, "answer")).isEqualTo(42);
    }

    @Test
    void objectFileMayBeRewrittenOnceAdded() {
        library.add(answer());
        shop.write("answer.o", "");
        assertThat(callInt(library, "answer")).isEqualTo(42);
    }

    @Test
    void missingFileAndMissingUrlAreUnreadable() {
        Path absent = shop.path("absent.o");
        assertThat(assertFails(UNREADABLE_INPUT, () -> library.add(absent))).hasMessageContaining("absent.o");
        assertFails(UNREADABLE_INPUT, () -> library.add(absent.toUri().toURL()));
        assertFails(UNREADABLE_INPUT, () -> library.addLibrary("absent"));
        assertFails(MALFORMED_INPUT, () -> library.addLibrary("a\0b"));
    }

    @Test
    void addLibrarySearchesTheSearchPath() {
        shop.archive("libanswer.a", answer());
        Library searching = newLibrary("searching", LibraryOption.searchPath(List.of(shop.path(""))));
        searching.addLibrary("answer");
        assertThat(callInt(searching, "answer")).isEqualTo(42);
    }

    @Test
    void wholeArchiveStartsEveryMember() {
        Path archive = shop.archive("libboth.a", c("a", "ANNOUNCE(\"a\")"), c("b", "ANNOUNCE(\"b\")"));
        assertThat(newLibrary("lazy").add(archive).initializerSymbol()).isEmpty();
        Unit whole = library.add(archive, InputOption.WHOLE_ARCHIVE);
        assertThat(library.find(whole.initializerSymbol().orElseThrow())).isPresent();
        whole.close();
        assertThat(notes).containsExactly("+a", "+b", "-b", "-a");
    }

    @Test
    void objectAddedAsMemberIsLinkedOnlyIfRequired() {
        library.require("wanted");
        library.add(c("wanted", "ANNOUNCE(\"wanted\") int wanted;"), InputOption.AS_MEMBER);
        library.add(c("unwanted", "ANNOUNCE(\"unwanted\") int unwanted;"), InputOption.AS_MEMBER);
        library.initialize();
        assertThat(notes).containsExactly("+wanted");
    }

    @Test
    void firstDefinitionWinsWhereDuplicatesAreAllowed() {
        library.add(answer());
        library.add(c("other", "int answer(void) { return 1; }"), InputOption.ALLOW_DUPLICATES);
        assertThat(callInt(library, "answer")).isEqualTo(42);
    }

    @Test
    void definedAddressServesCodeAndFind() {
        MemorySegment variable = shared.allocateFrom(JAVA_INT, 5);
        library.define("setting", variable);
        library.add(c("user", "extern int setting; int bump(void) { return ++setting; }", "-fPIC"));
        assertThat(callInt(library, "bump")).isEqualTo(6);
        assertThat(variable.get(JAVA_INT, 0)).isEqualTo(6);
        assertThat(library.findOrThrow("setting").address()).isEqualTo(variable.address());
    }

    @Test
    void aliasNamesAnAddressWithinAVariable() {
        library.add(c("table", "int table[] = {1, 2, 3}; extern int last; int get(void) { return last; }"));
        library.alias("last", "table", 8);
        assertThat(callInt(library, "get")).isEqualTo(3);
        assertThat(library.findOrThrow("last").address())
                .isEqualTo(library.findOrThrow("table").address() + 8);
    }

    @Test
    void wrapSendsReferencesThroughTheWrapper() {
        Library wrapped = newLibrary("wrapped", LibraryOption.wrap(List.of("answer")));
        wrapped.add(c("user", """
                int answer(void), __real_answer(void);
                int __wrap_answer(void) { return __real_answer() + 1; }
                int run(void) { return answer(); }
                """));
        wrapped.add(answer());
        assertThat(callInt(wrapped, "run")).isEqualTo(43);
    }

    @Test
    void gcSectionsForgivesReferencesFromDeadCode() {
        Library collected = newLibrary("collected", LibraryOption.gcSections(List.of("live")));
        collected.add(c(
                "code",
                "int absent(void); int dead(void) { return absent(); } int live(void) { return 1; }",
                "-ffunction-sections"));
        assertThat(callInt(collected, "live")).isEqualTo(1);
        assertThatThrownBy(() -> collected.find("dead"))
                .isInstanceOf(LinkException.class)
                .hasMessageContaining("dead");
    }

    @Test
    void checkLinksAsATrialAndLeavesNothing() {
        library.add(c("user", "ANNOUNCE(\"user\") int answer(void); int run(void) { return answer(); }"));
        library.add(shop.archive("libanswer.a", answer()));
        List<LinkedUnit> map = library.check();
        assertThat(map).hasSize(2);
        assertThat(map.getLast().reason()).contains("answer", "user.o");
        assertThat(notes).isEmpty();
        assertThat(library.memory()).isEqualTo(MemoryUse.NONE);
        assertThat(library.state("run")).contains(NEVER_SEARCHED);
        assertThat(callInt(library, "run")).isEqualTo(42);
    }

    @Test
    void embeddedSessionCannotRunMain() {
        library.add(c("main", "int main(void) { return 0; }"));
        assertThatIllegalStateException().isThrownBy(library::runMain);
    }
}
