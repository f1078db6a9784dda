package dev.tenon.platform.macho.read;

import dev.tenon.jitlink.object.Relocation;
import dev.tenon.jitlink.object.SectionRole;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * An object's tables of relocations, piece by piece. A row is a word: r_address, 24 bits of r_symbolnum, and a byte of
 * type. The addend lies in the field. A row that names a section, and not a symbol, has its target's address there.
 */
public final class Relocations {
    static final LongBuffer NO_ROWS = LongBuffer.allocate(0);

    private static final long EXTERNAL = 1L << 59;
    /** In place of a symbol that does not exist. */
    private static final int STRAY = Integer.MAX_VALUE;

    private final SectionHeaders headers;
    private final MachOMachine types;
    private final Subsections pieces;
    private final int symbolCount;
    /** By section. */
    private final LongBuffer[] tables;
    // By piece.
    private final int[] firstRows;
    private final int[] rowCounts;

    Relocations(SectionHeaders headers, Subsections pieces, int symbolCount) {
        this.headers = headers;
        types = headers.commands.types;
        this.pieces = pieces;
        this.symbolCount = symbolCount;
        tables = new LongBuffer[headers.count];
        firstRows = new int[pieces.count];
        rowCounts = new int[pieces.count];
        for (int section = 1; section < headers.count; section++) {
            tables[section] = headers.roles[section] == SectionRole.NONE ? NO_ROWS : headers.relocations(section);
            if (pieces.first(section) == pieces.last(section)) {
                rowCounts[pieces.first(section)] = tables[section].limit();
            } else if (!share(section)) {
                tables[section] = sorted(tables[section]);
                share(section);
            }
        }
    }

    /** Gives each piece its rows, if they are in the order in which assemblers write them: the last address first. */
    private boolean share(int section) {
        LongBuffer table = tables[section];
        int row = 0;
        for (int piece = pieces.last(section); piece >= pieces.first(section); piece--) {
            long start = piece == pieces.first(section) ? Long.MIN_VALUE : pieces.starts[piece];
            long end = piece == pieces.last(section) ? Long.MAX_VALUE : pieces.starts[piece + 1];
            firstRows[piece] = row;
            for (int address; row < table.limit() && (address = (int) table.get(row)) >= start; row++) {
                if (address >= end) {
                    return false;
                }
            }
            rowCounts[piece] = row - firstRows[piece];
        }
        return true;
    }

    /** The two rows of a pair keep their order. */
    private static LongBuffer sorted(LongBuffer table) {
        long[] rows = new long[table.limit()];
        for (int row = 0; row < rows.length; row++) {
            rows[row] = (long) ~(int) table.get(row) << 32 | row;
        }
        Arrays.sort(rows);
        for (int row = 0; row < rows.length; row++) {
            rows[row] = table.get((int) rows[row]);
        }
        return LongBuffer.wrap(rows);
    }

    public int count(int piece) {
        return rowCounts[piece];
    }

    /** Copies a piece's rows to the start of an array. */
    public void read(int piece, long[] rows) {
        tables[pieces.sections[piece]].get(firstRows[piece], rows, 0, rowCounts[piece]);
    }

    /** What is taken from a row's r_address to give the offset in its piece. */
    public long start(int piece) {
        return pieces.starts[piece];
    }

    public static boolean isExternal(long row) {
        return (row & EXTERNAL) != 0;
    }

    /** The number of a symbol if the row is external, and otherwise that of a section. */
    public static int target(long row) {
        return (int) (row >>> 32) & 0xffffff;
    }

    public int symbolCount() {
        return symbolCount;
    }

    /** The piece of a section that holds an address of the file; 0 if there is no such section. */
    public int pieceAt(int section, long address) {
        return section == 0 || section >= headers.count ? 0 : pieces.at(section, address);
    }

    public long addressOf(int piece) {
        return pieces.address(piece);
    }

    public int symbolOf(int piece) {
        return pieces.symbolOf(piece);
    }

    /** Whether the row is the first of two that make one relocation. */
    public boolean isPair(long row, long next) {
        int type = types.typeOf(row);
        return (int) row == (int) next
                && ((type == MachOMachine.ADDEND && isExternal(next))
                        || (type == MachOMachine.SUBTRACTOR && types.typeOf(next) == MachOMachine.UNSIGNED)
                        || (type == MachOMachine.SUBTRACTOR_32 && types.typeOf(next) == MachOMachine.UNSIGNED_32));
    }

    List<Relocation> decode(int piece) {
        long[] rows = new long[count(piece)];
        read(piece, rows);
        List<Relocation> decoded = new ArrayList<>(rows.length);
        for (int i = 0; i < rows.length; i++) {
            boolean pair = i + 1 < rows.length && isPair(rows[i], rows[i + 1]);
            decoded.add(pair ? decodePair(piece, rows[i], rows[++i]) : decode(piece, rows[i]));
        }
        return decoded;
    }

    public Relocation decode(int piece, long row) {
        long offset = (int) row - start(piece);
        int type = types.typeOf(row);
        long addend = types.addendOf(type, field(piece, offset, type));
        if (isExternal(row)) {
            return new Relocation(offset, type, symbolOrFirstPiece(row), addend);
        }
        boolean relative = type != MachOMachine.UNSIGNED && type != MachOMachine.UNSIGNED_32;
        long address = relative ? addressOf(piece) + offset + Integer.BYTES + addend : addend;
        int target = pieceAt(target(row), address);
        return target == 0
                ? new Relocation(offset, type, STRAY, 0)
                : new Relocation(offset, type, symbolOf(target), address - addressOf(target));
    }

    /** Either row names a section only for a label that no symbol precedes, and so that lies in the first piece. */
    public Relocation decodePair(int piece, long subtrahend, long minuend) {
        if (types.typeOf(subtrahend) == MachOMachine.ADDEND) {
            Relocation second = decode(piece, minuend);
            return new Relocation(second.offset(), second.type(), second.symbol(), target(subtrahend) << 8 >> 8);
        }
        long offset = (int) subtrahend - start(piece);
        int type = types.typeOf(subtrahend);
        long addend = field(piece, offset, type) - sectionAddress(minuend) + sectionAddress(subtrahend);
        return new Relocation(offset, type, symbolOrFirstPiece(minuend), addend, symbolOrFirstPiece(subtrahend));
    }

    private boolean namesSection(long row) {
        return !isExternal(row) && target(row) > 0 && target(row) < headers.count;
    }

    private long sectionAddress(long row) {
        return namesSection(row) ? headers.addresses[target(row)] : 0;
    }

    private int symbolOrFirstPiece(long row) {
        if (namesSection(row)) {
            return symbolOf(pieces.first(target(row)));
        }
        return isExternal(row) && target(row) < symbolCount ? target(row) : STRAY;
    }

    /** 0 if the field is not in the piece, which is reported when it is applied. */
    private long field(int piece, long offset, int type) {
        int width = types.width(type);
        if (width < 0 || offset < 0 || offset > pieces.size(piece) - width) {
            return 0;
        }
        int at = headers.offset(pieces.sections[piece]) + (int) (start(piece) + offset);
        return width == Long.BYTES ? headers.file.getLong(at) : headers.file.getInt(at);
    }
}
