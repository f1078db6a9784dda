package dev.tenon.tests.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.support.Workshop;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Compiles and runs each {@code java} block of README.md and docs/ that has a main method. A {@code c} or {@code cpp}
 * block whose first line is a comment with a file's name, such as {@code // sum.c}, is compiled to sum.o for the
 * examples of that page that mention it. If the next block after a program is {@code text}, that is its output.
 */
class DocumentedExamplesTest {
    private static final Pattern BLOCK = Pattern.compile("^```(\\w*)\\n(.*?)^```$", Pattern.MULTILINE | Pattern.DOTALL);
    private static final Pattern FILE_NAME = Pattern.compile("// ((\\w+)\\.(c|cpp))\\n");
    private static final Pattern CLASS_NAME = Pattern.compile("^public (?:final )?class (\\w+)", Pattern.MULTILINE);

    record Block(String language, String text) {}

    record Example(Path page, List<Block> blocks, int index) {
        String program() {
            return blocks.get(index).text();
        }

        Optional<String> output() {
            return blocks.stream()
                    .skip(index + 1L)
                    .limit(1)
                    .filter(next -> next.language().equals("text"))
                    .map(Block::text)
                    .findFirst();
        }

        @Override
        public String toString() {
            return page.getFileName() + ", block " + (index + 1);
        }
    }

    static List<Example> examples() throws IOException {
        List<Example> examples = new ArrayList<>();
        for (Path page : pages()) {
            List<Block> blocks = BLOCK.matcher(Files.readString(page))
                    .results()
                    .map(match -> new Block(match.group(1), match.group(2)))
                    .toList();
            for (int i = 0; i < blocks.size(); i++) {
                if (blocks.get(i).language().equals("java")
                        && blocks.get(i).text().contains("void main(")) {
                    examples.add(new Example(page, blocks, i));
                }
            }
        }
        return examples;
    }

    private static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(Workshop.ROOT.resolve("docs"))) {
            return Stream.concat(Stream.of(Workshop.ROOT.resolve("README.md")), docs)
                    .filter(page -> page.toString().endsWith(".md") && Files.exists(page))
                    .sorted()
                    .toList();
        }
    }

    @ParameterizedTest
    @MethodSource("examples")
    void runsAndPrintsWhatThePageSays(Example example, @TempDir Path folder) {
        Workshop shop = new Workshop(folder);
        for (Block block : example.blocks()) {
            Matcher file = FILE_NAME.matcher(block.text());
            if (file.lookingAt() && example.program().contains(file.group(2) + ".o")) {
                shop.compile(file.group(3).equals("c") ? "gcc" : "g++", file.group(1), block.text(), "-fPIC");
            }
        }
        Matcher declared = CLASS_NAME.matcher(example.program());
        String name = declared.find() ? declared.group(1) : "Example";
        String classPath = System.getProperty("java.class.path") + File.pathSeparator + folder;
        ByteArrayOutputStream messages = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler()
                .run(
                        null,
                        messages,
                        messages,
                        "-proc:none",
                        "-cp",
                        classPath,
                        shop.write(name + ".java", example.program()).toString());
        assertThat(status).as(messages.toString(StandardCharsets.UTF_8)).isZero();

        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String output = shop.run(
                        Map.of(),
                        List.of(
                                java,
                                "--enable-native-access=ALL-UNNAMED",
                                "-XX:TieredStopAtLevel=1",
                                "-cp",
                                classPath,
                                name))
                .output();
        example.output().ifPresent(expected -> assertThat(output).isEqualTo(expected));
    }
}
