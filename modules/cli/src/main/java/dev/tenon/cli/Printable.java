package dev.tenon.cli;

import dev.tenon.core.Problem;
import java.util.List;

/** Makes text from the inputs safe to print: it must not act on a terminal or forge a line of a log. */
final class Printable {
    private Printable() {}

    /** Escapes as the library's own messages do. */
    static String escape(String text) {
        return new Problem(Problem.Kind.UNSUPPORTED, new Problem.Place("", "", "", 0), "", text, List.of()).toString();
    }
}
