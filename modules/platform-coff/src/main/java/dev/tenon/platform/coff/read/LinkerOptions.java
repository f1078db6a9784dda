package dev.tenon.platform.coff.read;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.ObjectPlatform.Directives;
import dev.tenon.core.link.Origin;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** What an input asks of the linker, in link.exe's options. Those begin with a slash or a dash, in any letter case. */
public final class LinkerOptions {
    private static final LinkerOptions NONE = new LinkerOptions(Origin.NONE);
    private static final int MAX_COMMON_ALIGNMENT = 30;
    private static final char BYTE_ORDER_MARK = '\uFEFF';

    /** They concern the file that a native linker writes, its messages, or its speed. */
    private static final Set<String> WITHOUT_EFFECT =
            Set.of(("base debug delayload disallowlib dynamicbase editandcontinue"
                            + " exclude-symbols filealign guard guardsym heap ignore incremental inferasanlibs largeaddressaware"
                            + " manifest manifestdependency nologo nxcompat opt profile release subsystem throwingnew version")
                    .split(" ", -1));

    /** The libraries that it asks for, and all its other options. */
    final List<String> libraries = new ArrayList<>(0);

    final List<String> options = new ArrayList<>(0);
    final Map<String, Integer> commonAlignments = new LinkedHashMap<>(0);
    final Map<String, String> merges = new LinkedHashMap<>(0);
    /** For an output, those of the letters E, R and W that it is to have. */
    final Map<String, String> protections = new LinkedHashMap<>(0);

    private final Origin origin;
    private final List<String> references = new ArrayList<>(0);
    private final List<String> excluded = new ArrayList<>(0);
    private final Map<String, String> aliases = new LinkedHashMap<>(0);
    private final Map<String, String> exports = new LinkedHashMap<>(0);
    private final Map<String, String> agreements = new LinkedHashMap<>(0);
    private long stackSize;
    private String entry = "";

    private LinkerOptions(Origin origin) {
        this.origin = origin;
    }

    public static LinkerOptions parse(List<String> words, Origin origin) {
        if (words.isEmpty()) {
            return NONE;
        }
        LinkerOptions directives = new LinkerOptions(origin);
        for (String word : words) {
            directives.add(word);
        }
        return directives;
    }

    /**
     * Splits text as Windows splits a command line: at the spaces outside quotes, which are dropped. Backslashes escape
     * only a quote, and each other before one.
     */
    static List<String> split(String text) {
        List<String> words = new ArrayList<>(0);
        StringBuilder word = new StringBuilder();
        boolean quoted = false;
        int backslashes = 0;
        for (int i = 0; i <= text.length(); i++) {
            char letter = i < text.length() ? text.charAt(i) : '\0';
            if (letter == '"') {
                word.setLength(word.length() - (backslashes + 1) / 2);
                if (backslashes % 2 != 0) {
                    word.append(letter);
                } else if (quoted && text.startsWith("\"", i + 1)) {
                    word.append(text.charAt(++i));
                } else {
                    quoted = !quoted;
                }
            } else if (letter != '\0' && (quoted || (letter > ' ' && letter != BYTE_ORDER_MARK))) {
                word.append(letter);
            } else if (!word.isEmpty()) {
                words.add(word.toString());
                word.setLength(0);
            }
            backslashes = letter == '\\' ? backslashes + 1 : 0;
        }
        return words;
    }

    private void add(String word) {
        int colon = word.indexOf(':');
        boolean isOption = word.startsWith("/") || word.startsWith("-");
        String name =
                isOption ? word.substring(1, colon < 0 ? word.length() : colon).toLowerCase(Locale.ROOT) : "";
        String value = colon < 0 ? "" : word.substring(colon + 1);
        switch (name) {
            case "defaultlib" -> {
                libraries.add(required(value, word));
                return;
            }
            case "nodefaultlib" -> excluded.add(value);
            case "include" -> references.add(required(value, word));
            case "export" -> export(required(value, word), word);
            case "alternatename" -> agree(aliases, "/ALTERNATENAME:", value, word);
            case "merge" -> agree(merges, "/MERGE:", value, word);
            case "failifmismatch" -> agree(new LinkedHashMap<>(), "", value, word);
            case "aligncomm" -> alignCommon(value, word);
            case "section" -> protect(value, word);
            case "stack" -> stackSize = number(value.substring(0, (value + ",").indexOf(',')), word);
            case "entry" -> entry = required(value, word);
            default -> {
                if (!WITHOUT_EFFECT.contains(name)) {
                    throw origin.error(
                            Problem.Kind.UNSUPPORTED, "has the directive '" + word + "', which is not supported");
                }
            }
        }
        options.add(word);
    }

    private String required(String value, String word) {
        if (value.isEmpty()) {
            throw malformed(word);
        }
        return value;
    }

    private LinkException malformed(String word) {
        return origin.malformed("its directive '" + word + "' is malformed");
    }

    /** NAME=VALUE, on which the whole library must agree. */
    private void agree(Map<String, String> pairs, String prefix, String pair, String word) {
        int equals = pair.indexOf('=');
        if (equals <= 0 || equals == pair.length() - 1) {
            throw malformed(word);
        }
        String key = pair.substring(0, equals);
        String value = pair.substring(equals + 1);
        pairs.put(key, value);
        String before = agreements.put(prefix + key, value);
        if (before != null && !before.equals(value)) {
            throw origin.error(
                    Problem.Kind.UNSUPPORTED,
                    "mismatch for '" + prefix + key + "': it has both '" + before + "' and '" + value + "'");
        }
    }

    /** NAME[=OWN][,@ORDINAL][,NONAME][,DATA][,PRIVATE][,EXPORTAS,NAME]. */
    private void export(String value, String word) {
        String[] parts = value.split(",", -1);
        int equals = parts[0].indexOf('=');
        String own = required(parts[0].substring(equals + 1), word);
        String name = required(equals < 0 ? own : parts[0].substring(0, equals), word);
        if (equals >= 0 && own.indexOf('.') >= 0) {
            throw origin.error(
                    Problem.Kind.UNSUPPORTED, "forwards '" + name + "' to " + own + ", which needs that DLL");
        }
        if (parts.length > 2 && parts[parts.length - 2].equalsIgnoreCase("EXPORTAS")) {
            name = parts[parts.length - 1];
        }
        references.add(own);
        if (!name.equals(own)) {
            agree(exports, "/EXPORT:", name + "=" + own, word);
        }
    }

    private void alignCommon(String value, String word) {
        int comma = value.lastIndexOf(',');
        long power = comma <= 0 ? -1 : number(value.substring(comma + 1), word);
        if (power < 0 || power > MAX_COMMON_ALIGNMENT) {
            throw malformed(word);
        }
        String name = value.substring(0, comma);
        commonAlignments.put(name, Math.max((int) power, commonAlignments.getOrDefault(name, 0)));
    }

    /** NAME,ATTRIBUTES[,ALIGN=N]. The protection is all that a process can tell. */
    private void protect(String value, String word) {
        String[] parts = value.split(",", -1);
        if (parts.length < 2 || parts[0].isEmpty()) {
            throw malformed(word);
        }
        String letters = parts[1].toUpperCase(Locale.ROOT);
        if (parts.length > 2
                || letters.indexOf('=') >= 0
                || letters.contains("!E")
                || letters.contains("!R")
                || letters.contains("!W")) {
            throw origin.error(Problem.Kind.UNSUPPORTED, "has the directive '" + word + "', which is not supported");
        }
        protections.put(parts[0], letters);
    }

    private long number(String text, String word) {
        if (text.isEmpty() || !Character.isDigit(text.charAt(0))) {
            throw malformed(word);
        }
        try {
            return Long.decode(text);
        } catch (NumberFormatException _) {
            throw malformed(word);
        }
    }

    /** What the kernel acts on. */
    public Directives forKernel() {
        List<String> kept = new ArrayList<>(references);
        kept.addAll(aliases.values());
        return new Directives(references, kept, aliases, exports, agreements, excluded);
    }

    /** Whether any of what the kernel leaves to the platform concerns other inputs too. */
    public boolean concernsLibrary() {
        return !merges.isEmpty() || !protections.isEmpty() || stackSize != 0 || !entry.isEmpty();
    }

    /** The stack that the program asks for, or 0. */
    public long stackSize() {
        return stackSize;
    }

    /** Where the program asks to be entered; or empty. */
    public String entry() {
        return entry;
    }
}
