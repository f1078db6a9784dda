package dev.tenon.jitlink.object;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/**
 * Walks an {@code .eh_frame} section. Each record is a length, then 0 for a CIE or else the distance back to its CIE for
 * an FDE, which goes on with its function's address. A relocation gives that address, so no more needs parsing.
 */
public final class FrameRecords {
    /** The offset within an FDE of its function's address. */
    public static final int FUNCTION_FIELD = 8;

    private final ByteBuffer bytes;
    private final Origin origin;
    private final String name;
    private int at;
    private int next;

    public FrameRecords(Sections sections, int section) {
        this(
                sections.file(section)
                        .slice(sections.offset(section), (int) sections.size(section))
                        .order(ByteOrder.LITTLE_ENDIAN),
                sections.origin(),
                sections.name(section));
    }

    /** For a reader, which has a section's bytes before it has the sections. */
    public FrameRecords(ByteBuffer bytes, Origin origin, String name) {
        this.bytes = bytes;
        this.origin = origin;
        this.name = name;
    }

    public boolean advance() {
        int size = bytes.limit();
        // A length of zero ends a finished section, and a partial link may leave one in the middle.
        while (next <= size - Integer.BYTES && bytes.getInt(next) == 0) {
            next += Integer.BYTES;
        }
        at = next;
        if (at > size - Integer.BYTES) {
            return false;
        }
        int length = bytes.getInt(at);
        if (length < FUNCTION_FIELD || length > size - at - Integer.BYTES) {
            String message = "the record at offset " + at + " has an impossible length";
            throw new LinkException(
                    List.of(new Problem(Problem.Kind.MALFORMED_INPUT, origin.at(name, 0), "", message, List.of())),
                    null);
        }
        next = at + Integer.BYTES + length;
        return true;
    }

    public boolean isDescription() {
        return bytes.getInt(at + Integer.BYTES) != 0;
    }

    public int offset() {
        return at;
    }
}
