package dev.tenon.lto;

/** A cursor over a range of a bitstream. Positions count bits from the stream's start. */
final class Bits {
    static final int MAX_WIDTH = 32;

    private final Bytes stream;
    private final long end;
    private long position;

    Bits(Bytes stream, long start, long end) {
        this.stream = stream;
        this.position = start;
        this.end = end;
    }

    static Bits of(Bytes stream) {
        return new Bits(stream, 0, 8L * stream.size());
    }

    long position() {
        return position;
    }

    long remaining() {
        return end - position;
    }

    void seek(long target) {
        if (target < 0 || target > end) {
            throw error("a reference to bit " + Long.toUnsignedString(target) + " leads out of the block");
        }
        position = target;
    }

    long fixed(int width) {
        if (width > remaining()) {
            throw error("the block ends in the middle of a record");
        }
        long word = stream.paddedWord((int) (position >>> 3)) >>> (position & 7);
        position += width;
        return word & ((1L << width) - 1);
    }

    /** A number in chunks of this width, each of which has its top bit set if another follows. */
    long vbr(int width) {
        long more = 1L << (width - 1);
        long chunk = fixed(width);
        long value = chunk & (more - 1);
        for (int shift = width - 1; chunk >= more; shift += width - 1) {
            if (shift >= Long.SIZE) {
                throw error("a number has more than 64 bits");
            }
            chunk = fixed(width);
            value |= (chunk & (more - 1)) << shift;
        }
        return value;
    }

    /** Returns a count, once it is known that there is room for so many items of at least this width. */
    long checkCount(long count, int width, String items) {
        if (count < 0 || count > remaining() || count * width > remaining()) {
            throw error(Long.toUnsignedString(count) + " " + items + " do not fit in the " + remaining() / 8
                    + " bytes that are left");
        }
        return count;
    }

    /** Reads the header of a block, whose abbreviation ID has been read, and moves past its contents. */
    Block block() {
        long id = vbr(8);
        long idWidth = vbr(4);
        if (idWidth < 1 || idWidth > MAX_WIDTH) {
            throw error("block " + id + " has abbreviation IDs of " + idWidth + " bits");
        }
        alignToWord();
        long words = checkCount(fixed(32), 32, "words of a block");
        long start = position;
        position += 32 * words;
        return new Block(stream, Math.clamp(id, -1, Integer.MAX_VALUE), (int) idWidth, start, position);
    }

    Bytes blob(String name) {
        long size = vbr(6);
        alignToWord();
        Bytes blob = stream.slice(position >>> 3, checkCount(size, 8, "bytes of a blob"), name);
        position += 8 * size;
        alignToWord();
        return blob;
    }

    private void alignToWord() {
        fixed((int) (-position & 31));
    }

    BitcodeException error(String cause) {
        return stream.error(position >>> 3, cause);
    }
}
