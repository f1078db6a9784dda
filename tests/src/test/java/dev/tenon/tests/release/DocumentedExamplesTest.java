package dev.tenon.tests.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Page;
import dev.tenon.tests.support.Page.Block;
import dev.tenon.tests.support.Workshop;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs the examples of each page, in order and in one folder.
 *
 * <ul>
 *   <li>A {@code c} or {@code cpp} block is a file, whose name is in its first line: {@code // sum.c}.
 *   <li>A {@code java} block is a program, which gets sum.o if it mentions that; or it quotes a file of examples/.
 *   <li>An {@code sh} block runs with {@code tenon}, the JDK and LLVM's tools on the path.
 *   <li>A {@code text} block is what the block before it prints. Three dots stand for anything.
 * </ul>
 */
class DocumentedExamplesTest {
    /** Their examples need an archive, Wine or Spark: see this package's other tests, and the other forms of {@code ./check}. */
    private static final List<String> RUN_ELSEWHERE = List.of("installing.md", "spark.md", "windows.md");
    /** These build or test the project itself, as {@code ./check release} shows that they do. */
    private static final Pattern OWN_SCRIPT =
            Pattern.compile("^(\\./check|scripts/\\S+|bench/\\S+).*", Pattern.MULTILINE);

    private static final Pattern FILE_NAME = Pattern.compile("// ((\\w+)\\.(c|cpp))\\n");
    private static final Pattern CLASS_NAME = Pattern.compile("^public (?:final )?class (\\w+)", Pattern.MULTILINE);
    private static final Pattern SAVED_AS = Pattern.compile("save it as `(\\w+\\.java)`");
    private static final List<String> LINKS = List.of("tenon", "examples", "jlink-image");
    private static final Path JDK = Path.of(System.getProperty("java.home"), "bin");

    @TempDir
    Path folder;

    static List<Page> pages() throws IOException {
        return Page.all().stream()
                .filter(page -> !RUN_ELSEWHERE.contains(page.toString()))
                .toList();
    }

    @AfterEach
    void removeLinks() throws IOException {
        for (String name : LINKS) {
            Files.deleteIfExists(folder.resolve(name));
        }
    }

    @ParameterizedTest
    @MethodSource("pages")
    void runsAndPrintsWhatThePageSays(Page page) throws IOException {
        for (String name : LINKS) {
            Files.createSymbolicLink(folder.resolve(name), Workshop.ROOT.resolve(name));
        }
        Workshop shop = new Workshop(folder);
        Matcher saved = SAVED_AS.matcher(page.text());
        if (saved.find()) {
            shop.write(saved.group(1), page.blocksIn("java").getFirst());
        }
        String printed = "";
        for (Block block : page.blocks()) {
            switch (block.language()) {
                case "c", "cpp" -> shop.write(nameOf(block).group(1), block.text());
                case "java" ->
                    printed = block.text().contains("void main(")
                            ? run(shop, page, block.text())
                            : findQuoted(block.text());
                case "sh" -> printed = shell(shop, block.text());
                case "text" -> assertThat(printed).as(page.toString()).matches(patternOf(block.text()));
                default ->
                    assertThat(block.language())
                            .as("the language of a block that is no example")
                            .isEmpty();
            }
        }
    }

    private static Matcher nameOf(Block source) {
        Matcher name = FILE_NAME.matcher(source.text());
        assertThat(name.lookingAt())
                .as("a file's name begins %s", source.text())
                .isTrue();
        return name;
    }

    private static Pattern patternOf(String expected) {
        return Pattern.compile(
                Stream.of(expected.split("\\.\\.\\.", -1)).map(Pattern::quote).collect(Collectors.joining(".*")),
                Pattern.DOTALL);
    }

    private String shell(Workshop shop, String script) {
        String rest = OWN_SCRIPT.matcher(script).replaceAll(line -> {
            assertThat(Workshop.ROOT.resolve(line.group(1))).isExecutable();
            return "";
        });
        String path = String.join(
                ":", Workshop.IMAGE.resolve("bin").toString(), "/usr/lib/llvm-22/bin", System.getenv("PATH"));
        Outcome outcome = shop.run(
                Map.of("PATH", JDK + ":" + path, "HOME", folder.toString(), "TENON_CACHE", "cache"),
                List.of("sh", "-ec", "exec 2>&1\n" + rest));
        assertThat(outcome.status())
                .as("the status of %s which printed %s", script, outcome.out())
                .isZero();
        return outcome.out();
    }

    private String run(Workshop shop, Page page, String program) {
        for (Block block : page.blocks()) {
            Matcher file = FILE_NAME.matcher(block.text());
            if (file.lookingAt() && program.contains('"' + file.group(2) + ".o\"")) {
                shop.compile(file.group(3).equals("c") ? "gcc" : "g++", file.group(1), block.text(), "-fPIC");
            }
        }
        Matcher declared = CLASS_NAME.matcher(program);
        String name = declared.find() ? declared.group(1) : "Example";
        ByteArrayOutputStream messages = new ByteArrayOutputStream();
        String source = shop.write(name + ".java", program).toString();
        int status = ToolProvider.getSystemJavaCompiler()
                .run(null, messages, messages, "-proc:none", "-cp", System.getProperty("java.class.path"), source);
        assertThat(status).as(messages.toString(StandardCharsets.UTF_8)).isZero();
        return shell(
                shop,
                "java --enable-native-access=ALL-UNNAMED -XX:TieredStopAtLevel=1 -cp '.:jlink-image/target/jars/*' "
                        + name);
    }

    private static String findQuoted(String fragment) throws IOException {
        List<String> sources = new ArrayList<>();
        try (Stream<Path> files = Files.walk(Workshop.ROOT.resolve("examples"))) {
            for (Path file :
                    files.filter(file -> file.toString().endsWith(".java")).toList()) {
                sources.add(Files.readString(file).replaceAll("\\s+", " "));
            }
        }
        String quoted = fragment.strip().replaceAll("\\s+", " ");
        assertThat(sources.stream().anyMatch(source -> source.contains(quoted)))
                .as("an example has %s", fragment)
                .isTrue();
        return "";
    }
}
