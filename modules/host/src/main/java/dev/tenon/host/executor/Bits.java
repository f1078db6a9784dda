package dev.tenon.host.executor;

import java.lang.foreign.AddressLayout;
import java.lang.foreign.GroupLayout;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** Converts between Java's values and the words that carry them. */
final class Bits {
    private Bits() {}

    /** The word of a scalar, or of one piece of a structure. */
    static long of(Places.Value place, Places.Piece piece, Object value) {
        if (place.layout() instanceof GroupLayout) {
            long[] word = new long[1];
            MemorySegment.copy((MemorySegment) value, piece.offset(), MemorySegment.ofArray(word), 0, piece.size());
            return word[0];
        }
        return switch (value) {
            case Long number -> number;
            case Integer number -> number;
            case MemorySegment pointer -> pointer.address();
            case Double number -> Double.doubleToRawLongBits(number);
            case Float number -> Float.floatToRawIntBits(number);
            case Boolean truth -> truth ? 1 : 0;
            case Character unit -> unit;
            default -> ((Number) value).longValue();
        };
    }

    static void put(long word, Places.Piece piece, MemorySegment structure) {
        MemorySegment.copy(MemorySegment.ofArray(new long[] {word}), 0, structure, piece.offset(), piece.size());
    }

    static Object scalar(ValueLayout layout, long word, Pointers pointers) {
        return switch (layout) {
            case ValueLayout.OfLong _ -> word;
            case ValueLayout.OfInt _ -> (int) word;
            case ValueLayout.OfDouble _ -> Double.longBitsToDouble(word);
            case ValueLayout.OfFloat _ -> Float.intBitsToFloat((int) word);
            case ValueLayout.OfBoolean _ -> (byte) word != 0;
            case ValueLayout.OfByte _ -> (byte) word;
            case ValueLayout.OfShort _ -> (short) word;
            case ValueLayout.OfChar _ -> (char) word;
            case AddressLayout pointer -> {
                MemoryLayout target = pointer.targetLayout().orElse(null);
                yield pointers.received(word, target == null ? 0 : target.byteSize());
            }
        };
    }

    /** The place of a result's piece among the words of a {@code struct results}. */
    static int resultWord(Places.Piece piece) {
        return piece.index() + (piece.kind() == Places.Kind.VECTOR ? 2 : 0);
    }
}
