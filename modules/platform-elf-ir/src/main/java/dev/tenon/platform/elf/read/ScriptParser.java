package dev.tenon.platform.elf.read;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Limits;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.Script;
import dev.tenon.core.link.Script.Kind;
import dev.tenon.core.link.Script.Request;
import java.util.ArrayList;
import java.util.List;

/** Parses the commands of GNU ld's language that name inputs. Those that lay out sections are refused. */
final class ScriptParser {
    private static final String PUNCTUATION = "(),;{}";
    private static final String END = "";

    private final String text;
    private final Origin origin;
    private final List<Request> requests = new ArrayList<>();
    private int at;
    private int groups;
    private int names;

    /** Whether the last token was in quotes, which makes it a name whatever it spells. */
    private boolean quoted;

    ScriptParser(String text, Origin origin) {
        this.text = text;
        this.origin = origin;
    }

    Script parse() {
        for (String command = token(); !is(command, END); command = token()) {
            switch (command) {
                case ";" -> {}
                case "INPUT" -> inputs(0);
                case "GROUP" -> inputs(++groups);
                case "SEARCH_DIR" -> request(Kind.SEARCH_FOLDER);
                case "EXTERN" -> request(Kind.REFERENCE);
                case "OUTPUT_FORMAT" -> checkFormat(arguments());
                case "OUTPUT_ARCH", "TARGET" -> arguments();
                default ->
                    throw error(
                            Problem.Kind.UNSUPPORTED,
                            "'" + command + "' is not supported: a linker script may only name inputs");
            }
        }
        return new Script(requests);
    }

    private void checkFormat(List<String> formats) {
        if (!formats.contains("elf64-x86-64") && !formats.contains("elf64-littleaarch64")) {
            throw error(Problem.Kind.UNSUPPORTED, "the script is for another machine: " + String.join(", ", formats));
        }
    }

    private void request(Kind kind) {
        for (String name : arguments()) {
            requests.add(new Request(kind, withoutSysroot(name), false, 0));
        }
    }

    private void inputs(int group) {
        expectOpening();
        for (String name = argument(); !is(name, ")"); name = argument()) {
            if (is(name, "AS_NEEDED")) {
                expectOpening();
                for (String needed = argument(); !is(needed, ")"); needed = argument()) {
                    input(needed, true, group);
                }
            } else {
                input(name, false, group);
            }
        }
    }

    private void input(String name, boolean asNeeded, int group) {
        if (!quoted && name.startsWith("-l")) {
            requests.add(new Request(Kind.LIBRARY, name.substring(2), asNeeded, group));
        } else if (!name.endsWith("/libc_nonshared.a")) { // The C runtime has these names, with a handle for each unit.
            requests.add(new Request(Kind.FILE, withoutSysroot(name), asNeeded, group));
        }
    }

    private static String withoutSysroot(String path) {
        return path.startsWith("=/") ? path.substring(1) : path;
    }

    private List<String> arguments() {
        expectOpening();
        List<String> arguments = new ArrayList<>();
        for (String name = argument(); !is(name, ")"); name = argument()) {
            arguments.add(name);
        }
        return arguments;
    }

    private void expectOpening() {
        if (!is(token(), "(")) {
            throw error(Problem.Kind.MALFORMED_INPUT, "expected '('");
        }
    }

    private String argument() {
        String token = token();
        while (is(token, ",")) {
            token = token();
        }
        if (token.isEmpty() || (!quoted && !token.equals(")") && PUNCTUATION.contains(token))) {
            throw error(Problem.Kind.MALFORMED_INPUT, "expected a name or ')'");
        } else if (!is(token, ")") && !is(token, "AS_NEEDED") && ++names > Limits.SCRIPT_NAMES) {
            throw Limits.tooManyScriptNames(origin); // At once, since millions of them would fill the heap.
        }
        return token;
    }

    private boolean is(String token, String keyword) {
        return !quoted && token.equals(keyword);
    }

    private String token() {
        skipSpace();
        quoted = text.startsWith("\"", at);
        int start = at;
        if (at == text.length()) {
            return END;
        }
        if (quoted) {
            at = after("\"", at + 1);
            return text.substring(start + 1, at - 1);
        }
        if (PUNCTUATION.indexOf(text.charAt(at++)) < 0) {
            while (at < text.length()
                    && !isSpace(text.charAt(at))
                    && !text.startsWith("/*", at)
                    && PUNCTUATION.indexOf(text.charAt(at)) < 0) {
                at++;
            }
        }
        return text.substring(start, at);
    }

    private void skipSpace() {
        while (at < text.length()) {
            if (text.startsWith("/*", at)) {
                at = after("*/", at + 2);
            } else if (text.charAt(at) == '#') {
                at = text.indexOf('\n', at) < 0 ? text.length() : text.indexOf('\n', at);
            } else if (isSpace(text.charAt(at))) {
                at++;
            } else {
                return;
            }
        }
    }

    /** Spaces beyond ASCII are letters of a name. */
    private static boolean isSpace(char letter) {
        return letter <= ' ' && Character.isWhitespace(letter);
    }

    private int after(String closing, int from) {
        int end = text.indexOf(closing, from);
        if (end < 0) {
            throw error(Problem.Kind.MALFORMED_INPUT, "no closing " + closing);
        }
        return end + closing.length();
    }

    private LinkException error(Problem.Kind kind, String message) {
        long line = 1 + text.chars().limit(at).filter(letter -> letter == '\n').count();
        return origin.error(kind, "line " + line + ": " + message);
    }
}
