package dev.tenon.core.line;

import dev.tenon.core.link.Contents;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.InputFormat;
import dev.tenon.core.link.SymbolList;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * Objects that are only their names, for tests that link nothing. Each word is a letter as {@code nm} prints it, a colon and a
 * name, then perhaps a colon and a size. Besides: {@code H} is hidden, {@code I} an inline function and {@code S} an inline
 * variable, each of the last two in a COMDAT of its own.
 */
public final class ToyFormat implements InputFormat {
    static final String NAME = "toy";

    private record Toy(String format, SymbolList symbols) implements Definitions {}

    static byte[] object(String words) {
        return (NAME + " " + words).getBytes(StandardCharsets.UTF_8);
    }

    @Override
    public String objectFormat() {
        return NAME;
    }

    @Override
    public boolean recognizes(ByteBuffer head) {
        return StandardCharsets.UTF_8.decode(head.duplicate()).toString().startsWith(NAME);
    }

    @Override
    public Contents read(Input input) {
        SymbolList symbols = new SymbolList();
        String text = new String(input.bytes().toArray(ValueLayout.JAVA_BYTE), StandardCharsets.UTF_8);
        Arrays.stream(text.split(" ")).skip(1).forEach(word -> add(word.split(":", -1), symbols));
        return new Toy(NAME, symbols);
    }

    private static void add(String[] word, SymbolList symbols) {
        int flags = switch (word[0]) {
            case "U" -> SymbolList.REFERENCE;
            case "w" -> SymbolList.WEAK_REFERENCE;
            case "T" -> SymbolList.STRONG | SymbolList.FUNCTION;
            case "H" -> SymbolList.STRONG | SymbolList.FUNCTION | SymbolList.HIDDEN;
            case "D" -> SymbolList.STRONG | SymbolList.DATA;
            case "W" -> SymbolList.WEAK | SymbolList.FUNCTION;
            case "C" -> SymbolList.COMMON | SymbolList.DATA;
            case "I" -> SymbolList.WEAK | SymbolList.FUNCTION | SymbolList.VAGUE;
            case "S" -> SymbolList.WEAK | SymbolList.DATA | SymbolList.VAGUE;
            default -> throw new IllegalArgumentException(word[0]);
        };
        int comdat = (flags & SymbolList.VAGUE) == 0 ? -1 : symbols.add(word[1], SymbolList.COMDAT, 0);
        int entry = symbols.add(word[1], flags, word.length > 2 ? Long.parseLong(word[2]) : 0);
        if (comdat >= 0) {
            symbols.setComdat(entry, comdat);
        }
    }
}
