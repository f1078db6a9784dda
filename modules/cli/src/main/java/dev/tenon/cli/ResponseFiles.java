package dev.tenon.cli;

import dev.tenon.core.link.Caller;
import java.io.IOException;
import java.io.InputStream;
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
    private static final int MAX_DEPTH = 64;
    private static final int MAX_FILES = 2000;
    private static final int MAX_WORDS = 250_000;
    /** Bytes, text and words are on the heap together. */
    private static final int MAX_BYTES =
            (int) Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 8);

    private final List<Object> enclosingFiles = new ArrayList<>(0);
    private int wordsLeft = MAX_WORDS;
    private int filesLeft = MAX_FILES;
    private int bytesLeft = MAX_BYTES;

    static List<String> expand(List<String> words) {
        return new ResponseFiles().expandMore(words);
    }

    /** The limits hold for all calls together. */
    List<String> expandMore(List<String> words) {
        List<String> expanded = new ArrayList<>();
        enclosingFiles.clear();
        add(words, expanded);
        return expanded;
    }

    /** Does the same for what follows {@code -Wl,}. */
    List<String> expandCommas(String words) {
        return expandMore(List.of(words.split(",", Math.max(wordsLeft, 0) + 1)));
    }

    /** After that, each further word would only bring the same error. */
    boolean isBeyondLimit() {
        return wordsLeft < 0 || filesLeft < 0 || bytesLeft < 0;
    }

    private static CommandException tooManyWords(String where) {
        return new CommandException(where + " has too many words: the limit is " + MAX_WORDS);
    }

    private void add(List<String> words, List<String> expanded) {
        for (String word : words) {
            if (--wordsLeft < 0) {
                throw tooManyWords("the line");
            } else if (!word.startsWith("@")) {
                expanded.add(word);
                continue;
            }
            try {
                addFile(word, Caller.current().resolve(Path.of(word.substring(1))), expanded);
            } catch (IOException e) {
                throw new CommandException("cannot read " + word, e);
            }
        }
    }

    private void addFile(String word, Path file, List<String> expanded) throws IOException {
        // Not the real path: the pipe behind @<(command) has none.
        Object key = Files.readAttributes(file, BasicFileAttributes.class).fileKey();
        Object identity = Objects.requireNonNullElse(key, file);
        if (enclosingFiles.contains(identity)) {
            throw new CommandException(word + " includes itself");
        } else if (enclosingFiles.size() == MAX_DEPTH) {
            throw exceeded(word, "nest too deeply", MAX_DEPTH);
        } else if (--filesLeft < 0) {
            throw exceeded(word, "are too many", MAX_FILES);
        }
        byte[] bytes;
        try (InputStream stream = Files.newInputStream(file)) {
            bytes = stream.readNBytes(bytesLeft + 1);
        }
        bytesLeft -= bytes.length;
        if (bytesLeft < 0) {
            throw exceeded(word, "have too many bytes", MAX_BYTES);
        }
        enclosingFiles.add(identity);
        add(split(word, decode(bytes)), expanded);
        enclosingFiles.removeLast();
    }

    private static CommandException exceeded(String word, String what, int limit) {
        return new CommandException(word + ": response files " + what + ": the limit is " + limit);
    }

    private static String decode(byte[] bytes) {
        boolean utf16 = bytes.length >= 2 && (bytes[0] & 0xfe) == 0xfe && (bytes[0] ^ bytes[1]) == 1; // FE FF or FF FE
        String text = new String(bytes, utf16 ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8);
        return text.indexOf(BYTE_ORDER_MARK) == 0 ? text.substring(1) : text;
    }

    /** Splits at whitespace outside quotes. Unlike in a shell, a backslash escapes within single quotes too. A line that begins with {@code #} is a comment. */
    static List<String> split(String name, String text) {
        if (text.indexOf('\0') >= 0) {
            throw new CommandException(name + " is not a text file");
        }
        List<String> words = new ArrayList<>();
        StringBuilder word = new StringBuilder();
        boolean inWord = false;
        boolean lineIsBlank = true;
        char quote = NO_QUOTE;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (quote == NO_QUOTE && WHITESPACE.indexOf(c) >= 0) {
                if (inWord) {
                    words.add(word.toString());
                    word.setLength(0);
                }
                inWord = false;
                lineIsBlank |= c == '\n';
                continue;
            } else if (quote == NO_QUOTE && continuesLine(text, i)) {
                continue;
            } else if (c == '#' && lineIsBlank) {
                int end = text.indexOf('\n', i);
                i = end < 0 ? text.length() : end;
                continue;
            }
            if (words.size() == MAX_WORDS) {
                throw tooManyWords(name);
            }
            inWord = true;
            lineIsBlank = false;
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

    /** A line may end with a backslash, as in a script. */
    private static boolean continuesLine(String text, int at) {
        return isEscaped('\n') && (text.startsWith("\\\n", at) || text.startsWith("\\\r\n", at));
    }

    /** On Windows a backslash also parts a path. */
    private static boolean isEscaped(char next) {
        return !Invocation.isOnWindows() || next == '"';
    }
}
