package dev.tenon.tests.bitcode;

import static dev.tenon.core.InputOption.INLINABLE;
import static dev.tenon.tests.support.Calls.callInt;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CacheTest extends IrFixture {
    private static final long ROOMY = 1 << 24;

    @Test
    void hitStartsLikeAFreshObjectWithNoChild() {
        Path module = bitcode("main", """
                void note(int);
                __attribute__((constructor)) static void up(void) { note(1); }
                __attribute__((destructor)) static void down(void) { note(-1); }""");
        for (Session.Builder builder : List.of(inProcess(), Session.builder())) {
            try (Library library = library(cached(builder))) {
                library.add(module);
                library.initialize();
                assertThat(children()).isEmpty();
            }
        }
        assertThat(notes).containsExactly(1, -1, 1, -1);
    }

    @Test
    void hitDoesNotLoadLlvmEvenForText() {
        text("main", ANSWER);
        assertThat(shop.java(List.of(), Probe.class).output()).isEqualTo("42 with LLVM");
        assertThat(shop.java(List.of(), Probe.class).output()).isEqualTo("42 without LLVM");
    }

    @Test
    void keyIsTheContentAndNotTheName() throws IOException {
        Path module = assemble("a", ANSWER);
        assertThat(answer(inProcess(), module)).isEqualTo(42);
        assertThat(answer(inProcess(), Files.copy(module, shop.path("copy.bc"))))
                .isEqualTo(42);
        assertThat(cacheEntries()).hasSize(1);
        assertThat(answer(inProcess(), assemble("a", ANSWER.replace("42", "43"))))
                .isEqualTo(43);
    }

    @Test
    void levelAndCpuArePartOfTheKey() throws IOException {
        Path module = assemble("a", ANSWER);
        for (Session.Builder builder :
                List.of(inProcess(), inProcess().optimization(0), inProcess().cpu("native"))) {
            assertThat(answer(builder, module)).isEqualTo(42);
        }
        assertThat(cacheEntries()).hasSize(3);
    }

    @Test
    void llvmIsPartOfTheKey() {
        Path module = assemble("a", ANSWER);
        assertThat(answer(inProcess(), module)).isEqualTo(42);
        Session.Builder other = Session.builder().llvm(shop.write("libLLVM.so", "another library"));
        assertThat(failureOf(() -> answer(other, module))).hasMessageContaining("libLLVM.so");
    }

    @Test
    void inlinedHelpersArePartOfTheKey() {
        Path kernel = bitcode("kernel", "int helper(void); int run(void) { return helper(); }");
        for (int value : List.of(1, 2)) {
            Library library = library(cached(inProcess()));
            library.add(bitcode("helper", "int helper(void) { return " + value + "; }"), INLINABLE);
            library.add(kernel);
            assertThat(callInt(library, "run")).isEqualTo(value);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"emptied", "truncated", "changed"})
    void damagedEntryIsCompiledAgain(String damage) throws IOException {
        Path module = assemble("a", ANSWER);
        assertThat(answer(inProcess(), module)).isEqualTo(42);
        Path entry = cacheEntries().getFirst();
        byte[] sound = Files.readAllBytes(entry);
        byte[] damaged = Arrays.copyOf(
                sound,
                switch (damage) {
                    case "emptied" -> 0;
                    case "truncated" -> sound.length - 100;
                    default -> sound.length;
                });
        if (damage.equals("changed")) {
            damaged[damaged.length - 100] ^= 1;
        }
        Files.write(entry, damaged);
        assertThat(answer(inProcess(), module)).isEqualTo(42);
        assertThat(entry).hasBinaryContent(sound);
    }

    @Test
    void sizeIsBounded() throws IOException {
        long limit = 16 << 10;
        Session session = open(inProcess().cache(shop.path("cache"), limit));
        for (int i = 0; i < 30; i++) {
            session.compile("a.ll", ANSWER.replace("42", Integer.toString(i)).getBytes(UTF_8));
        }
        assertThat(cacheEntries().stream()
                        .mapToLong(entry -> entry.toFile().length())
                        .sum())
                .isBetween(1L, limit);
    }

    @Test
    void folderThatCannotBeMadeIsNoFailure() {
        shop.write("cache", "a file is in the way");
        assertThat(answer(inProcess(), assemble("a", ANSWER))).isEqualTo(42);
    }

    @Test
    void processesShareAFolder() throws IOException {
        bitcode("main", "int puts(const char *); int main(void) { puts(\"ran\"); }");
        assertThat(shell("tenon run main.o & tenon run main.o & tenon run main.o; wait")
                        .output())
                .isEqualTo("ran\n".repeat(3));
        assertThat(cacheEntries()).hasSize(1);
    }

    private Session.Builder cached(Session.Builder builder) {
        return builder.cache(shop.path("cache"), ROOMY);
    }

    private int answer(Session.Builder builder, Path module) {
        Library library = library(cached(builder));
        library.add(module);
        return callInt(library, "answer");
    }

    /** Runs main.ll in a JVM that has not loaded LLVM yet. */
    static final class Probe {
        private Probe() {}

        public static void main(String[] arguments) throws IOException {
            try (Session session = Session.builder()
                    .compileInProcess(true)
                    .cache(Path.of("cache"), ROOMY)
                    .open()) {
                Library library = session.newLibrary("probe");
                library.add(Path.of("main.ll"));
                int answer = callInt(library, "answer");
                boolean loaded = Files.readString(Path.of("/proc/self/maps")).contains("libLLVM");
                System.out.print(answer + (loaded ? " with LLVM" : " without LLVM"));
            }
        }
    }
}
