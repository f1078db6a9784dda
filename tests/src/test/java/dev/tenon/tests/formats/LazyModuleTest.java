package dev.tenon.tests.formats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.Session;
import dev.tenon.core.SymbolState;
import dev.tenon.tests.support.Workshop;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LazyModuleTest {
    @ParameterizedTest
    @ValueSource(strings = {"x86_64-linux-gnu", "x86_64-apple-macos11", "x86_64-pc-windows-msvc"})
    void threadLocalsHaveItLinkedAtOnceAsTheyDoAnObject(String target, @TempDir Path folder) {
        String source = "_Thread_local int n; int f(void) { return ++n; }";
        Path module = new Workshop(folder).compile("clang-22", "tls.c", source, "-flto", "--target=" + target);
        try (Session session = Session.builder().compileInProcess(true).open()) {
            Library library = session.newLibrary(target);
            library.add(module, InputOption.LAZY);
            library.findOrThrow("f");
            assertThat(library.state("f")).contains(SymbolState.INITIALIZED);
        }
    }
}
