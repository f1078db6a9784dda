package dev.tenon.cli;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ResponseFilesTest {
    @TempDir
    Path folder;

    @Test
    void quotesAndBackslashesFollowGcc() {
        assertThat(ResponseFiles.split("@f", "a 'b c'\t\"d 'e'\" f\\ g 'h\\'i' j\"k l\"m ''"))
                .containsExactly("a", "b c", "d 'e'", "f g", "h'i", "jk lm", "");
    }

    @Test
    void nestedFilesExpandInPlaceAndMayRepeat() throws IOException {
        String inner = file("inner", "b.o");
        String outer = file("outer", inner + " c.o " + inner);
        assertThat(ResponseFiles.expand(List.of("a.o", outer, "d.o")))
                .containsExactly("a.o", "b.o", "c.o", "b.o", "d.o");
    }

    @Test
    void filesWrittenOnWindowsAreRead() throws IOException {
        for (Charset encoding : List.of(UTF_8, UTF_16LE, UTF_16BE)) {
            Path file = Files.writeString(folder.resolve("line"), "\ufeffé.o\r\n-lm\r\n", encoding);
            assertThat(ResponseFiles.expand(List.of("@" + file))).containsExactly("é.o", "-lm");
        }
    }

    @Test
    void lineThatBeginsWithAHashIsAComment() {
        assertThat(ResponseFiles.split("@f", "# it's\r\na.o #b.o\r\n  #c.o d.o\n'#e.o' '\n#f'\n#last"))
                .containsExactly("a.o", "#b.o", "#e.o", "\n#f");
    }

    @Test
    void aLineMayEndWithABackslash() {
        assertThat(ResponseFiles.split("@f", "a.o \\\n b.o\\\r\nc.o")).containsExactly("a.o", "b.o", "c.o");
    }

    @Test
    void filesNest64Deep() throws IOException {
        String word = "a.o";
        for (int i = 0; i < 64; i++) {
            word = file("nested" + i, word);
        }
        assertThat(ResponseFiles.expand(List.of(word))).containsExactly("a.o");
        List<String> deeper = List.of(file("outermost", word));
        assertThatThrownBy(() -> ResponseFiles.expand(deeper)).hasMessageEndingWith("nest too deeply: the limit is 64");
    }

    @Test
    void filesThatMultiplyEachOtherStopAt2000() throws IOException {
        String word = "a.o";
        for (int i = 0; i < 40; i++) {
            word = file("twice" + i, word + " " + word);
        }
        List<String> line = List.of(word);
        assertThatThrownBy(() -> ResponseFiles.expand(line)).hasMessageEndingWith("are too many: the limit is 2000");
    }

    @Test
    void filesHave64MiBInAll() throws IOException {
        List<String> line = Collections.nCopies(64, file("large", "#".repeat((1 << 20) + 1)));
        assertThat(ResponseFiles.expand(line.subList(1, 64))).isEmpty();
        assertThatThrownBy(() -> ResponseFiles.expand(line))
                .hasMessageEndingWith("too many bytes: the limit is 67108864");
    }

    @Test
    void cycleIsRefusedUnderAnyName() throws IOException {
        String first = file("first", file("second", "@" + folder + "/./first"));
        assertThatThrownBy(() -> ResponseFiles.expand(List.of(first))).hasMessageEndingWith("first includes itself");
    }

    @Test
    void missingFileIsNamed() {
        assertThatThrownBy(() -> ResponseFiles.expand(List.of("@" + folder + "/gone")))
                .hasMessage("cannot read @%s/gone: No such file or directory", folder);
    }

    @Test
    void truncatedAndBinaryFilesAreRefused() {
        assertThatThrownBy(() -> ResponseFiles.split("@f", "a.o 'b")).hasMessageContaining("inside a quotation");
        assertThatThrownBy(() -> ResponseFiles.split("@f", "ELF\0")).hasMessage("@f is not a text file");
    }

    @Property(seed = "1", tries = 300)
    void quotedWordsComeBack(@ForAll("awkwardWords") List<String> words, @ForAll boolean singleQuotes) {
        String quote = singleQuotes ? "'" : "\"";
        String text = words.stream()
                .map(word -> quote + word.replace("\\", "\\\\").replace(quote, "\\" + quote) + quote)
                .collect(joining("\r\n"));
        assertThat(ResponseFiles.split("@f", text)).isEqualTo(words);
    }

    @Provide
    Arbitrary<List<String>> awkwardWords() {
        return Arbitraries.strings()
                .withChars("aé@ \t\r\n\\'\"")
                .ofMaxLength(8)
                .list()
                .ofMaxSize(6);
    }

    private String file(String name, String text) throws IOException {
        return "@" + Files.writeString(folder.resolve(name), text);
    }
}
