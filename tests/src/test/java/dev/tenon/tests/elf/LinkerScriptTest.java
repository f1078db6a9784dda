package dev.tenon.tests.elf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.command.Toolbox;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Scripts that stand in for a library. */
class LinkerScriptTest extends Toolbox {
    @BeforeEach
    void buildInputs() {
        c("main", "int ping(int); int main(void) { printf(\"%d\", ping(3)); }");
        shop.archive("libping.a", c("ping", "int pong(int); int ping(int n) { return pong(n) + 1; }"));
        shop.archive("libpong.a", c("pong", "int pong(int n) { return 10 * n; }"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INPUT(libping.a , libpong.a)",
                "/* a comment */ OUTPUT_FORMAT(elf64-x86-64) GROUP ( libpong.a \"libping.a\" )",
                "INPUT(-lping); GROUP(AS_NEEDED(-l:libpong.a -lm))"
            })
    void scriptNamesTheInputsOfALibrary(String script) {
        shop.write("libboth.so", script);
        assertPrints("main.o -L. -lboth", "31");
    }

    @Test
    void scriptFindsInputsBesideItself() {
        sh("mkdir lib; mv libping.a libpong.a lib");
        shop.write("lib/both.ld", "INPUT(libping.a libpong.a)");
        assertPrints("main.o lib/both.ld", "31");
    }

    @Test
    void scriptAddsASearchFolder() {
        sh("mkdir lib; mv libping.a libpong.a lib");
        shop.write("both.ld", "SEARCH_DIR(lib) INPUT(-lping -lpong)");
        assertPrints("main.o both.ld", "31");
    }

    @Test
    void scriptsFolderComesAfterTheSystems() {
        shop.archive("libz.a", c("z", "int zlibCompileFlags(void) { return -1; }"));
        c("flags", "int zlibCompileFlags(void); int main(void) { printf(\"%d\", zlibCompileFlags() == -1); }");
        shop.write("z.ld", "SEARCH_DIR(.) INPUT(-lz)");
        assertPrints("flags.o z.ld", "0");
    }

    @Test
    void scriptIsReadAsPeopleSaveIt() {
        sh("mv libping.a 'AS_NEEDED'; mv libpong.a 'grö\u3000ße (1).a'");
        shop.write(
                "both.ld",
                "\uFEFF# it's first\r\nGROUP(\r\n\"AS_NEEDED\"/* )\r\n */ # )\r\n\"grö\u3000ße (1).a\"\r\n)\r\n");
        assertThat(shop.tenon("run main.o both.ld").output()).isEqualTo("31");
    }

    @Test
    void emptyQuotesDoNotEndAScript() {
        shop.write("cut.ld", "INPUT(libping.a libpong.a)\n\"\" INPUT(more.o)");
        assertThat(errorsOf("run main.o cut.ld")).contains("cut.ld: line 2");
    }

    @Test
    void systemsScriptsAndEmptyArchivesAreAccepted() {
        assertPrints("main.o libping.a libpong.a -lc -lm -lgcc -lgcc_s -lpthread -ldl -lrt -lutil", "31");
    }

    @Test
    void scriptThatLaysOutSectionsIsRefused() {
        shop.write("layout.ld", "SECTIONS { .text : { *(.text) } }");
        assertThat(errorsOf("run main.o libping.a libpong.a layout.ld")).contains("layout.ld", "SECTIONS");
    }

    @Test
    void scriptThatNamesItselfIsAnError() {
        shop.write("loop.ld", "INPUT(loop.ld)");
        assertThat(errorsOf("run main.o loop.ld")).contains("loop.ld", "itself");
    }
}
