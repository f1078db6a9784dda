package dev.tenon.tests.command;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the command says about names that are missing or defined twice. */
class ErrorMessagesTest extends Toolbox {
    @Test
    void undefinedNameComesWithItsPlaceAndTheChainThatPulledTheMemberIn() {
        c("main", "int first(void); int main(void) { return first(); }");
        shop.archive(
                "libchain.a",
                c("first", "int second(void); int first(void) { return second(); }"),
                c("second", "int missing(void); int second(void) { return missing(); }"));
        assertThat(errorsOf("run main.o libchain.a")).isEqualTo("""
                tenon: error: libchain.a(second.o):(.text+0x1): undefined symbol 'missing'
                  libchain.a(second.o) was pulled in for 'second', referenced by libchain.a(first.o)
                  libchain.a(first.o) was pulled in for 'first', referenced by main.o
                """);
    }

    @Test
    void cxxNamesAreDemangled() {
        cxx("main", """
                namespace shop { template <class T> struct Saw { static int cut(const T *, long); }; }
                struct Plane { virtual void shave(); } plane;
                int main() { return shop::Saw<char>::cut("", 1); }""");
        assertThat(errorsOf("run main.o")).contains("'shop::Saw<char>::cut(char const*, long)'", "'vtable for Plane'");
    }

    @Test
    void allUndefinedAndDuplicateNamesAreListedAtOnce() {
        c("main", "int oak(void), elm(void), twice = 1, again = 1; int main(void) { return oak() + elm(); }");
        c("other", "int oak(void), ash(void), twice = 2, again = 2; int other(void) { return oak() + ash(); }");
        assertThat(errorsOf("run main.o other.o"))
                .contains("duplicate symbol 'twice'", "duplicate symbol 'again'", "first defined in main.o:(.data")
                .contains("undefined symbol 'elm'", "undefined symbol 'ash'", "also referenced by other.o:(.text")
                .containsOnlyOnce("undefined symbol 'oak'");
    }

    @Test
    void duplicateInAMemberSaysWhyTheMemberIsThere() {
        c("main", "int twice = 1, wanted(void); int main(void) { return wanted(); }");
        shop.archive("libpart.a", c("part", "int twice = 2; int wanted(void) { return 0; }"));
        assertThat(errorsOf("run main.o libpart.a"))
                .contains("duplicate symbol 'twice'", "libpart.a(part.o) was pulled in for 'wanted'");
    }

    @Test
    void missingExternCIsSuggestedInBothDirections() {
        cxx("main", "int in_c(int); int in_cxx(int n) { return n; } int main() { return in_c(1); }");
        c("other", "int in_cxx(int); int in_c(int n) { return in_cxx(n); }");
        assertThat(errorsOf("run main.o other.o"))
                .contains("other.o defines 'in_c'; declare it extern \"C\"")
                .contains("main.o defines 'in_cxx(int)'; define it extern \"C\"");
    }

    @Test
    void definitionWithOtherParametersIsSuggested() {
        cxx("main", "int cut(int); namespace shop { int saw(int); } int main() { return cut(1) + shop::saw(1); }");
        cxx("other", "int cut(long n) { return n; } namespace shop { int saw(long n) { return n; } }");
        assertThat(errorsOf("run main.o other.o"))
                .contains("other.o defines 'cut(long)'", "other.o defines 'shop::saw(long)'");
    }

    @ParameterizedTest
    @ValueSource(strings = {"helper.o", "-u wanted libhelper.a"})
    void localDefinitionIsSuggested(String input) {
        c("main", "int helper(void); int main(void) { return helper(); }");
        shop.archive(
                "libhelper.a", c("helper", "int wanted; __attribute__((used)) static int helper(void) { return 0; }"));
        assertThat(errorsOf("run main.o " + input)).contains("helper.o", "local (static)");
    }

    @Test
    void hiddenDefinitionInASharedLibraryIsSuggested() {
        c("main", "int helper(void); int main(void) { return helper(); }");
        c("helper", "int helper(void) { return 0; }", "-fPIC", "-fvisibility=hidden");
        shared("helper");
        assertThat(errorsOf("run main.o ./libhelper.so"))
                .contains("undefined symbol 'helper'", "libhelper.so", "hidden");
    }

    @Test
    void missingSystemLibrariesAreSuggested() {
        cxx("main", "#include <math.h>\nint main(int argc, char **) { return *new int(cbrt(argc)); }", "-O0");
        assertThat(errorsOf("run main.o")).contains("'cbrt'", "hint: add -lm", "hint: add -lstdc++");
    }

    @Test
    void undefinedBehaviourSanitizerIsNamedWhenItsRuntimeIsMissing() {
        c("main", "int main(int argc, char **argv) { return argc + 1; }", "-fsanitize=undefined");
        assertThat(errorsOf("run main.o")).containsAnyOf("-fsanitize", "-lubsan");
    }

    @Test
    void missingMainIsAnErrorBeforeAnyConstructorRuns() {
        c("library", "__attribute__((constructor)) static void up(void) { dprintf(1, \"up\"); }");
        assertThat(errorsOf("run library.o")).contains("'main'");
    }

    @Test
    void nothingRunsWhenTheLinkFails() {
        c("noisy", "__attribute__((constructor)) static void up(void) { dprintf(1, \"up\"); }", "-fPIC");
        shared("noisy");
        c("main", "int missing(void); int main(void) { return missing(); }");
        assertThat(errorsOf("run noisy.o main.o -Wl,--no-as-needed ./libnoisy.so"))
                .contains("'missing'");
    }

    @Test
    void allUnreadableInputsAreListedAtOnce() {
        shop.write("notes.txt", "These are no object.\n");
        sh("mkdir folder.o");
        assertThat(errorsOf("run absent.o notes.txt folder.o -labsent"))
                .contains("absent.o", "notes.txt", "folder.o", "-labsent");
    }

    @Test
    void controlCharactersInANameAreEscaped() {
        assembly("main", ".globl main\nmain: jmp \"red\033[31m\"");
        assertThat(errorsOf("run main.o")).contains("red\\x1b[31m").doesNotContain("\033");
    }
}
