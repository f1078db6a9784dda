package dev.tenon.platform.coff.runtime;

import dev.tenon.host.Executor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Fills the table of wide_classes.c from the JDK's Unicode data, as {@code GetStringTypeW} does from Windows' own. */
final class WideClasses {
    private static final String TABLE = "win64_wide_classes";

    private static final int UPPER = 1;
    private static final int LOWER = 2;
    private static final int DIGIT = 4;
    private static final int SPACE = 8;
    private static final int PUNCT = 16;
    private static final int CONTROL = 32;
    private static final int BLANK = 64;
    private static final int HEX = 128;
    private static final int LETTER = 256;

    private final Executor executor;
    private final WindowsRuntime runtime;
    private volatile boolean filled;

    WideClasses(Executor executor, WindowsRuntime runtime) {
        this.executor = executor;
        this.runtime = runtime;
    }

    /** Two threads may both fill it, which does no harm. No lock may be held. */
    void fillIfLinked() {
        if (!filled && runtime.hasLinked(TABLE)) {
            ByteBuffer table =
                    ByteBuffer.allocate(Character.BYTES << Character.SIZE).order(ByteOrder.LITTLE_ENDIAN);
            for (int letter = 0; table.hasRemaining(); letter++) {
                table.putShort((short) (byCategory(letter) | beyondCategory(letter)));
            }
            executor.write(runtime.helper(TABLE), table.array());
            filled = true;
        }
    }

    private static int byCategory(int letter) {
        return switch (Character.getType(letter)) {
            case Character.UPPERCASE_LETTER -> LETTER | UPPER;
            case Character.LOWERCASE_LETTER -> LETTER | LOWER;
            case Character.TITLECASE_LETTER -> LETTER | UPPER | LOWER;
            case Character.MODIFIER_LETTER, Character.OTHER_LETTER, Character.LETTER_NUMBER -> LETTER;
            case Character.DECIMAL_DIGIT_NUMBER -> DIGIT;
            case Character.SPACE_SEPARATOR, Character.LINE_SEPARATOR, Character.PARAGRAPH_SEPARATOR -> SPACE;
            case Character.CONTROL, Character.FORMAT -> CONTROL;
            case Character.CONNECTOR_PUNCTUATION,
                    Character.DASH_PUNCTUATION,
                    Character.START_PUNCTUATION,
                    Character.END_PUNCTUATION,
                    Character.INITIAL_QUOTE_PUNCTUATION,
                    Character.FINAL_QUOTE_PUNCTUATION,
                    Character.OTHER_PUNCTUATION -> PUNCT;
            default -> 0;
        };
    }

    private static int beyondCategory(int letter) {
        return switch (letter) {
            case 0x85 -> SPACE;
            case 0xaa, 0xba -> LOWER | PUNCT;
            case 0xb2, 0xb3, 0xb9 -> DIGIT | PUNCT;
            case 0xd7, 0xf7 -> PUNCT;
            case 0x2071, 0x207f -> LOWER;
            case 0x3000, 0xfeff -> BLANK;
            default -> {
                boolean isSignOfLatin1 = letter > 0xa0 && letter < 0xc0;
                boolean isFullWidth = letter >= 0xff10 && letter <= 0xff46;
                yield isSignOfLatin1 ? PUNCT : isFullWidth && Character.digit(letter, 16) >= 0 ? HEX : 0;
            }
        };
    }
}
