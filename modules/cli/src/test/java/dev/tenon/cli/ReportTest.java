package dev.tenon.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.LinkedUnit;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReportTest {
    @Test
    void reasonsAndMapEscapeControlCharacters() {
        LinkedUnit.Section text = new LinkedUnit.Section(".text", 0x1000, 0x2a, List.of("f\033"));
        List<LinkedUnit> units =
                List.of(new LinkedUnit("main.o", "", List.of()), new LinkedUnit("a.a(\n.o)", "for f", List.of(text)));
        ByteArrayOutputStream out = new ByteArrayOutputStream();

        new Report(true, true, null).write(units, new PrintStream(out, true, UTF_8));

        assertThat(out.toString(UTF_8)).isEqualTo("""
                a.a(\\x0a.o): for f
                main.o
                a.a(\\x0a.o)
                  0000000000001000       2a .text
                                              f\\x1b
                """);
    }
}
