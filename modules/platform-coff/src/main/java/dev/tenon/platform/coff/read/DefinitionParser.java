package dev.tenon.platform.coff.read;

import dev.tenon.core.LinkException;
import dev.tenon.core.link.Limits;
import dev.tenon.core.link.Origin;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Turns a module definition into the directives that say the same. */
final class DefinitionParser {
    private static final Set<String> STATEMENTS =
            Set.of("NAME", "LIBRARY", "EXPORTS", "SECTIONS", "STACKSIZE", "HEAPSIZE", "VERSION", "DESCRIPTION");
    private static final Set<String> EXPORT_FLAGS = Set.of("DATA", "CONSTANT", "NONAME", "PRIVATE");
    private static final Set<String> PROTECTIONS = Set.of("READ", "WRITE", "EXECUTE", "SHARED");

    /** A DLL has at most 65,535 exports, and none takes more than eight. */
    private static final int MAX_WORDS = 600_000;

    private final String text;
    private final Origin origin;
    private final List<String> options = new ArrayList<>();
    private int at;
    private int words;
    private int line = 1;
    /** The token that comes next, which is empty at the end; and whether it was in quotes, and so is no keyword. */
    private String token = "";

    private boolean quoted;

    /** The line of a quotation that has no end, or 0. */
    private int unclosed;

    DefinitionParser(String text, Origin origin) {
        this.text = text;
        this.origin = origin;
        advance();
    }

    /** Whether text begins as a module definition does. A linker script may begin with some of the other statements. */
    static boolean begins(String head) {
        DefinitionParser parser = new DefinitionParser(head, Origin.NONE);
        return parser.is("LIBRARY") || parser.is("NAME") || parser.is("EXPORTS");
    }

    List<String> parse() {
        while (!atEnd()) {
            if (atName()) {
                throw malformed("'" + token + "' is not a statement of a module definition");
            }
            int first = line;
            switch (advance()) {
                case "EXPORTS" -> {
                    while (atName()) {
                        export();
                    }
                }
                case "SECTIONS" -> {
                    while (atName()) {
                        section();
                    }
                }
                case "STACKSIZE" -> {
                    options.add("/STACK:" + name());
                    skipLine(first);
                }
                default -> skipLine(first);
            }
        }
        if (unclosed != 0) {
            throw origin.malformed("line " + unclosed + ": a quotation has no end");
        }
        return options;
    }

    private void skipLine(int number) {
        while (atName() && line == number) {
            advance();
        }
    }

    /** NAME[=OWN] [@ORDINAL] [NONAME] [DATA] [PRIVATE] [== NAME | EXPORTAS NAME]. */
    private void export() {
        StringBuilder option = new StringBuilder("/EXPORT:").append(name());
        if (accept("=")) {
            option.append('=').append(name());
        }
        String exportedAs = "";
        while (!quoted) {
            if (accept("==") || accept("EXPORTAS")) {
                exportedAs = ",EXPORTAS," + name();
            } else if (accept("@")) {
                option.append(",@").append(name());
            } else if (EXPORT_FLAGS.contains(token) || (token.startsWith("@") && Character.isDigit(token.charAt(1)))) {
                option.append(',').append(advance());
            } else {
                break;
            }
        }
        options.add(option.append(exportedAs).toString());
    }

    private void section() {
        StringBuilder option = new StringBuilder("/SECTION:").append(name()).append(',');
        while (!quoted && PROTECTIONS.contains(token)) {
            option.append(advance().charAt(0));
        }
        options.add(option.toString());
    }

    private boolean atEnd() {
        return token.isEmpty() && !quoted;
    }

    private boolean atName() {
        return quoted || (!token.isEmpty() && !STATEMENTS.contains(token));
    }

    private boolean is(String keyword) {
        return !quoted && token.equals(keyword);
    }

    private boolean accept(String keyword) {
        boolean found = is(keyword);
        if (found) {
            advance();
        }
        return found;
    }

    private String name() {
        if (!atName() || token.isEmpty() || token.indexOf('=') >= 0 || token.indexOf(',') >= 0) {
            throw malformed("a name is missing" + (atEnd() ? "" : " before '" + token + "'"));
        }
        return advance();
    }

    private LinkException malformed(String message) {
        return origin.malformed("line " + line + ": " + message);
    }

    /** Moves to the next token, and returns the one that it leaves. */
    private String advance() {
        if (++words > MAX_WORDS) {
            throw Limits.exceeded(origin, "has too many words for a module definition", MAX_WORDS);
        }
        String left = token;
        for (boolean comment = false;
                at < text.length() && (comment || text.charAt(at) <= ' ' || text.charAt(at) == ';');
                at++) {
            comment = text.charAt(at) != '\n' && (comment || text.charAt(at) == ';');
            line += text.charAt(at) == '\n' ? 1 : 0;
        }
        int start = at;
        quoted = text.startsWith("\"", at);
        if (quoted) {
            int end = text.indexOf('"', at + 1);
            token = text.substring(start + 1, end < 0 ? text.length() : end);
            at = end < 0 ? text.length() : end + 1;
            unclosed = end < 0 ? line : 0;
            return left;
        }
        at += text.startsWith("==", at) ? 2 : text.startsWith("=", at) || text.startsWith(",", at) ? 1 : 0;
        for (boolean word = at == start;
                word && at < text.length() && text.charAt(at) > ' ' && "=,;".indexOf(text.charAt(at)) < 0; ) {
            at++;
        }
        token = text.substring(start, at);
        return left;
    }
}
