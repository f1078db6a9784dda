package dev.tenon.tests.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.command.SideBySide;
import dev.tenon.tests.command.Toolbox;
import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Workshop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Runs the command and sessions in the roots of {@code scripts/hosts/glibc-fetch}, which have no development files. */
class GlibcCheck {
    private static final Path HOST = Workshop.ROOT.resolve("tests/hosts/glibc");
    private static final Path CORPUS = Workshop.ROOT.resolve("tests/corpus");
    private static final String JAVA = System.getProperty("java.home") + "/bin/java";
    private static final String COMPILER = "$TENON_GLIBC/compiler/bin/x86_64-conda-linux-gnu-";

    /** For {@link TestRunner}, a line for each JVM. The roots have no libLLVM or libstdc++.a, and no Mach-O or COFF compiler. */
    private static final List<String> API_TESTS = List.of(
            "ClosingTest ThreadLocalTest GuardedCallTest -exceptionHasItsTypeAndWhat",
            "ReplaceTest LazyTest ReclaimTest -bitcodeIsCompiledByItsFirstCall -versionsMayBeIrAndPullMembersIn"
                    + " -otherFormatsCanBeReplacedAndLazy",
            "SharedLibraryTest LibraryCopiesTest StartedThreadsTest",
            "IsolationTest IsolatedCrashTest -nothingThatTheExecutorWritesHarmsTheJvm");

    private final Map<String, SideBySide.Check> checks = new LinkedHashMap<>();

    @TestFactory
    Stream<DynamicTest> runsOnOtherSystems(@TempDir Path folder) throws IOException {
        for (String system : List.of("oldest", "newest")) {
            for (String tests : API_TESTS) {
                checks.put(system + "/api/" + tests.split(" ", -1)[0], shop -> runInJvm(shop, system, tests));
            }
            for (Path cases : List.of(HOST.resolve("cases"), CORPUS.resolve("elf"))) {
                try (Stream<Path> sources = Files.list(cases)) {
                    sources.sorted()
                            .forEach(source -> checks.put(
                                    system + "/" + source.getFileName(), shop -> compare(shop, system, source)));
                }
            }
        }
        checks.put("oldest/missing-name", GlibcCheck::missingNameSaysWhichVersionHasIt);
        checks.put("too-old", GlibcCheck::tooOldIsRefused);
        checks.put("helpers", GlibcCheck::helpersFromNewerHeadersNeedNothingNewer);
        checks.put("processors", GlibcCheck::processorsAreKnownAsByLibgcc);
        return SideBySide.run(folder, Selection.of(checks));
    }

    /** The native program runs in the same root. */
    private static void compare(Workshop shop, String system, Path source) {
        String path = (system.equals("oldest") ? HOST + "/compilers:" : "") + System.getenv("PATH");
        Map<String, String> environment =
                Map.of("PATH", path, "src", source.toString(), "CC", "gcc", "CXX", "g++", "CFLAGS", "-O2");
        String enter = "exec '" + HOST + "/enter' " + system;
        inCase(shop, environment, "build; $CC $link -pthread -o native").output();
        Outcome reference = inCase(shop, environment, enter + " ./native $args");
        assertThat(reference.status()).as(reference.err()).isLessThan(124);
        Toolbox.assertSame(inCase(shop, environment, enter + " '" + Toolbox.TENON + "' run $link -- $args"), reference);
    }

    private static Outcome inCase(Workshop shop, Map<String, String> environment, String script) {
        return shop.run(environment, List.of("sh", "-ec", "args=; . \"$src/case\"; " + script));
    }

    private static void runInJvm(Workshop shop, String system, String tests) {
        List<String> arguments = new ArrayList<>();
        for (String name : tests.split(" ", -1)) {
            arguments.add(name.startsWith("-") ? name : "dev.tenon.tests.api." + name);
        }
        Outcome outcome = java(shop, system, TestRunner.class, arguments);
        assertThat(outcome.status())
                .as(outcome.out().replaceAll("(?m)^ok .*\n", "") + outcome.err())
                .isZero();
        System.out.println(
                system + " " + tests + ": " + outcome.out().lines().toList().getLast());
    }

    private static Outcome java(Workshop shop, String system, Class<?> main, List<String> arguments) {
        List<String> command =
                new ArrayList<>(List.of(HOST + "/enter", system, "env", "PATH=" + HOST + "/bin:/bin", JAVA));
        command.addAll(List.of("-XX:TieredStopAtLevel=1", "--enable-native-access=ALL-UNNAMED"));
        command.addAll(List.of("-Dtenon.root=" + Workshop.ROOT, "-cp", System.getProperty("java.class.path")));
        command.add(main.getName());
        command.addAll(arguments);
        return shop.run(Map.of(), command);
    }

    private static Outcome run(Workshop shop, String system, String source) {
        shop.c("main", source);
        return shop.run(Map.of(), List.of(HOST + "/enter", system, Toolbox.TENON, "run", "main.o"));
    }

    private static void missingNameSaysWhichVersionHasIt(Workshop shop) {
        assertThat(run(shop, "oldest", "int gettid(void); int main(void) { return gettid(); }")
                        .err())
                .contains("gettid", "glibc 2.30 has it, and this system has 2.28");
    }

    private static void tooOldIsRefused(Workshop shop) {
        assertThat(java(shop, "too-old", OtherHostsTest.Opener.class, List.of()).output())
                .contains("glibc 2.17", "2.28");
        Outcome command = run(shop, "too-old", "int main(void) { return 0; }");
        assertThat(command.status()).isEqualTo(125);
        assertThat(command.err()).startsWith("tenon: error: ").contains("glibc 2.17", "2.28");
    }

    /** They must also compile with no warning from the newest gcc. */
    private static void helpersFromNewerHeadersNeedNothingNewer(Workshop shop) {
        String headers = "--sysroot=$TENON_GLIBC/newer-headers/x86_64-conda-linux-gnu/sysroot";
        shop.shell("CC=\"" + COMPILER + "gcc " + headers + "\" '" + Workshop.ROOT
                        + "/native-stubs/compile-helpers' \"$PWD/helpers\" \"$PWD/work\" -Werror")
                .output();
        assertThat(HelperImports.tooNew(shop, shop.path("helpers/linux-x86_64")))
                .isEmpty();
    }

    private static void processorsAreKnownAsByLibgcc(Workshop shop) {
        Path own = Workshop.ROOT.resolve("native-stubs/target/classes/dev/tenon/stubs/linux-x86_64/nonshared.a");
        List<String> reference = processors(shop, "");
        assertThat(reference).hasSizeGreaterThan(5000);
        assertThat(processors(shop, "'" + own + "'")).containsExactlyElementsOf(reference);
    }

    private static List<String> processors(Workshop shop, String library) {
        return shop.shell(COMPILER + "gcc -O1 -no-pie '" + HOST + "/processors.c' " + library + " -o processors\n"
                        + "./processors $(objdump -d processors | awk '$NF ~ /^(cpuid|xgetbv)$/ { print $1 }')")
                .output()
                .lines()
                .toList();
    }
}
