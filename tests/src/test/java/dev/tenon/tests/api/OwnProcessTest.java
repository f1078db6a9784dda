package dev.tenon.tests.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.Session;
import dev.tenon.tests.command.Toolbox;
import dev.tenon.tests.support.Outcome;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** {@code ownProcess} and {@code runMain}, in a JVM that ends with its program. */
class OwnProcessTest extends Toolbox {
    /** Runs the object that it is given, after an attempt that fails for want of {@code twice}. */
    static final class Runner {
        private Runner() {}

        public static void main(String[] arguments) {
            List<byte[]> argv = List.of("named".getBytes(UTF_8), new byte[] {(byte) 0xff});
            try (Session session = Session.builder()
                    .ownProcess(argv, List.of("WOOD=oak".getBytes(UTF_8)))
                    .open()) {
                try (Library broken = session.newLibrary("broken")) {
                    broken.add(Path.of(arguments[0]));
                    broken.runMain();
                } catch (LinkException e) {
                    System.out.print(e.problems().getFirst().kind() + " ");
                    System.out.flush();
                }
                Library program = session.newLibrary("program");
                program.add(Path.of(arguments[0]));
                program.define("twice", Upcalls.ofInt(program, value -> 2 * value));
                program.runMain();
            } finally {
                System.out.print("finally");
            }
        }
    }

    private Outcome run(String ending) {
        c("main", """
                int twice(int);
                int main(int count, char **words, char **variables) {
                    printf("%%d %%s %%d %%s %%d %%d %%d", count, words[0], (unsigned char)*words[1], variables[0], !variables[1], gettid() == getpid(), twice(21));
                    fflush(stdout);
                    %s;
                }""".formatted(ending));
        Outcome outcome = shop.java(List.of(), Runner.class, "main.o");
        assertThat(outcome.out()).as(outcome.err()).isEqualTo("UNDEFINED_SYMBOL 2 named 255 WOOD=oak 1 1 42");
        return outcome;
    }

    @Test
    void jvmEndsWithItsProgramsStatus() {
        assertThat(run("return 7").status()).isEqualTo(7);
    }

    @Test
    void crashIsReportedAndEndsTheJvmWithItsSignal() {
        Outcome outcome = run("*(volatile int *)0 = 1");
        assertThat(outcome.status()).isEqualTo(139);
        assertThat(outcome.err()).containsSubsequence("the program crashed: SIGSEGV", "main+0x", " in main.o");
    }
}
