package dev.tenon.core;

import java.io.Serializable;
import java.util.HexFormat;
import java.util.List;

/**
 * One reason why an input could not be read, linked or started.
 *
 * @param kind what went wrong
 * @param place where it went wrong
 * @param symbol the name concerned, as the input spells it, or empty
 * @param message the cause in words
 * @param notes further lines: other references, why a member was linked, what would cure it
 */
public record Problem(Kind kind, Place place, String symbol, String message, List<String> notes)
        implements Serializable {
    /** Copies the list. */
    public Problem {
        notes = List.copyOf(notes);
    }

    /** The kinds of problem. More may be added. */
    public enum Kind {
        /** A file or library was not found, or could not be read. */
        UNREADABLE_INPUT,
        /** An input is truncated or corrupt. */
        MALFORMED_INPUT,
        /** An input is of a kind, or uses a feature, that cannot be linked into this process. */
        UNSUPPORTED,
        /** Nothing defines a name that is referred to. */
        UNDEFINED_SYMBOL,
        /** Two inputs define the same name. */
        DUPLICATE_SYMBOL,
        /** A new input would change what code that is already linked is bound to. */
        ALREADY_BOUND,
        /** A relocation cannot reach its target. */
        OUT_OF_RANGE,
        /** A unit could not be produced or started. */
        UNIT_FAILED,
        /** The system refused something: memory, thread-local storage, a shared library. */
        HOST_FAILURE,
        /** A plugin could not be loaded, or one of its callbacks failed. */
        PLUGIN_FAILED
    }

    /**
     * A place in the inputs. Parts that do not apply are empty.
     *
     * @param file the input's name
     * @param member the member, if the input is an archive
     * @param section the section
     * @param offset the offset in the section
     */
    public record Place(String file, String member, String section, long offset) implements Serializable {

        /** Spells the place as linkers do: {@code libz.a(inflate.o):(.text+0x1c4)}. */
        @Override
        public String toString() {
            StringBuilder text = new StringBuilder(file);
            if (!member.isEmpty()) {
                text.append('(').append(member).append(')');
            }
            if (!section.isEmpty()) {
                text.append(":(")
                        .append(section)
                        .append("+0x")
                        .append(Long.toHexString(offset))
                        .append(')');
            }
            return text.toString();
        }
    }

    /** The place and the cause on one line, then the notes indented. Control characters are escaped. */
    @Override
    public String toString() {
        StringBuilder text = new StringBuilder();
        if (!place.file().isEmpty()) {
            text.append(printable(place + ": "));
        }
        text.append(printable(message));
        for (String note : notes) {
            text.append("\n  ").append(printable(note));
        }
        return text.toString();
    }

    /**
     * Makes text from the inputs, such as a symbol's name, safe to show: it can then neither act on a terminal nor forge a
     * line of a log. Control characters, the separators of lines, and the marks that turn text around are spelled out.
     */
    public static String printable(String text) {
        StringBuilder printable = new StringBuilder();
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (Character.isISOControl(c)) {
                printable.append("\\x").append(HexFormat.of().toHexDigits((byte) c));
            } else if ((c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069)) {
                printable.append("\\u").append(HexFormat.of().toHexDigits(c));
            } else {
                printable.append(c);
            }
        }
        return printable.toString();
    }
}
