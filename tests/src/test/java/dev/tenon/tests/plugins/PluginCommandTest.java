package dev.tenon.tests.plugins;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Workshop;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** {@code --plugin}, {@code tenon plugins} and the examples. */
class PluginCommandTest extends RegistryFixture {
    private static final Path EXAMPLES = Workshop.ROOT.resolve("examples/plugins");

    @Test
    void pluginsAreListedWithOrderAndOrigin() {
        build.c("late", "static void set_up(void) {} TENON_PLUGIN = {1, \"a-late\", install, \"gdb\"};");
        shop.write("options", "--plugin late.o");
        assertThat(shop.tenon("plugins @options").output()).isEqualTo("""
                ORDER  ID      ORIGIN
                1      gdb     built-in
                2      a-late  late.o
                -      jfr     built-in
                -      log4j   built-in
                -      perf    built-in
                """);
    }

    @Test
    void mistakesAreErrorsAndTheLinkersOwnOptionIsLeftAlone() {
        assertThat(errorsOf("plugins --plugin")).contains("'--plugin' needs a value");
        assertThat(errorsOf("plugins gdb")).contains("unexpected 'gdb'");
        assertThat(errorsOf("plugins --plugin gbd")).contains("no plugin 'gbd'", "gdb, jfr, log4j, perf");
        assertThat(errorsOf("plugins --plugin log4j=loud")).contains("'loud' is no level, such as warn");
        assertThat(shop.tenon("plugins --plugin log4j=").err()).isEmpty();
        c("main", "int main(int count, char **words) { puts(words[1]); }");
        assertThat(shop.tenon("run main.o -Xlinker --plugin -Xlinker lto.so -Wl,--plugin=lto.so,-v -- --plugin"))
                .isEqualTo(new Outcome(0, "--plugin\n", ""));
    }

    @Test
    void withNoPluginNeitherLog4jNorTheRecorderIsLoaded() {
        c("main", "int main(void) { return 0; }");
        sh("JDK_JAVA_OPTIONS=-XX:DumpLoadedClassList=classes '%s' run main.o".formatted(TENON));
        assertThat(sh("cat classes"))
                .contains("dev/tenon/plugins/Registry")
                .doesNotContain("org/apache/logging", "jdk/jfr/internal", "dev/tenon/plugins/Load ");
    }

    @Test
    void exampleInCFailsOneAllocation() {
        sh("cc -O2 -fPIC -Wall -Wextra -Werror -c '%s' '%s/fail_malloc.c'".formatted(PluginWorkshop.INCLUDE, EXAMPLES));
        c("main", "int main(void) { for (int i = 0; i < 4; i++) putchar(malloc(8) ? 'y' : 'n'); }", "-O0");
        assertThat(shop.tenon("run --plugin fail_malloc.o=3 main.o"))
                .isEqualTo(new Outcome(0, "yyny", "fail-malloc: 4 calls\n"));
        assertThat(errorsOf("run --plugin fail_malloc.o=third main.o")).contains("must be the number");
    }

    @Test
    void exampleInJavaForbidsAFunction() {
        build.pack(
                "forbid",
                "-p",
                PluginWorkshop.JARS,
                EXAMPLES + "/forbid/module-info.java",
                EXAMPLES + "/forbid/forbid/Forbid.java");
        c("main", "void unused(void) { system(\"true\"); } int main(void) { return 0; }", "-ffunction-sections");
        assertThat(errorsOf("link --plugin forbid.jar=strcpy,system main.o"))
                .containsPattern("plugin 'forbid' failed: .*main.o:\\(.text.unused\\+0x\\p{XDigit}+\\) uses system");
        assertThat(shop.tenon("run --plugin forbid.jar=system --gc-sections main.o"))
                .isEqualTo(new Outcome(0, "", ""));
    }
}
