package dev.tenon.tests.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Workshop;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the jars of the Maven projects in examples/, which the build has made before it comes here. */
class ExampleProjectsTest {
    private static final Path CHECKSUM = Workshop.ROOT.resolve("examples/jextract/target/checksum.jar");
    private static final Path WORDS = Workshop.ROOT.resolve("examples/jni/target/words.jar");
    private static final String TENON = "dev.tenon.host,dev.tenon.stubs";

    private Workshop shop;

    @BeforeEach
    void openWorkshop(@TempDir Path folder) {
        shop = new Workshop(folder);
    }

    private Outcome java(String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "--illegal-native-access=deny"));
        command.addAll(List.of(arguments));
        return shop.run(Map.of("LD_LIBRARY_PATH", shop.path("").toString()), command);
    }

    private Outcome checksum(String nativeAccess) {
        return java(
                "--enable-native-access=" + nativeAccess,
                "--module-path=" + CHECKSUM + ":" + Workshop.IMAGE.resolveSibling("jars"),
                "--module=example.checksum/example.checksum.Main",
                "123456789");
    }

    @Test
    void bindingsGetTheArchiveInTheJarAndNotTheSystemsCopy() {
        shop.c("system", "unsigned checksum_of(void) { return 0; } int checksum_calls(void) { return 0; }", "-fPIC");
        shop.shell("cc -shared -o libchecksum.so system.o").output();
        assertThat(checksum(TENON + ",example.checksum"))
                .isEqualTo(new Outcome(0, "cbf43926 123456789\n1 calls\n", ""));
    }

    @Test
    void aCallerWithoutNativeAccessCannotBorrowTenons() {
        Outcome outcome = checksum(TENON);
        assertThat(outcome.status()).isEqualTo(1);
        assertThat(outcome.err()).contains("IllegalCallerException", "module example.checksum", "exportTo");
    }

    @Test
    void jniRunsFromOneShadedJarWithTenonRelocated() throws IOException {
        try (JarFile jar = new JarFile(WORDS.toFile())) {
            assertThat(jar.stream().map(JarEntry::getName))
                    .contains("example/words/tenon/core/Session.class")
                    .noneMatch(name -> name.startsWith("dev/tenon/"));
        }
        assertThat(java("-Xcheck:jni", "-jar", WORDS.toString(), "mortise and", "tenon"))
                .isEqualTo(new Outcome(0, "mortise\nand\ntenon\n3 words\n", ""));
    }

    /** The example's own code needs neither Tenon's helpers, which are resources, nor its child process. */
    @Test
    void theRelocatedTenonFindsItsHelpersAndCompilesBitcode() {
        shop.compile("clang-22", "parting.c", """
                #include <stdio.h>
                __attribute__((destructor)) static void part(void) { puts("stopped"); }
                """, "-flto", "-fPIC");
        shop.write("Relocated.java", """
                void main() {
                    try (var session = example.words.tenon.core.Session.open()) {
                        var library = session.newLibrary("relocated");
                        library.add(Path.of("parting.o"));
                        library.initialize();
                    }
                }
                """);
        assertThat(java("--enable-native-access=ALL-UNNAMED", "-cp", WORDS.toString(), "Relocated.java")
                        .output())
                .isEqualTo("stopped\n");
    }
}
