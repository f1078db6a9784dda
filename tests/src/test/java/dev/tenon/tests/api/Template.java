package dev.tenon.tests.api;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;

/**
 * Makes many inputs from one that was compiled, by writing numbers over the marks {@code AAAAAAAA}, {@code BBBBBBBB} and
 * so on, in names and in strings.
 */
public final class Template {
    private static final int WIDTH = 8;

    private final String text;

    public Template(Path file) {
        text = new String(SessionFixture.bytes(file), StandardCharsets.ISO_8859_1);
    }

    /** What a name that ends in a mark becomes. */
    public static String name(String prefix, int number) {
        String digits = Integer.toString(number);
        return prefix + "0".repeat(WIDTH - digits.length()) + digits;
    }

    public byte[] with(int... numbers) {
        String filled = text;
        for (int i = 0; i < numbers.length; i++) {
            filled = filled.replace(Character.toString('A' + i).repeat(WIDTH), name("", numbers[i]));
        }
        return filled.getBytes(StandardCharsets.ISO_8859_1);
    }
}
