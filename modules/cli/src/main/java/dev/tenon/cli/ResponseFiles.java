package dev.tenon.cli;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Replaces each {@code @file} by the words in the file, as gcc and ld do. */
final class ResponseFiles {
    private static final String WHITESPACE = " \t\r\n\f\013";
    private static final char BYTE_ORDER_MARK = 0xfeff;
    private static final char NO_QUOTE = 0;

    private ResponseFiles() {}

    static List<String> expand(List<String> words) {
        List<String> expanded = new ArrayList<>();
        expand(words, new ArrayList<>(), expanded);
        return expanded;
    }

    private static void expand(List<String> words, List<Object> enclosingFiles, List<String> expanded) {
        for (String word : words) {
            if (!word.startsWith("@")) {
                expanded.add(word);
                continue;
            }
            Path file = Path.of(word.substring(1));
            try {
                // Not the real path: the pipe behind @<(command) has none.
                Object key =
                        Files.readAttributes(file, BasicFileAttributes.class).fileKey();
                Object identity = Objects.requireNonNullElse(key, file);
                if (enclosingFiles.contains(identity)) {
                    throw new CommandException(word + " includes itself");
                }
                enclosingFiles.add(identity);
                expand(split(word, decode(Files.readAllBytes(file))), enclosingFiles, expanded);
                enclosingFiles.removeLast();
            } catch (IOException e) {
                throw new CommandException("cannot read " + word, e);
            }
        }
    }

    private static String decode(byte[] bytes) {
        boolean utf16 = bytes.length >= 2 && (bytes[0] & 0xfe) == 0xfe && (bytes[0] ^ bytes[1]) == 1; // FE FF or FF FE
        String text = new String(bytes, utf16 ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8);
        return text.indexOf(BYTE_ORDER_MARK) == 0 ? text.substring(1) : text;
    }

    /** Splits at whitespace outside quotes. Unlike in a shell, a backslash escapes within single quotes too. */
    static List<String> split(String name, String text) {
        if (text.indexOf('\0') >= 0) {
            throw new CommandException(name + " is not a text file");
        }
        List<String> words = new ArrayList<>();
        StringBuilder word = new StringBuilder();
        boolean inWord = false;
        char quote = NO_QUOTE;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (quote == NO_QUOTE && WHITESPACE.indexOf(c) >= 0) {
                if (inWord) {
                    words.add(word.toString());
                    word.setLength(0);
                }
                inWord = false;
                continue;
            }
            inWord = true;
            if (c == '\\' && i + 1 < text.length() && isEscaped(text.charAt(i + 1))) {
                word.append(text.charAt(++i));
            } else if (c == quote) {
                quote = NO_QUOTE;
            } else if (quote == NO_QUOTE && (c == '"' || c == '\'')) {
                quote = c;
            } else {
                word.append(c);
            }
        }
        if (quote != NO_QUOTE) {
            throw new CommandException(name + " ends inside a quotation that began with " + quote);
        }
        if (inWord) {
            words.add(word.toString());
        }
        return words;
    }

    /** On Windows a backslash also parts a path. */
    private static boolean isEscaped(char next) {
        return !Invocation.isOnWindows() || next == '"';
    }
}
