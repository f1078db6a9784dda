package dev.tenon.tests.coff;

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
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Runs the corpus's COFF cases. {@code -Dcorpus=REGEX} selects some, and has each compiler build them at both levels. */
class CoffCorpusTest {
    private static final Pattern COMPILERS = Pattern.compile("(?m)^compilers='(.*)'$");
    private static final Set<String> ALSO_AS_BITCODE =
            Set.of("cxx-runtime", "directives-pull-libraries", "dllimport-functions-and-data", "weak-externals");

    @TestFactory
    Stream<DynamicTest> printsWhatIsExpected(@TempDir Path folder) throws IOException {
        Pattern selected = Pattern.compile(System.getProperty("corpus", ""));
        Map<String, SideBySide.Check> checks = new LinkedHashMap<>();
        try (Stream<Path> cases = Files.list(Workshop.ROOT.resolve("tests/corpus/coff"))) {
            for (Path source : cases.sorted().toList()) {
                if (selected.matcher("coff/" + source.getFileName()).find()) {
                    addChecks(source, checks);
                }
            }
        }
        return SideBySide.run(folder, checks);
    }

    private static void addChecks(Path source, Map<String, SideBySide.Check> checks) throws IOException {
        String name = source.getFileName().toString();
        Matcher listed = COMPILERS.matcher(Files.readString(source.resolve("case")));
        List<String> compilers = List.of((listed.find() ? listed.group(1) : "msvc").split(" ", -1));
        boolean everyBuild = compilers.size() == 1 || System.getProperty("corpus") != null;
        for (int i = 0; i < compilers.size(); i++) {
            String compiler = compilers.get(i);
            if (everyBuild || i % 2 == 1) {
                checks.put(
                        name + " (" + compiler + " -O0)",
                        shop -> check(shop, source, compiler, "-O0 -g", "--gc-sections"));
            }
            if (everyBuild || i % 2 == 0) {
                checks.put(name + " (" + compiler + " -O2)", shop -> check(shop, source, compiler, "-O2", ""));
            }
        }
        if (ALSO_AS_BITCODE.contains(name)) {
            checks.put(
                    name + " (-flto)",
                    shop -> check(
                            shop, source, compilers.getLast(), "-O2 -flto", "--no-cache", "--no-cache --lto-together"));
        }
    }

    private static void check(Workshop shop, Path source, String compiler, String flags, String... options)
            throws IOException {
        String clang = "clang-22 " + (compiler.equals("msvc") ? CoffFixture.MSVC : CoffFixture.MINGW);
        boolean gcc = compiler.equals("gcc");
        Map<String, String> environment = Map.of(
                "src",
                source.toString(),
                "CC",
                gcc ? "x86_64-w64-mingw32-gcc-win32" : clang,
                "CXX",
                gcc ? "x86_64-w64-mingw32-g++-win32" : clang,
                "CFLAGS",
                flags,
                "TENON",
                Toolbox.TENON);
        String inCase = "args=; . \"$src/case\"; ";
        shop.run(environment, List.of("sh", "-ec", inCase + "build")).output();
        for (String option : options) {
            Outcome outcome = shop.run(
                    environment, List.of("sh", "-ec", inCase + "exec \"$TENON\" run " + option + " $link -- $args"));
            assertThat(outcome.output()).as(option).isEqualTo(Files.readString(source.resolve("expected")));
        }
    }
}
