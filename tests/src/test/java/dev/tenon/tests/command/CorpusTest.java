package dev.tenon.tests.command;

import static org.assertj.core.api.Assertions.assertThat;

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

/** Runs the cases of tests/corpus, which its README describes. */
class CorpusTest {
    private record Build(String name, String cc, String cxx, String flags) {}

    private static final Path CORPUS = Workshop.ROOT.resolve("tests/corpus");
    private static final Build GCC = new Build("gcc", "gcc", "g++", "-O2");
    private static final List<Build> BUILDS = List.of(
            GCC,
            new Build("clang", "clang-22", "clang++-22", "-O2"),
            new Build("gcc-pic", "gcc", "g++", "-O0 -g -fPIC"),
            new Build("clang-pic", "clang-22", "clang++-22", "-O2 -fPIC -ffunction-sections -fdata-sections"));

    /** docs/elf.md lists what an executor cannot give a program. */
    private static final Set<String> NEED_AN_EXECUTABLE = Set.of(
            "address-sanitizer-finds-an-overflow", "own-malloc-serves-the-c-library", "rust-backtrace-has-names");

    @TestFactory
    Stream<DynamicTest> behavesAsWhenLinkedNatively(@TempDir Path folder) throws IOException {
        Pattern selected = Pattern.compile(System.getProperty("corpus", "^(?!tools/)"));
        RunningServer server = new RunningServer(Files.createTempDirectory(folder, "run"), "");
        Map<String, SideBySide.Check> checks = new LinkedHashMap<>();
        for (Path source : cases()) {
            String name = CORPUS.relativize(source).toString();
            // A case with its result written out has no native reference: BitcodeCorpusTest runs those.
            if (selected.matcher(name).find() && !Files.exists(source.resolve("expected"))) {
                for (Build build : buildsOf(name)) {
                    checks.put(name + " (" + build.name() + ")", shop -> compare(shop, source, build, server));
                }
            }
        }
        return SideBySide.run(folder, checks).onClose(server::close);
    }

    /** gcc's and one other; or, for the cases that {@code -Dcorpus} selects, all. */
    private static List<Build> buildsOf(String name) {
        if (name.startsWith("whole/") || name.startsWith("tools/")) {
            return List.of(GCC);
        }
        Build other = BUILDS.get(1 + Math.floorMod(name.hashCode(), BUILDS.size() - 1));
        return System.getProperty("corpus") == null ? List.of(GCC, other) : BUILDS;
    }

    private static List<Path> cases() throws IOException {
        try (Stream<Path> files = Files.find(CORPUS, 3, (file, _) -> file.endsWith("case"))) {
            return files.map(Path::getParent).sorted().toList();
        }
    }

    private static void compare(Workshop shop, Path source, Build build, RunningServer server) {
        inCase(shop, source, build, "build; $CC $link -o native").output();
        Outcome reference = inCase(shop, source, build, "exec ./native $args");
        assertThat(reference.status()).as("the native program's status").isLessThan(124);

        String run = "exec \"$TENON\" run $link -- $args";
        String served = "export XDG_RUNTIME_DIR='%s'; %s".formatted(server.environment.get("XDG_RUNTIME_DIR"), run);
        Toolbox.assertSame(inCase(shop, source, build, build.equals(GCC) ? run : served), reference);
        if (build.equals(GCC)
                && !NEED_AN_EXECUTABLE.contains(source.getFileName().toString())) {
            Toolbox.assertSame(inCase(shop, source, build, "exec \"$TENON\" run --lazy $link -- $args"), reference);
        }
    }

    private static Outcome inCase(Workshop shop, Path source, Build build, String script) {
        Map<String, String> environment = Map.of(
                "src", source.toString(),
                "CC", build.cc(),
                "CXX", build.cxx(),
                "CFLAGS", build.flags(),
                "TENON", Toolbox.TENON);
        return shop.run(environment, List.of("sh", "-ec", "args=; . \"$src/case\"; " + script));
    }
}
