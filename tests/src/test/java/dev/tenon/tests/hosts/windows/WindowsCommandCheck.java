package dev.tenon.tests.hosts.windows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Workshop;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The launcher, and what the command does differently on Windows. */
class WindowsCommandCheck {
    private Workshop shop;

    @BeforeEach
    void openShop(@TempDir Path folder) {
        shop = new Workshop(folder);
    }

    @Test
    void takesWindowsPathsAlsoFromAResponseFile() {
        shop.compile(Wine.GCC, "main.c", """
                #include <stdio.h>
                int seven(void);
                int wmain(int count, wchar_t **words) {
                    printf("[%ls] %x\\n", words[1], words[2][0]);
                    return seven();
                }""");
        shop.compile(Wine.GCC, "seven.c", "int seven(void) { return 7; }");
        shop.shell(
                "mkdir -p 'my libs/x64' obj; mv main.o obj; x86_64-w64-mingw32-ar rcs 'my libs/x64/Seven.LIB' seven.o");
        shop.write("line.txt", "obj\\main.o\r\n\"-L" + Wine.pathOf(shop.path("my libs/x64")) + "\" -lseven\r\n");
        assertThat(Wine.tenon(shop, List.of("run", "@line.txt", "--", "two words", "é")))
                .isEqualTo(new Outcome(7, "[two words] e9\r\n", ""));
    }

    @Test
    void withoutMingwItsObjectsRunOnTheSystemsRuntimeOrAreToldWhatIsMissing() {
        String source =
                "#include <stdio.h>\nint main(int count) { return fprintf(stdout, \"%.1e\", 1.0 * count) < 0; }";
        shop.compile(Wine.GCC, "plain.c", source, "-D__USE_MINGW_ANSI_STDIO=0");
        shop.compile(Wine.GCC, "own.c", source, "-D__USE_MINGW_ANSI_STDIO=1");
        assertThat(Wine.tenonWithoutMingw(shop, List.of("run", "plain.o")).output())
                .isEqualTo("1.0e+000");
        assertRefused(Wine.tenonWithoutMingw(shop, List.of("run", "own.o")), "MinGW's own libraries");
    }

    @Test
    void faultThatNothingHandlesEndsTheProgramWithNoReportFromTheJvm() {
        shop.compile(Wine.GCC, "main.c", "int main(void) { volatile int *volatile nowhere = 0; return *nowhere; }");
        Outcome outcome = Wine.tenon(shop, List.of("run", "main.o"));
        assertThat(outcome.status())
                .as("the low byte of an access violation's code")
                .isEqualTo(5);
        assertThat(outcome.out() + outcome.err()).doesNotContain("Java");
    }

    @Test
    void sourcesAndWatchingAreRefusedByName() {
        shop.compile(Wine.GCC, "main.c", "int main(void) { return 0; }");
        assertRefused(Wine.tenon(shop, List.of("run", "main.c")), "compiling a source is not available on Windows");
        assertRefused(Wine.tenon(shop, List.of("run", "--watch", "main.o")), "--watch is not available on Windows");
    }

    @Test
    void inspectReadsFormatsThatDoNotRun() {
        shop.c("elf", "int mortise(void) { return 0; }");
        assertThat(Wine.tenon(shop, List.of("inspect", "elf.o")).output()).contains("ELF", "mortise");
    }

    private static void assertRefused(Outcome outcome, String reason) {
        assertThat(outcome.err()).contains(reason);
        assertThat(outcome.status()).isEqualTo(125);
    }
}
