package dev.tenon.core.link;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Names where they lie in an input's string table, and a few that had to be spelled out. */
public final class NameList {
    private static final long ONES = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;

    private static final int WORDS_AT_ONCE = 32;

    private final ByteBuffer strings;
    private int[] offsets;
    private int[] lengths;
    private ByteBuffer @Nullable [] spelled;
    private int count;

    /** The index of a kept archive is asked again by each link. */
    private volatile int knownAbsent = -1;

    public NameList(ByteBuffer strings, int expected) {
        this.strings = strings;
        offsets = new int[expected];
        lengths = new int[expected];
    }

    /** The position of the first such byte in a little-endian buffer, from {@code from} to {@code end}; or -1. */
    public static int indexOf(ByteBuffer bytes, int from, int end, int value) {
        long pattern = value * ONES;
        int at = from;
        for (; at <= end - Long.BYTES; at += Long.BYTES) {
            long zeros = zerosIn(bytes.getLong(at) ^ pattern);
            if (zeros != 0) {
                return at + (Long.numberOfTrailingZeros(zeros) >>> 3);
            }
        }
        for (; at < end; at++) {
            if (bytes.get(at) == (byte) value) {
                return at;
            }
        }
        return -1;
    }

    /** Where a name ends, or has this character before that. The buffer ends with a zero. */
    public static int indexOfZeroOr(ByteBuffer bytes, int from, int value) {
        for (int at = from; ; at += Long.BYTES) {
            long word = wordAt(bytes, at);
            long found = zerosIn(word) | zerosIn(word ^ (value * ONES));
            if (found != 0) {
                return at + (Long.numberOfTrailingZeros(found) >>> 3);
            }
        }
    }

    /**
     * Copies a name that ends with a zero or with its buffer, but no more than {@code most} bytes of it, and returns its
     * length. Up to eight bytes beyond are written too. Both buffers are little-endian.
     */
    public static int copy(ByteBuffer bytes, int from, int most, ByteBuffer to, int at) {
        for (int length = 0; length < most; length += Long.BYTES) {
            long word = wordAt(bytes, from + length);
            to.putLong(at + length, word);
            long zeros = zerosIn(word);
            if (zeros != 0) {
                return Math.min(most, length + (Long.numberOfTrailingZeros(zeros) >>> 3));
            }
        }
        return most;
    }

    /** As {@link #indexOf}, for a byte that is likely to be far away. */
    public static int indexOfRare(ByteBuffer bytes, int from, int end, int value) {
        long pattern = value * ONES;
        int at = from;
        for (; at <= end - 4 * Long.BYTES; at += 4 * Long.BYTES) {
            long zeros = zerosIn(bytes.getLong(at) ^ pattern)
                    | zerosIn(bytes.getLong(at + Long.BYTES) ^ pattern)
                    | zerosIn(bytes.getLong(at + 2 * Long.BYTES) ^ pattern)
                    | zerosIn(bytes.getLong(at + 3 * Long.BYTES) ^ pattern);
            if (zeros != 0) {
                break;
            }
        }
        return indexOf(bytes, at, end, value);
    }

    /** The lowest bit that is set lies in the first byte that is zero. */
    private static long zerosIn(long word) {
        return (word - ONES) & ~word & HIGH_BITS;
    }

    /** Eight bytes of a little-endian buffer, or as many as it has left. */
    public static long wordAt(ByteBuffer bytes, int at) {
        return at <= bytes.limit() - Long.BYTES ? bytes.getLong(at) : lastBytes(bytes, at);
    }

    private static long lastBytes(ByteBuffer bytes, int at) {
        long word = 0;
        for (int i = bytes.limit() - 1; i >= at; i--) {
            word = word << Byte.SIZE | Byte.toUnsignedLong(bytes.get(i));
        }
        return word;
    }

    public static String decode(ByteBuffer bytes, int offset, int length) {
        byte[] text = new byte[length];
        bytes.get(offset, text);
        return new String(text, StandardCharsets.UTF_8);
    }

    public int add(int offset, int length) {
        if (count == offsets.length) {
            offsets = Arrays.copyOf(offsets, 2 * count + 4);
            lengths = Arrays.copyOf(lengths, offsets.length);
        }
        offsets[count] = offset;
        lengths[count] = length;
        return count++;
    }

    /**
     * Adds the names with which the string table begins, each ended by a zero, and says whether it has that many. It notes
     * on the way whether they lack a character, for {@link #mayContain}.
     */
    public boolean addInARow(int names, char ascii) {
        long[] words = new long[WORDS_AT_ONCE];
        LongBuffer table = strings.asLongBuffer();
        boolean found = false;
        for (int at = 0; count < names && at < strings.limit(); at += WORDS_AT_ONCE * Long.BYTES) {
            int whole = Math.min(WORDS_AT_ONCE, table.remaining());
            table.get(words, 0, whole);
            if (whole < WORDS_AT_ONCE) {
                // Bytes beyond the end must not pass for zeros.
                int rest = strings.limit() % Long.BYTES;
                words[whole++] = wordAt(strings, strings.limit() - rest) | -1L << (rest * Byte.SIZE);
            }
            found |= addEndingIn(words, whole, at, names, ascii * ONES);
        }
        knownAbsent = found ? -1 : ascii;
        return count == names;
    }

    /** A method of its own, which a fresh JVM compiles long before it would the loop over a whole index. */
    private boolean addEndingIn(long[] words, int length, int at, int most, long pattern) {
        int start = count == 0 ? 0 : offsets[count - 1] + lengths[count - 1] + 1;
        long matches = 0;
        for (int i = 0; i < length; i++) {
            long word = words[i];
            matches |= ((word ^ pattern) - ONES) & ~(word ^ pattern);
            long zeros = ~(((word & ~HIGH_BITS) + ~HIGH_BITS) | word) & HIGH_BITS;
            for (; zeros != 0 && count < most; zeros &= zeros - 1) {
                int end = at + i * Long.BYTES + (Long.numberOfTrailingZeros(zeros) >>> 3);
                add(start, end - start);
                start = end + 1;
            }
        }
        return (matches & HIGH_BITS) != 0;
    }

    public int add(String name) {
        return add(name.getBytes(StandardCharsets.UTF_8));
    }

    /** Copies another list's name. By way of a string it would change, if it is not UTF-8. */
    public int add(NameList other, int index) {
        byte[] bytes = new byte[other.length(index)];
        other.buffer(index).get(other.offset(index), bytes);
        return add(bytes);
    }

    private int add(byte[] bytes) {
        int index = add(0, bytes.length);
        if (spelled == null || spelled.length <= index) {
            spelled = spelled == null ? new ByteBuffer[offsets.length] : Arrays.copyOf(spelled, offsets.length);
        }
        spelled[index] = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        return index;
    }

    /** False only if no name that lies in the string table has this character. */
    public boolean mayContain(char ascii) {
        boolean found = ascii != knownAbsent && indexOfRare(strings, 0, strings.limit(), ascii) >= 0;
        knownAbsent = found ? knownAbsent : ascii;
        return found;
    }

    public int count() {
        return count;
    }

    public long totalLength() {
        long total = 0;
        for (int i = 0; i < count; i++) {
            total += lengths[i];
        }
        return total;
    }

    public ByteBuffer buffer(int index) {
        return spelled == null || index >= spelled.length || spelled[index] == null ? strings : spelled[index];
    }

    public int offset(int index) {
        return offsets[index];
    }

    public int length(int index) {
        return lengths[index];
    }

    public String get(int index) {
        return decode(buffer(index), offsets[index], lengths[index]);
    }
}
