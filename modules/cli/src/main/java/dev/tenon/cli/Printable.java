package dev.tenon.cli;

import java.util.HexFormat;

/** Makes text from the inputs safe to print: it must not act on a terminal or forge a line of a log. */
final class Printable {
    private Printable() {}

    static String escape(String text) {
        StringBuilder printable = new StringBuilder();
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (Character.isISOControl(c)) {
                printable.append("\\x").append(HexFormat.of().toHexDigits((byte) c));
            } else {
                printable.append(c);
            }
        }
        return printable.toString();
    }
}
