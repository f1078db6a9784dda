package dev.tenon.tests.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The README, or a page of the manual. */
public record Page(Path file, String text) {
    private static final Pattern BLOCK =
            Pattern.compile("^( *)```(\\w*)\\n(.*?)^\\1```$", Pattern.MULTILINE | Pattern.DOTALL);

    /** What stands between two fences. */
    public record Block(String language, String text) {}

    /** The name is relative to the project's root. */
    public static Page named(String name) {
        Path file = Workshop.ROOT.resolve(name);
        try {
            return new Page(file, Files.readString(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static List<Page> all() throws IOException {
        try (Stream<Path> docs = Files.list(Workshop.ROOT.resolve("docs"))) {
            return Stream.concat(
                            Stream.of("README.md"), docs.map(Path::toString).sorted())
                    .filter(name -> name.endsWith(".md"))
                    .map(Page::named)
                    .toList();
        }
    }

    public List<Block> blocks() {
        return BLOCK.matcher(text)
                .results()
                .map(match -> new Block(
                        match.group(2), match.group(3).indent(-match.group(1).length())))
                .toList();
    }

    public List<String> blocksIn(String language) {
        return blocks().stream()
                .filter(block -> block.language().equals(language))
                .map(Block::text)
                .toList();
    }

    @Override
    public String toString() {
        return file.getFileName().toString();
    }
}
