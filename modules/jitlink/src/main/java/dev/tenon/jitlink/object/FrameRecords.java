package dev.tenon.jitlink.object;

import java.nio.ByteBuffer;

/**
 * Walks an {@code .eh_frame} section. Each record is a length, then 0 for a CIE or else the distance back to its CIE for
 * an FDE, which goes on with its function's address. A relocation gives that address, so no more needs parsing.
 */
public final class FrameRecords {
    /** The offset within an FDE of its function's address. */
    public static final int FUNCTION_FIELD = 8;

    private final Sections sections;
    private final int section;
    private final ByteBuffer file;
    private final int start;
    private final int size;
    private int at;
    private int next;

    public FrameRecords(Sections sections, int section) {
        this.sections = sections;
        this.section = section;
        file = sections.file(section);
        start = sections.offset(section);
        size = (int) sections.size(section);
    }

    public boolean advance() {
        // A length of zero ends a finished section, and a partial link may leave one in the middle.
        while (next <= size - Integer.BYTES && file.getInt(start + next) == 0) {
            next += Integer.BYTES;
        }
        at = next;
        if (at > size - Integer.BYTES) {
            return false;
        }
        int length = file.getInt(start + at);
        if (length < FUNCTION_FIELD || length > size - at - Integer.BYTES) {
            throw sections.malformed(section, "the record at offset " + at + " has an impossible length");
        }
        next = at + Integer.BYTES + length;
        return true;
    }

    public boolean isDescription() {
        return file.getInt(start + at + Integer.BYTES) != 0;
    }

    public int offset() {
        return at;
    }
}
