package dev.tenon.tests.macho;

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
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Runs the corpus's Mach-O cases. {@code -Dcorpus=REGEX} selects some. */
class MachOCorpusTest {
    private static final Set<String> ALSO_AS_BITCODE = Set.of(
            "cxx-abi-runtime",
            "linker-option-archives",
            "local-types-of-one-name",
            "objective-c",
            "section-bounds",
            "thread-local-variables",
            "weak-common-and-private");

    @TestFactory
    Stream<DynamicTest> printsWhatIsExpected(@TempDir Path folder) throws IOException {
        Pattern selected = Pattern.compile(System.getProperty("corpus", ""));
        Map<String, SideBySide.Check> checks = new LinkedHashMap<>();
        try (Stream<Path> cases = Files.list(MachOFixture.CORPUS)) {
            for (Path source : cases.sorted().toList()) {
                String name = source.getFileName().toString();
                if (!selected.matcher("macho/" + name).find()) {
                    continue;
                }
                checks.put(name + " (-O0)", shop -> check(shop, source, "-O0 -g", "", "-dead_strip"));
                checks.put(name + " (-O2)", shop -> check(shop, source, "-O2", ""));
                if (ALSO_AS_BITCODE.contains(name)) {
                    checks.put(
                            name + " (-flto)",
                            shop -> check(shop, source, "-O2 -flto", "--no-cache", "--no-cache --lto-together"));
                }
            }
        }
        return SideBySide.run(folder, checks);
    }

    private static void check(Workshop shop, Path source, String flags, String... options) throws IOException {
        Map<String, String> environment = Map.of("src", source.toString(), "CFLAGS", flags, "TENON", Toolbox.TENON);
        String inCase = "args=; . \"$src/case\"; ";
        shop.run(environment, List.of("sh", "-ec", inCase + "build")).output();
        for (String option : options) {
            Outcome outcome = shop.run(
                    environment, List.of("sh", "-ec", inCase + "exec \"$TENON\" run " + option + " $link -- $args"));
            assertThat(outcome.output()).as(option).isEqualTo(Files.readString(source.resolve("expected")));
        }
    }
}
