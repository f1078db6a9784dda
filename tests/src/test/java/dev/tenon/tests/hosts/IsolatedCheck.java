package dev.tenon.tests.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.coff.CoffFixture;
import dev.tenon.tests.command.IsolatedProgram;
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
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** The API's tests and the corpus once more, with their code in an executor. */
class IsolatedCheck {
    private static final Path CORPUS = Workshop.ROOT.resolve("tests/corpus");
    private static final Path API = Workshop.ROOT.resolve("tests/src/test/java/dev/tenon/tests/api");
    private static final int API_JVMS = 3;

    private static final Set<String> GROUPS = Set.of("elf", "libs", "autolink", "macho", "coff");

    /** These need an option, or a start or an end, that only {@code tenon run} gives. They differ in process too. */
    private static final Set<String> OF_THE_COMMAND = Set.of(
            "main-finds-a-fresh-process",
            "no-pie-addresses-fit-32-bits",
            "rust-staticlib-with-std",
            "dead-strip",
            "objective-c",
            "cxx-runtime",
            "start-up-sections");

    @TestFactory
    Stream<DynamicTest> behavesAsInProcess(@TempDir Path folder) throws IOException {
        Map<String, SideBySide.Check> checks = new LinkedHashMap<>();
        List<String> classes = apiTests();
        for (int i = 0; i < API_JVMS; i++) {
            int share = i;
            List<String> some = IntStream.range(0, classes.size())
                    .filter(n -> n % API_JVMS == share)
                    .mapToObj(classes::get)
                    .toList();
            checks.put("api " + (i + 1), shop -> run(shop, "-Dtenon.isolated=true", some));
        }
        checks.put(
                "crashes", shop -> run(shop, "-Dtenon.crashes=1000", List.of("dev.tenon.tests.api.IsolatedChurnTest")));
        for (Path source : cases()) {
            checks.put(CORPUS.relativize(source).toString(), shop -> compare(shop, source));
        }
        Pattern selected = Pattern.compile(System.getProperty("checks", ""));
        checks.keySet().removeIf(name -> !selected.matcher(name).find());
        return SideBySide.run(folder, checks);
    }

    /** Those whose sessions come from the fixture, and are not isolated already. */
    private static List<String> apiTests() throws IOException {
        List<String> classes = new ArrayList<>();
        try (Stream<Path> files = Files.list(API)) {
            for (Path file : files.sorted().toList()) {
                String name = file.getFileName().toString().replace(".java", "");
                if (name.endsWith("Test")
                        && !name.startsWith("Isolat")
                        && Files.readString(file).contains("Fixture {")) {
                    classes.add("dev.tenon.tests.api." + name);
                }
            }
        }
        return classes;
    }

    private static void run(Workshop shop, String property, List<String> classes) {
        Outcome outcome = shop.java(List.of(property), TestRunner.class, classes.toArray(String[]::new));
        assertThat(outcome.status())
                .as("%s%s", outcome.out().replaceAll("(?m)^ok .*\\n", ""), outcome.err())
                .isZero();
    }

    private static List<Path> cases() throws IOException {
        try (Stream<Path> files = Files.find(CORPUS, 3, (file, _) -> file.endsWith("case"))) {
            return files.map(Path::getParent)
                    .filter(source ->
                            GROUPS.contains(source.getParent().getFileName().toString()))
                    .filter(source ->
                            !OF_THE_COMMAND.contains(source.getFileName().toString()))
                    .sorted()
                    .toList();
        }
    }

    private static void compare(Workshop shop, Path source) throws IOException {
        List<String> compilers = compilersFor(source);
        Map<String, String> environment = Map.of(
                "src",
                source.toString(),
                "CC",
                compilers.getFirst(),
                "CXX",
                compilers.getLast(),
                "CFLAGS",
                "-O2",
                "JAVA",
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "CLASSPATH",
                System.getProperty("java.class.path"));
        Function<String, Outcome> inCase =
                script -> shop.run(environment, List.of("sh", "-ec", "args=; . \"$src/case\"; " + script));
        inCase.apply("build").output();
        String run = "exec \"$JAVA\" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC --enable-native-access=ALL-UNNAMED "
                + IsolatedProgram.class.getName() + " $link -- $args";
        Outcome isolated = inCase.apply(run);
        if (isAboutReach(source)) {
            Toolbox.assertSame(
                    inCase.apply("export JAVA_TOOL_OPTIONS='-Xmx40g -Dtenon.embedded=true'; " + run), isolated);
        }
        if (Files.exists(source.resolve("expected"))) {
            assertThat(isolated.out()).as(isolated.err()).isEqualTo(Files.readString(source.resolve("expected")));
        } else {
            Outcome natively = inCase.apply("$CC $link -o native; exec ./native $args");
            assertThat(List.of(isolated.status(), isolated.out()))
                    .as(isolated.err())
                    .isEqualTo(List.of(natively.status(), natively.out()));
        }
    }

    /** Beside a heap of that size the C and C++ libraries lie far apart, and instructions are rewritten to reach them. */
    private static boolean isAboutReach(Path source) {
        return source.getParent().endsWith("libs")
                || source.getFileName().toString().matches(".*(library|non-pic|exception|tls-with).*");
    }

    /** For C and C++. A COFF case gets the last of those that it names. */
    private static List<String> compilersFor(Path source) throws IOException {
        String description = Files.readString(source.resolve("case"));
        if (!source.getParent().endsWith("coff")) {
            return List.of("gcc", "g++");
        } else if (description.contains("compilers='gcc'")) {
            return List.of("x86_64-w64-mingw32-gcc-win32", "x86_64-w64-mingw32-g++-win32");
        }
        return List.of("clang-22 " + (description.contains("mingw'") ? CoffFixture.MINGW : CoffFixture.MSVC));
    }
}
