package dev.tenon.tests.hosts.windows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.command.SideBySide;
import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Workshop;
import java.util.List;
import java.util.Map;

/** The launcher, and what the command does differently on Windows. */
final class Command {

    private Command() {}

    static void addTo(Map<String, SideBySide.Check> checks) {
        checks.put("command/paths", Command::takesWindowsPathsAlsoFromAResponseFile);
        checks.put(
                "command/without MinGW", Command::withoutMingwItsObjectsRunOnTheSystemsRuntimeOrAreToldWhatIsMissing);
        checks.put("command/fault", Command::faultThatNothingHandlesEndsTheProgramWithNoReportFromTheJvm);
        checks.put("command/source", Command::sourceIsRefusedByName);
        checks.put("command/watch", Command::watchedObjectIsReplacedWhileItsProgramRuns);
        checks.put("command/inspect", Command::inspectReadsFormatsThatDoNotRun);
    }

    private static void takesWindowsPathsAlsoFromAResponseFile(Workshop shop) {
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

    private static void withoutMingwItsObjectsRunOnTheSystemsRuntimeOrAreToldWhatIsMissing(Workshop shop) {
        String source =
                "#include <stdio.h>\nint main(int count) { return fprintf(stdout, \"%.1e\", 1.0 * count) < 0; }";
        shop.compile(Wine.GCC, "plain.c", source, "-D__USE_MINGW_ANSI_STDIO=0");
        shop.compile(Wine.GCC, "own.c", source, "-D__USE_MINGW_ANSI_STDIO=1");
        assertThat(Wine.tenonWithoutMingw(shop, List.of("run", "plain.o")).output())
                .isEqualTo("1.0e+000");
        assertRefused(Wine.tenonWithoutMingw(shop, List.of("run", "own.o")), "MinGW's own libraries");
    }

    private static void faultThatNothingHandlesEndsTheProgramWithNoReportFromTheJvm(Workshop shop) {
        shop.compile(Wine.GCC, "main.c", "int main(void) { volatile int *volatile nowhere = 0; return *nowhere; }");
        Outcome outcome = Wine.tenon(shop, List.of("run", "main.o"));
        assertThat(outcome.status())
                .as("the low byte of an access violation's code")
                .isEqualTo(5);
        assertThat(outcome.out() + outcome.err()).doesNotContain("Java");
    }

    private static void sourceIsRefusedByName(Workshop shop) {
        shop.write("main.c", "int main(void) { return 0; }");
        assertRefused(Wine.tenon(shop, List.of("run", "main.c")), "compiling a source is not available on Windows");
    }

    private static void watchedObjectIsReplacedWhileItsProgramRuns(Workshop shop) {
        String step = "int steps; int step(void) { return N * 1000 + ++steps; }";
        shop.compile(Wine.GCC, "step.c", step, "-DN=1");
        shop.compile(Wine.GCC, "newer.c", step, "-DN=-1");
        shop.compile(Wine.GCC, "main.c", """
                int step(void), CopyFileA(const char *, const char *, int);
                void Sleep(unsigned);
                int main(void) {
                    int calls = 2, last = step();
                    CopyFileA("newer.o", "step.o", 0);
                    for (; (last = step()) > 0 && calls < 900; calls++) Sleep(200);
                    Sleep(500);
                    return last == calls - 1000 ? 7 : 1;
                }""");
        assertThat(Wine.tenon(shop, List.of("run", "--watch", "main.o", "step.o")))
                .isEqualTo(new Outcome(7, "", "tenon: replaced step.o\r\n"));
    }

    private static void inspectReadsFormatsThatDoNotRun(Workshop shop) {
        shop.c("elf", "int mortise(void) { return 0; }");
        assertThat(Wine.tenon(shop, List.of("inspect", "elf.o")).output()).contains("ELF", "mortise");
    }

    private static void assertRefused(Outcome outcome, String reason) {
        assertThat(outcome.err()).contains(reason);
        assertThat(outcome.status()).isEqualTo(125);
    }
}
