package dev.tenon.tests.coff;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Problem;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Code that walks from one object's piece of an output into the next. */
class SortedSectionTest extends CoffFixture {
    @ParameterizedTest
    @CsvSource({".data$m, ''", ".data$x, ''", ".data$m, __declspec(selectany)", ".data$middle, __declspec(selectany)"})
    void aPieceOfAStandardOutputLiesBetweenItsMarkers(String section, String linkage) {
        Path walker = coff("walker.c", """
                __attribute__((section(".data$a"))) int first = 0;
                __attribute__((section(".data$z"))) int last = 0;
                int sum(void) {
                    int total = 0;
                    for (volatile int *at = &first; at < &last; at++) total += *at;
                    return total;
                }""", "-O0");
        Path piece = coff("piece.c", "__attribute__((section(\"%s\"))) %s int entry = 42;".formatted(section, linkage));
        assertThat(call(library(walker, piece), "sum")).isEqualTo(42);
    }

    @Test
    void anOutputCannotHoldBothCodeAndVariables() {
        Path code = coff("code.c", "__attribute__((section(\"both\"))) int run(void) { return 1; }");
        Path data = coff("data.c", "__attribute__((section(\"both\"))) int count = 1;");
        assertThat(refusalOf(Problem.Kind.UNSUPPORTED, code, data))
                .contains("data.o:(both+0x0)", "writable here and executable elsewhere");
    }
}
