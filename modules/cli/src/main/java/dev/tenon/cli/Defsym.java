package dev.tenon.cli;

/** Parses the value of {@code --defsym}: the two forms of ld's expressions that need no layout. */
final class Defsym {
    private Defsym() {}

    static Input parse(String definition) {
        int equals = definition.indexOf('=');
        String name = definition.substring(0, Math.max(equals, 0)).strip();
        String value = definition.substring(equals + 1).strip();
        if (name.isEmpty() || value.isEmpty()) {
            throw malformed(definition);
        }
        int end = endOfSymbol(value);
        String offset = value.substring(end).strip();
        try {
            if (end == 0) {
                return new Input.Address(name, signed(value));
            }
            if (offset.isEmpty() || hasSign(offset)) {
                return new Input.Alias(name, value.substring(0, end), offset.isEmpty() ? 0 : signed(offset));
            }
        } catch (NumberFormatException _) {
            throw malformed(definition);
        }
        throw malformed(definition);
    }

    private static int endOfSymbol(String value) {
        if (Character.isDigit(value.charAt(0))) {
            return 0;
        }
        int end = 0;
        while (end < value.length()
                && (Character.isJavaIdentifierPart(value.charAt(end)) || value.charAt(end) == '.')) {
            end++;
        }
        return end;
    }

    private static boolean hasSign(String number) {
        return number.startsWith("+") || number.startsWith("-");
    }

    private static long signed(String number) {
        long magnitude = scaled(hasSign(number) ? number.substring(1).strip() : number);
        return number.startsWith("-") ? -magnitude : magnitude;
    }

    private static long scaled(String number) {
        int shift = number.endsWith("K") ? 10 : number.endsWith("M") ? 20 : 0;
        String digits = shift == 0 ? number : number.substring(0, number.length() - 1);
        if (digits.startsWith("0x") || digits.startsWith("0X")) {
            return Long.parseUnsignedLong(digits.substring(2), 16) << shift;
        }
        return Long.parseUnsignedLong(digits, digits.startsWith("0") ? 8 : 10) << shift;
    }

    private static CommandException malformed(String definition) {
        return new CommandException("--defsym " + definition + ": expected NAME=NUMBER or NAME=SYMBOL[+-NUMBER]");
    }
}
