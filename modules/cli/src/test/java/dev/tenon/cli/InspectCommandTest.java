package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.tenon.core.Inspection;
import dev.tenon.core.Symbol.Kind;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class InspectCommandTest {
    private static final Inspection MEMBER = new Inspection(
            "lib.a(a.o)",
            "ELF object",
            "x86-64",
            List.of(
                    new Inspection.Name("count", Kind.THREAD_LOCAL, true, true, true, 4),
                    new Inspection.Name("a\n\033\"\\é", Kind.UNKNOWN, false, false, false, 0)),
            List.of(".init_array"),
            List.of("z", "m"),
            List.of(),
            List.of());
    private static final Inspection ARCHIVE =
            new Inspection("lib.a", "archive", "", List.of(), List.of(), List.of(), List.of(), List.of(MEMBER));

    @Test
    void textHasALineForEachEntry() {
        assertThat(InspectionText.of(List.of(ARCHIVE))).isEqualTo("""
                lib.a: archive
                lib.a(a.o): ELF object, x86-64
                  dependent libraries:
                    z
                    m
                  initializers:
                    .init_array
                  symbols:
                    defined   weak hidden thread-local        4 count
                    undefined                                   a\\x0a\\x1b"\\é
                """);
    }

    @Test
    void jsonHasEveryKeyAndOnlyAscii() {
        assertThat(InspectionJson.of(List.of(MEMBER))).isEqualTo("""
                [
                  {
                    "name": "lib.a(a.o)",
                    "format": "ELF object",
                    "machine": "x86-64",
                    "dependentLibraries": [
                      "z",
                      "m"
                    ],
                    "linkerOptions": [],
                    "initializers": [
                      ".init_array"
                    ],
                    "symbols": [
                      {"name": "count", "kind": "thread-local", "defined": true, "weak": true, "hidden": true, "size": 4},
                      {"name": "a\\u000a\\u001b\\"\\\\\\u00e9", "kind": "unknown", "defined": false, "weak": false, \
                "hidden": false, "size": 0}
                    ],
                    "members": []
                  }
                ]
                """);
    }

    @Test
    void twoDashesEndTheOptions() {
        assertThat(InspectCommand.parse(List.of("a.o", "--json", "--", "--json")))
                .isEqualTo(new InspectCommand(List.of(Path.of("a.o"), Path.of("--json")), true));
    }

    @Test
    void allMistakesAreReportedAtOnce() {
        assertThatExceptionOfType(CommandException.class)
                .isThrownBy(() -> InspectCommand.parse(List.of("--xml")))
                .withMessage("unknown option '--xml'\nno input files");
    }
}
