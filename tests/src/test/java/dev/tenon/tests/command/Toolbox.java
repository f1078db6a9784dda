package dev.tenon.tests.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Workshop;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** The base of tests that build small programs and compare {@code tenon run} with a native link. */
public abstract class Toolbox {
    public static final String TENON = Workshop.IMAGE.resolve("bin/tenon").toString();

    /** Stands before every C source, so that a test shows only what it is about. */
    private static final String C_PRELUDE = """
            #define _GNU_SOURCE
            #include <dlfcn.h>
            #include <errno.h>
            #include <pthread.h>
            #include <signal.h>
            #include <stdint.h>
            #include <stdio.h>
            #include <stdlib.h>
            #include <string.h>
            #include <unistd.h>
            #line 1
            """;

    /** Any plugin has the command link into a running process, and this one changes nothing else. */
    protected static final String IN_EXECUTOR = "run --plugin gdb ";

    protected Workshop shop;

    @BeforeEach
    final void openShop(@TempDir Path folder) {
        shop = new Workshop(folder);
    }

    /** Compiles C, with the usual headers included, to NAME.o. */
    protected final Path c(String name, String source, String... flags) {
        return shop.c(name, C_PRELUDE + source, flags);
    }

    /** Compiles C++, with the usual C headers included, to NAME.o. */
    protected final Path cxx(String name, String source, String... flags) {
        return shop.cxx(name, "#undef _GNU_SOURCE\n" + C_PRELUDE + source, flags);
    }

    protected final Path clang(String name, String source, String... flags) {
        return shop.compile("clang-22", name + ".c", C_PRELUDE + source, flags);
    }

    protected final Path assembly(String name, String source) {
        return shop.compile("gcc", name + ".s", source + "\n.section .note.GNU-stack,\"\",@progbits\n");
    }

    /** Links NAME.o, and whatever else is given, into libNAME.so. */
    protected final Path shared(String name, String... more) {
        sh("gcc -shared %s.o -o lib%s.so %s".formatted(name, name, String.join(" ", more)));
        return shop.path("lib" + name + ".so");
    }

    /** Runs shell commands that must succeed, and returns their output. */
    protected final String sh(String script) {
        return shop.shell(script).output();
    }

    /** Asserts that the line succeeds with this output both natively and under {@code tenon run}. */
    protected final void assertPrints(String line, String expected) {
        assertEnds(line, 0, expected);
    }

    /** Asserts that the line has this status and output both natively and under {@code tenon run}. */
    protected final void assertEnds(String line, int status, String expected) {
        Outcome reference = runNatively(line);
        assertThat(reference.out()).as("the native program's output").isEqualTo(expected);
        assertThat(reference.status()).as("the native program's status").isEqualTo(status);
        assertSame(shop.tenon("run " + line), reference);
        if (isAboutRunningProcess()) {
            assertSame(shop.tenon(IN_EXECUTOR + line), reference);
        }
    }

    /** Whether {@link #assertEnds} also links into a running process, which has other ways to do what the test is about. */
    protected boolean isAboutRunningProcess() {
        return false;
    }

    /** Links the line with gcc and runs the result. */
    protected final Outcome runNatively(String line) {
        sh("gcc " + line + " -o native");
        return shop.shell("exec ./native");
    }

    /** Runs a command that must fail as Tenon's own failures do, and returns its messages. */
    protected final String errorsOf(String command) {
        Outcome outcome = shop.tenon(command);
        assertThat(outcome.status()).as("status of %s", outcome).isEqualTo(125);
        assertThat(outcome.out()).isEmpty();
        assertThat(outcome.err()).contains("tenon: error: ").doesNotContain("internal error", "\tat ");
        return outcome.err();
    }

    public static void assertSame(Outcome actual, Outcome reference) {
        assertThat(actual.status())
                .as("status; standard error was:%n%s", actual.err())
                .isEqualTo(reference.status());
        assertThat(actual.out()).isEqualTo(reference.out());
    }
}
