package dev.tenon.tests.bitcode;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.command.SideBySide;
import dev.tenon.tests.command.Toolbox;
import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Workshop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Runs the corpus's autolink cases, and some of the others with {@code -flto} added. */
class BitcodeCorpusTest {
    private static final Path CORPUS = Workshop.ROOT.resolve("tests/corpus");
    private static final String RUN = "exec \"$TENON\" run $link -- $args";

    @TestFactory
    Stream<DynamicTest> autolinkCasesPassWithAColdCacheAndAWarmOne(@TempDir Path folder) throws IOException {
        Map<String, SideBySide.Check> checks = new LinkedHashMap<>();
        try (Stream<Path> cases = Files.list(CORPUS.resolve("autolink"))) {
            cases.sorted()
                    .forEach(source -> checks.put(source.getFileName().toString(), shop -> {
                        String expected = Files.readString(source.resolve("expected"));
                        inCase(shop, source, "-O2", "build").output();
                        assertThat(inCase(shop, source, "", RUN).output())
                                .as("cold")
                                .isEqualTo(expected);
                        assertThat(inCase(shop, source, "", RUN).output())
                                .as("warm")
                                .isEqualTo(expected);
                    }));
        }
        return SideBySide.run(folder, checks);
    }

    @TestFactory
    Stream<DynamicTest> addingLtoChangesNothingElse(@TempDir Path folder) {
        Map<String, SideBySide.Check> checks = new LinkedHashMap<>();
        Map.of(
                        "comdat-duplicates-in-archive-members", "-flto=thin",
                        "exception-across-objects-and-libraries", "-flto",
                        "indirect-function", "-flto",
                        "section-start-stop-across-objects", "-flto=thin",
                        "tls-general-dynamic-in-archive", "-flto")
                .forEach((name, lto) -> checks.put(name, shop -> compare(shop, CORPUS.resolve("elf/" + name), lto)));
        return SideBySide.run(folder, checks);
    }

    private static void compare(Workshop shop, Path source, String lto) {
        Outcome reference =
                inCase(shop, source, "-O2", "mkdir plain; cd plain; build; $CC $link -o native; ./native $args");
        inCase(shop, source, "-O2 " + lto, "ar() { llvm-ar-22 \"$@\"; }; build").output();
        Toolbox.assertSame(inCase(shop, source, "", RUN), reference);
        Toolbox.assertSame(inCase(shop, source, "", "link=\"--lto-together $link\"; " + RUN), reference);
    }

    private static Outcome inCase(Workshop shop, Path source, String flags, String script) {
        Map<String, String> environment = Map.of(
                "src",
                source.toString(),
                "CC",
                "clang-22",
                "CXX",
                "clang++-22",
                "CFLAGS",
                flags,
                "TENON",
                Toolbox.TENON,
                "TENON_CACHE",
                shop.path("cache").toString());
        return shop.run(environment, List.of("sh", "-ec", "args=; . \"$src/case\"; " + script));
    }
}
