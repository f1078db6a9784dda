package dev.tenon.jitlink.indirect;

import static dev.tenon.jitlink.indirect.NumberedName.endOfDigits;
import static dev.tenon.jitlink.indirect.NumberedName.isDigit;

import java.util.List;

/**
 * Finds the numbers in a name that is mangled by the Itanium C++ ABI. It parses only enough to tell identifiers from
 * codes, and to find the end of a lambda's parameters and of a local name's function.
 */
final class ItaniumName {
    /** What clang and gcc call a type that has no name and no linkage. A number follows. */
    private static final List<String> UNNAMED = List.of("$_", "._anon_", "._");

    // What is open, beside the ABI's own letters.
    private static final char LAMBDA = 'U';
    private static final char VALUE = 'V';

    private final String name;
    private final StringBuilder stem = new StringBuilder("_Z");
    private final StringBuilder numbers = new StringBuilder();
    /** The constructs that wait for their E. */
    private final StringBuilder open = new StringBuilder();

    private int at = 2;
    private boolean isUnnamed;
    private boolean isLocal;

    ItaniumName(String name) {
        this.name = name;
    }

    NumberedName read() {
        if (name.startsWith("Th", at) || name.startsWith("Tv", at) || name.startsWith("Tc", at)) {
            keepWhile(at + 1, "hvcn_0123456789"); // A thunk's offsets.
        } else if (name.startsWith("T", at) || name.startsWith("G", at)) {
            keep(at + 2);
        }
        while (at < name.length()) {
            readToken();
        }
        return new NumberedName(stem.toString(), numbers.toString(), isUnnamed, isLocal);
    }

    private void readToken() {
        char next = at + 1 < name.length() ? name.charAt(at + 1) : ' ';
        char c = name.charAt(at);
        if (innermost() == VALUE && c != 'E') {
            keep(at + 1);
            return;
        }
        switch (c) {
            case '1', '2', '3', '4', '5', '6', '7', '8', '9' -> readIdentifier();
            case 'N', 'I', 'J', 'X', 'F', 'Z' -> begin(c, 1);
            case 'E' -> readEnd();
            case 'L' -> readLiteral(next);
            case 'U' -> readUnnamed(next);
            case '_' -> readDiscriminator(next);
            case '.', '$' -> keep(name.length()); // As in f.cold.
            case 'S' -> readSubstitution(next);
            case 'T', 'A' -> keepNumber(at + 1);
            case 'f' -> keepNumber(next == 'p' ? at + 2 : at + 1);
            case 'C' -> keep(isDigit(name, at + 1) ? at + 2 : at + 1);
            case 'D' -> {
                if (next == 'T' || next == 't') {
                    begin('X', 2);
                } else {
                    keepNumber(at + 2);
                }
            }
            default -> keep(at + 1);
        }
    }

    private void readIdentifier() {
        int start = endOfDigits(name, at);
        int end = Math.min(name.length(), start + NumberedName.number(name, at));
        for (String prefix : UNNAMED) {
            if (name.startsWith(prefix, start) && endOfDigits(name, start + prefix.length()) >= end) {
                stem.append(prefix);
                isUnnamed = true;
                takeNumber(end);
                return;
            }
        }
        keep(end);
        endType();
    }

    private void readSubstitution(char next) {
        keep(Character.isLowerCase(next) ? at + 2 : Math.max(at, name.indexOf('_', at)) + 1);
        if (next != 't') {
            endType();
        }
    }

    /** Outside a template's arguments, the letter marks a name as static. */
    private void readLiteral(char next) {
        if (next == '_' || next == 'Z') {
            begin('N', next == '_' ? 3 : 2);
        } else if ("IJX".indexOf(innermost()) >= 0) {
            begin(Character.isLowerCase(next) || next == 'D' ? VALUE : 'L', 1);
        } else {
            keep(at + 1);
        }
    }

    /** The digits that follow a literal's type are no identifier's length. */
    private void endType() {
        if (innermost() == 'L' && !name.startsWith("I", at)) {
            open.setCharAt(open.length() - 1, VALUE);
        }
    }

    private void readUnnamed(char next) {
        isUnnamed |= next == 'l' || next == 't' || next == 'b';
        if (next == 'l') {
            begin(LAMBDA, 2);
        } else if (next == 't' || next == 'b') {
            keep(at + 2);
            takeNumber(endOfDigits(name, at) + 1);
        } else {
            keep(at + 1);
        }
    }

    private void readEnd() {
        char ended = innermost();
        open.setLength(Math.max(0, open.length() - 1));
        keep(at + 1);
        isLocal |= ended == 'Z';
        if (ended == LAMBDA && name.startsWith("_", endOfDigits(name, at))) {
            takeNumber(endOfDigits(name, at) + 1);
        } else if (ended != 'Z') {
            endType();
        }
    }

    /** The second of a name in a function has _0, and the twelfth has __10_. */
    private void readDiscriminator(char next) {
        if (isLocal && isDigit(name, at + 1)) {
            takeNumber(at + 2);
        } else if (isLocal && next == '_' && isDigit(name, at + 2)) {
            takeNumber(endOfDigits(name, at + 2) + 1);
        } else {
            keep(at + 1);
        }
    }

    private char innermost() {
        return open.isEmpty() ? ' ' : open.charAt(open.length() - 1);
    }

    private void begin(char construct, int length) {
        open.append(construct);
        keep(at + length);
    }

    /** A code that may be followed by digits and an underscore, as an array's is. */
    private void keepNumber(int start) {
        int end = endOfDigits(name, start);
        keep(name.startsWith("_", end) ? end + 1 : start);
    }

    private void keepWhile(int start, String characters) {
        int end = start;
        while (end < name.length() && characters.indexOf(name.charAt(end)) >= 0) {
            end++;
        }
        keep(Math.max(start, name.lastIndexOf('_', end - 1) + 1));
    }

    private void keep(int end) {
        stem.append(name, at, Math.min(end, name.length()));
        at = Math.min(end, name.length());
    }

    private void takeNumber(int end) {
        numbers.append(name, at, Math.min(end, name.length())).append(' ');
        at = Math.min(end, name.length());
    }
}
