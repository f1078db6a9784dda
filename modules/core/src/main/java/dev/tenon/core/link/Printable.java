package dev.tenon.core.link;

import java.util.HexFormat;

/** Makes text from the inputs safe to show: it must not act on a terminal, or forge a line of a log. */
public final class Printable {
    private Printable() {}

    /** Spells out control characters, the separators of lines, and the marks that turn text around. */
    public static String escape(String text) {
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
