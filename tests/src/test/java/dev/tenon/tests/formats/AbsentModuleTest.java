package dev.tenon.tests.formats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.LinkException;
import dev.tenon.core.Session;
import dev.tenon.tests.command.Toolbox;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AbsentModuleTest extends Toolbox {
    @ParameterizedTest
    @CsvSource({"x86_64-apple-macos11, platform-macho", "x86_64-pc-windows-msvc, platform-coff"})
    void errorNamesTheArtifactToAdd(String target, String module) {
        shop.write("run.c", "int run(void) { return 1; }");
        sh(
                "clang-22 --target=%1$s -c run.c -o run.o; clang-22 --target=%1$s -flto -c run.c -o run.bc; llvm-ar-22 rcs librun.a run.o"
                        .formatted(target));
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> !entry.contains(module))
                .collect(Collectors.joining(File.pathSeparator));

        String messages = shop.java(List.of("-cp", classPath), AddEach.class, "run.o", "run.bc", "librun.a")
                .output();

        String hint = "add the artifact dev.tenon:tenon-" + module;
        assertThat(messages).containsSubsequence("run.o", hint, "run.bc", hint, "librun.a", hint);
    }

    static final class AddEach {
        private AddEach() {}

        public static void main(String[] files) {
            try (Session session = Session.open()) {
                for (String file : files) {
                    try {
                        session.newLibrary(file).add(Path.of(file));
                    } catch (LinkException e) {
                        System.out.println(e.getMessage());
                    }
                }
            }
        }
    }
}
