package dev.tenon.tests.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Page;
import dev.tenon.tests.support.Workshop;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Installs the archive as docs/installing.md says, for a user who has no JDK. */
class ImageArchiveTest {
    private static Workshop shop;

    @BeforeAll
    static void packAndInstall(@TempDir Path folder) {
        shop = new Workshop(folder);
        shop.shell("'%s/jlink-image/archive' . 1.0 2026-01-01T00:00:00Z".formatted(Workshop.ROOT))
                .output();
        String installation = Page.named("docs/installing.md").blocksIn("sh").getLast();
        shop.run(Map.of("HOME", shop.path("my home").toString()), List.of("bash", "-ec", installation))
                .output();
        shop.shell("mkdir tools; cp $(which readlink sed grep sort) tools").output();
        shop.c("main", """
                #define _GNU_SOURCE
                #include <fcntl.h>
                #include <glob.h>
                #include <stdio.h>
                #include <string.h>
                #include <unistd.h>
                int main(void) {
                    char line[4096], mark[32];
                    glob_t all;
                    sprintf(mark, "launcher=%d,", getpid());
                    glob("/proc/[0-9]*/cmdline", 0, NULL, &all);
                    for (char **path = all.gl_pathv; *path; path++) {
                        int file = open(*path, O_RDONLY), size = read(file, line, sizeof line);
                        close(file);
                        if (size < 0 || !memmem(line, size, mark, strlen(mark))) continue;
                        strcpy(strrchr(*path, '/'), "/maps"); /* those of the JVM, which stays for a lazy program */
                        for (FILE *maps = fopen(*path, "r"); fgets(line, sizeof line, maps);)
                            if (strchr(line, '/')) fputs(strchr(line, '/'), stdout);
                    }
                    return 7;
                }
                """);
    }

    /** The environment has only a path, on which there is no Java. */
    private static Outcome bash(String script) {
        String path = shop.path("my home/.local/bin") + ":" + shop.path("tools");
        return shop.run(Map.of(), List.of("env", "-i", "PATH=" + path, "/bin/bash", "--norc", "-c", script));
    }

    private static List<String> completionsOf(String line) {
        return bash("""
                . 'my home/.local/share/bash-completion/completions/tenon'
                COMP_WORDS=(%s) COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
                complete -p tenon >/dev/null && _tenon tenon "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" && echo "${COMPREPLY[@]}"
                """.formatted(line))
                .output()
                .lines()
                .flatMap(words -> List.of(words.split(" ")).stream())
                .filter(word -> !word.isEmpty())
                .toList();
    }

    @Test
    void runsThroughALinkFromAnyFolderWithNothingOfAJdkOrTheCheckout() {
        Outcome outcome = bash("object=$PWD/main.o; cd /; tenon run --lazy \"$object\"");
        assertThat(outcome.err()).isEmpty();
        assertThat(outcome.status()).isEqualTo(7);
        assertThat(outcome.out())
                .containsPattern("my home/opt/tenon-1.0-linux-\\w+/lib/server/libjvm.so")
                .as("the trained start-up cache is in use")
                .containsPattern("my home/opt/tenon-1.0-linux-\\w+/lib/tenon\\.")
                .doesNotContain(System.getProperty("java.home"), Workshop.IMAGE.toString());
    }

    @Test
    void hasTheLicencesAndTheHeaderAndNoDanglingLink() {
        assertThat(shop.shell(
                                "cd 'my home'/opt/*; ls LICENSE lib/tenon-agent.jar include/tenon_plugin.h legal/java.base/LICENSE >&2; find . -xtype l")
                        .output())
                .isEmpty();
    }

    @Test
    void completesSubcommandsOptionsAndPlugins() {
        assertThat(completionsOf("tenon ''")).contains("run", "link", "inspect", "compile", "plugins", "--version");
        assertThat(completionsOf("tenon run -"))
                .contains("--lazy", "--whole-archive", "--llvm=", "-l", "-L", "-ObjC", "--plugin")
                .doesNotContain("--json", "-lNAME");
        assertThat(completionsOf("tenon inspect --j")).containsExactly("--json");
        assertThat(completionsOf("tenon link --plugin g")).containsExactly("gdb");
    }

    @Test
    void leavesFilesAndTheProgramsArgumentsToTheShell() {
        assertThat(completionsOf("tenon run ma")).isEmpty();
        assertThat(completionsOf("tenon run main.o -- --la")).isEmpty();
    }
}
