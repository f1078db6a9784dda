package dev.tenon.tests.fuzz;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/**
 * Reads an input as changes to a seed. Most changes to a file itself move its tables, and so end at the first check;
 * these leave all but a few fields in place, and reach the link.
 */
final class Patches {
    private static final int PATCH_SIZE = 4;
    private static final long[] EXTREMES = {
        0,
        1,
        -1,
        -8,
        0x7fff,
        0xfff1,
        0xffff,
        1L << 20,
        1L << 29,
        0x7fffffffL,
        0x80000000L,
        0xffffffffL,
        1L << 45,
        Long.MAX_VALUE,
        Long.MIN_VALUE,
        Long.MIN_VALUE + 1
    };

    private Patches() {}

    /** Takes the number of a seed, and then patches: two bytes of position, one of operation and one of operand. */
    static byte[] apply(ByteBuffer patches, List<byte[]> seeds) {
        byte[] seed = seeds.get(patches.hasRemaining() ? Byte.toUnsignedInt(patches.get()) % seeds.size() : 0);
        ByteBuffer bytes = ByteBuffer.wrap(seed.clone()).order(ByteOrder.LITTLE_ENDIAN);
        while (patches.remaining() >= PATCH_SIZE) {
            int at = patches.getChar() % (seed.length - Long.BYTES);
            int operation = patches.get() & 7;
            byte operand = patches.get();
            long extreme = EXTREMES[Byte.toUnsignedInt(operand) % EXTREMES.length];
            int word = at & -Short.BYTES;
            switch (operation) {
                case 0 -> bytes.putInt(word, (int) extreme);
                case 1 -> bytes.putLong(at & -Long.BYTES, extreme);
                case 2 -> bytes.putInt(word, bytes.getInt(word) + operand);
                case 3 -> bytes.putInt(word, operand & 0x1f);
                case 4, 5 -> bytes.put(at, (byte) (bytes.get(at) ^ 1 << (operand & 7)));
                default -> bytes.put(at, operand);
            }
        }
        return bytes.array();
    }
}
