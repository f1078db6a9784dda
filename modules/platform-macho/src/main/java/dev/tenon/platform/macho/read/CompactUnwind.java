package dev.tenon.platform.macho.read;

import dev.tenon.core.Problem;
import dev.tenon.jitlink.object.Relocation;
import dev.tenon.jitlink.object.SectionRole;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes DWARF frame descriptions for the functions that have only a row of {@code __compact_unwind}. A row is the
 * function, its size, an encoding of its frame, its personality routine and its table of handlers.
 */
final class CompactUnwind {
    private static final int ROW_SIZE = 32;
    private static final int SIZE_FIELD = 8;
    private static final int ENCODING_FIELD = 12;
    private static final int PERSONALITY_FIELD = 16;
    private static final int HANDLERS_FIELD = 24;
    /** A CIE and an FDE together. */
    private static final int MAX_RECORDS_SIZE = 128;

    private final Places places;
    private final SectionHeaders headers;
    private final int section;
    /** By field of eight bytes: its relocation's row, or 0. */
    private final long[] rows;

    private final List<Relocation> relocations = new ArrayList<>(0);
    private final List<Relocation> functions = new ArrayList<>(0);
    /** By the personality routine's target, or by 0 for none. */
    private final Map<Long, Integer> commonRecords = new HashMap<>(0);

    private CompactUnwind(Places places, int section) {
        this.places = places;
        this.headers = places.headers();
        this.section = section;
        long size = headers.sizes[section];
        if (size % ROW_SIZE != 0
                || !headers.commands.isInFile(headers.offset(section), size)
                || size > Integer.MAX_VALUE / 8) {
            throw headers.malformed(section, "it is not a table of whole rows within the file");
        }
        rows = new long[(int) size / Long.BYTES];
        LongBuffer table = headers.relocations(section);
        for (int i = 0; i < table.limit(); i++) {
            long row = table.get(i);
            int offset = (int) row;
            if (offset < 0
                    || offset >= size
                    || offset % Long.BYTES != 0
                    || headers.commands.types.typeOf(row) != MachOMachine.UNSIGNED) {
                throw headers.malformed(section, "it has a relocation that is not one of a pointer");
            }
            rows[offset / Long.BYTES] = row;
        }
    }

    /** Returns null if every function has a description already, or needs none. */
    static @Nullable DecodedSection convert(Places places, int section, @Nullable DwarfFrames known) {
        return new CompactUnwind(places, section).convert(known);
    }

    private @Nullable DecodedSection convert(@Nullable DwarfFrames known) {
        ByteBuffer out = null;
        int size = rows.length * Long.BYTES;
        for (int row = 0; row < size; row += ROW_SIZE) {
            long function = addressAt(row);
            if ((known == null || !known.describes(function))
                    && headers.commands.types.isCompact(getInt(row + ENCODING_FIELD))) {
                out = out != null
                        ? out
                        : ByteBuffer.allocate((size - row) / ROW_SIZE * MAX_RECORDS_SIZE)
                                .order(ByteOrder.LITTLE_ENDIAN);
                describe(row, function, out);
            }
        }
        return out == null
                ? null
                : new DecodedSection(SectionRoles.EH_FRAME, SectionRole.EH_FRAME, out.flip(), relocations, functions);
    }

    private int getInt(int offset) {
        return headers.file.getInt(headers.offset(section) + offset);
    }

    /** The address in the file that a field points to, or {@link Places#NOWHERE}. */
    private long addressAt(int field) {
        long row = rows[field / Long.BYTES];
        long value = headers.file.getLong(headers.offset(section) + field);
        if (row == 0 || !Relocations.isExternal(row)) {
            return row == 0 ? Places.NOWHERE : value;
        }
        long base = Relocations.target(row) < places.symbols().count
                ? places.addressOf(Relocations.target(row))
                : Places.NOWHERE;
        return base == Places.NOWHERE ? base : base + value;
    }

    private void describe(int row, long function, ByteBuffer out) {
        if (headers.containing(function) == 0) {
            return;
        }
        boolean hasPersonality = rows[(row + PERSONALITY_FIELD) / Long.BYTES] != 0;
        int common = commonRecord(row + PERSONALITY_FIELD, out);
        int start = out.position();
        out.putInt(0).putInt(start + Integer.BYTES - common);
        putPointer(places.relocation(out.position(), MachOMachine.UNSIGNED, function), out);
        functions.add(relocations.getLast());
        out.putLong(Integer.toUnsignedLong(getInt(row + SIZE_FIELD))).put((byte) (hasPersonality ? Long.BYTES : 0));
        if (hasPersonality) {
            putPointer(places.relocation(out.position(), MachOMachine.UNSIGNED, addressAt(row + HANDLERS_FIELD)), out);
        }
        if (!headers.commands.types.putFrame(getInt(row + ENCODING_FIELD), codeFrom(function), out)) {
            throw headers.error(Problem.Kind.MALFORMED_INPUT, section, row, "the encoding of the frame is impossible");
        }
        endRecord(start, out);
    }

    private ByteBuffer codeFrom(long function) {
        int code = headers.containing(function);
        if (!headers.hasContents(code)) {
            return ByteBuffer.allocate(0);
        }
        int offset = (int) (function - headers.addresses[code]);
        return headers.file
                .slice(headers.offset(code) + offset, (int) headers.sizes[code] - offset)
                .order(ByteOrder.LITTLE_ENDIAN);
    }

    /** All its pointers are absolute, which is the encoding 0. */
    private int commonRecord(int field, ByteBuffer out) {
        long row = rows[field / Long.BYTES];
        long key = row == 0 ? 0 : Relocations.isExternal(row) ? -1L - Relocations.target(row) : addressAt(field) + 1;
        Integer known = commonRecords.get(key);
        if (known != null) {
            return known;
        }
        int start = out.position();
        commonRecords.put(key, start);
        out.putLong(0).put((byte) 1); // the length, the mark of a CIE, and its version
        out.put(row == 0 ? new byte[] {'z', 'R', 0} : new byte[] {'z', 'P', 'L', 'R', 0});
        // Code counts in bytes, and data in words of -8 bytes.
        out.put((byte) 1).put((byte) 0x78).put((byte) headers.commands.types.returnColumn());
        if (row == 0) {
            out.put((byte) 1).put((byte) 0);
        } else {
            out.put((byte) (Long.BYTES + 3)).put((byte) 0);
            boolean named = Relocations.isExternal(row) && Relocations.target(row) < places.symbols().count;
            putPointer(
                    named
                            ? new Relocation(out.position(), MachOMachine.UNSIGNED, Relocations.target(row), 0)
                            : places.relocation(out.position(), MachOMachine.UNSIGNED, addressAt(field)),
                    out);
            out.putShort((short) 0);
        }
        endRecord(start, out);
        return start;
    }

    private void putPointer(@Nullable Relocation relocation, ByteBuffer out) {
        if (relocation != null) {
            relocations.add(relocation);
        }
        out.putLong(0);
    }

    private static void endRecord(int start, ByteBuffer out) {
        out.position((out.position() + Long.BYTES - 1) & -Long.BYTES);
        out.putInt(start, out.position() - start - Integer.BYTES);
    }
}
