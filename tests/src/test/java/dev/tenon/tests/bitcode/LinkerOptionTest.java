package dev.tenon.tests.bitcode;

import static dev.tenon.tests.support.Calls.callInt;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class LinkerOptionTest extends IrFixture {
    @Test
    void undefinedPullsInAMember() {
        Library library = library();
        library.add(text("main", ANSWER + option("--undefined", "wanted")));
        library.add(memberThatNotes());
        assertThat(callInt(library, "answer")).isEqualTo(42);
        assertThat(notes).containsExactly(1);
    }

    @Test
    void objectKeepsTheOptionsOfItsIr() {
        byte[] ir = (ANSWER + option("-u", "wanted")).getBytes(UTF_8);
        Library library = library();
        library.add("main.o", open(inProcess()).compile("main.ll", ir));
        library.add(memberThatNotes());
        library.initialize();
        assertThat(notes).containsExactly(1);
    }

    @Test
    void unknownOptionIsPassedOverAsNativeLinkersDo() {
        Library library = library();
        library.add(text("main", ANSWER + option("--frobnicate", "wanted")));
        library.add(memberThatNotes());
        assertThat(callInt(library, "answer")).isEqualTo(42);
        assertThat(notes).isEmpty();
    }

    @Test
    void exportKeepsANameFromBeingOptimizedAway() {
        Library library = library(inProcess().optimizeTogether(true), LibraryOption.gcSections(List.of("answer")));
        library.add(text("hidden", """
                define hidden i32 @kept() { ret i32 1 }
                define hidden i32 @dropped() { ret i32 2 }
                """ + option("--export-dynamic-symbol", "kept")));
        library.add(text("main", ANSWER));
        assertThat(library.check().stream()
                        .flatMap(unit -> unit.sections().stream())
                        .flatMap(section -> section.symbols().stream()))
                .contains("kept", "answer")
                .doesNotContain("dropped");
    }

    private Path memberThatNotes() {
        return archive("extra", shop.c("extra", """
                void note(int);
                int wanted;
                __attribute__((constructor)) static void up(void) { note(1); }"""));
    }

    private static String option(String name, String value) {
        return "!llvm.linker.options = !{!0}\n!0 = !{!\"" + name + "\", !\"" + value + "\"}\n";
    }
}
