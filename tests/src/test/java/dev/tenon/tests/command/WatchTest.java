package dev.tenon.tests.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.support.Workshop;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The program answers each line of its input, so that a test knows which version has answered. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class WatchTest {
    private static final String MAIN = """
            #include <stdio.h>
            #include <unistd.h>
            int step(void);
            int main(void) {
                if (chdir("/")) return 1;
                for (char line[8]; fgets(line, sizeof line, stdin); fflush(stdout)) printf("%d\\n", step());
                return 3;
            }
            """;

    private Workshop shop;
    private Process process;
    private BufferedReader out;
    private BufferedReader err;

    @BeforeEach
    void openWorkshop(@TempDir Path folder) {
        shop = new Workshop(folder);
    }

    @AfterEach
    void endProgram() {
        process.destroyForcibly();
    }

    private void start(String... inputs) throws IOException {
        List<String> command = new ArrayList<>(List.of(Toolbox.TENON, "run", "--watch"));
        command.addAll(List.of(inputs));
        process = new ProcessBuilder(command).directory(shop.path("").toFile()).start();
        out = process.inputReader(StandardCharsets.UTF_8);
        err = process.errorReader(StandardCharsets.UTF_8);
    }

    private int ask() throws IOException {
        process.getOutputStream().write('\n');
        process.getOutputStream().flush();
        return Integer.parseInt(out.readLine());
    }

    private void awaitMessage(String part) throws IOException {
        StringBuilder seen = new StringBuilder();
        for (String line = ""; line != null; line = err.readLine()) {
            if (line.contains(part)) {
                return;
            }
            seen.append(line).append('\n');
        }
        throw new AssertionError("the program ended with no '" + part + "':" + seen);
    }

    @Test
    void changedSourceTakesOverWithItsStateAndErrorsDoNotStopTheProgram() throws Exception {
        shop.write("main.c", MAIN);
        shop.write("my step.h", "#define BY 1\n");
        String step = "#include \"my step.h\"\nstatic int n; int step(void) { return n += BY; }";
        shop.write("step.c", step);
        start("-O2", "main.c", "step.c");
        assertThat(ask()).isEqualTo(1);

        shop.write("step.c", step.replace("BY;", "10 * BY;"));
        awaitMessage("replaced step.c");
        assertThat(ask()).isEqualTo(11);

        shop.write("step.c", "int step(void) { oops }");
        awaitMessage("step.c: cannot compile");
        shop.write("step.c", "int missing(void); int step(void) { return missing(); }");
        awaitMessage("undefined symbol 'missing'");
        assertThat(ask()).isEqualTo(21);

        shop.write("step.c", step + " static int added; int more(void) { return ++added; }");
        awaitMessage("replaced step.c");
        shop.write("my step.h", "#define BY 100\n");
        awaitMessage("replaced step.c");
        assertThat(ask()).isEqualTo(121);

        process.getOutputStream().close();
        assertThat(process.waitFor()).isEqualTo(3);
    }

    @Test
    void loopInMainSeesAChangeToItsOwnFile() throws Exception {
        shop.write("main.c", MAIN + "int step(void) { return 1; }");
        start("-O2", "main.c");
        assertThat(ask()).isEqualTo(1);
        shop.write("main.c", MAIN + "int step(void) { return 2; }");
        awaitMessage("replaced main.c");
        assertThat(ask()).isEqualTo(2);
    }

    @Test
    void programsFaultActionsAreThoseOfItsProcess() throws Exception {
        shop.write("main.c", MAIN);
        shop.write("step.c", """
                #include <signal.h>
                #include <sys/syscall.h>
                #include <unistd.h>
                static void on_fault(int number) { _exit(number); }
                int step(void) {
                    static int calls;
                    if (calls++) return *(volatile int *)0;
                    void *in_kernel[4];
                    int fresh = signal(SIGSEGV, on_fault) == SIG_DFL;
                    syscall(SYS_rt_sigaction, SIGSEGV, 0, in_kernel, 8);
                    return fresh && signal(SIGSEGV, on_fault) == on_fault && *in_kernel == on_fault;
                }""");
        start("main.c", "step.c");
        assertThat(ask()).isEqualTo(1);
        process.getOutputStream().write('\n');
        process.getOutputStream().flush();
        assertThat(process.waitFor()).isEqualTo(11);
    }

    @Test
    void threadLocalsAreKeptAndAddedAndABrokenHeaderIsWatched() throws Exception {
        shop.write("main.c", MAIN);
        shop.write("step.c", "static __thread int n; int step(void) { return ++n; }");
        start("-O2", "main.c", "step.c");
        assertThat(ask()).isEqualTo(1);
        shop.write("step.c", "#include \"new.h\"\nstatic __thread int n, m = BY; int step(void) { return ++n + ++m; }");
        awaitMessage("step.c: cannot compile");
        shop.write("new.h", "#define BY 40\n");
        awaitMessage("replaced step.c");
        assertThat(ask()).isEqualTo(43);
    }

    @Test
    void objectIsWatchedAndMayNeedAnotherFilesNewVersion() throws Exception {
        shop.c("main", MAIN);
        shop.c("step", "int step(void) { return 1; }");
        shop.c("util", "int old(void) { return 0; }");
        start("main.o", "step.o", "util.o", "-lm");
        assertThat(ask()).isEqualTo(1);
        shop.c("step", "int util(void); int step(void) { return util(); }");
        awaitMessage("undefined symbol 'util'");
        shop.c("util", "int util(void) { return 5; }");
        awaitMessage("replaced step.o");
        assertThat(ask()).isEqualTo(5);
    }
}
