package dev.tenon.platform.macho.link;

import static dev.tenon.platform.macho.read.MachOMachine.DELTA;
import static dev.tenon.platform.macho.read.MachOMachine.DELTA_32;
import static dev.tenon.platform.macho.read.MachOMachine.SUBTRACTOR;
import static dev.tenon.platform.macho.read.MachOMachine.UNSIGNED;
import static dev.tenon.platform.macho.read.MachOMachine.UNSIGNED_32;
import static dev.tenon.platform.macho.read.X86Types.BRANCH;
import static dev.tenon.platform.macho.read.X86Types.GOT;
import static dev.tenon.platform.macho.read.X86Types.GOT_LOAD;
import static dev.tenon.platform.macho.read.X86Types.SIGNED;
import static dev.tenon.platform.macho.read.X86Types.SIGNED_1;
import static dev.tenon.platform.macho.read.X86Types.SIGNED_2;
import static dev.tenon.platform.macho.read.X86Types.SIGNED_4;
import static dev.tenon.platform.macho.read.X86Types.TLV;

import dev.tenon.core.link.BatchUnit;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.machine.FarField;
import dev.tenon.jitlink.object.Relocation;
import dev.tenon.jitlink.relocate.RelocationContext;
import dev.tenon.jitlink.relocate.Site;
import dev.tenon.platform.macho.read.Relocations;
import dev.tenon.platform.macho.read.X86Types;
import java.nio.ByteBuffer;

/**
 * Applies x86-64 relocations. S is the symbol's address, A the addend, and P the address being patched. A distance
 * counts from the end of the instruction, which is the end of the field unless the type says what follows it. The loop
 * does the common types with targets in reach, and leaves all else to slower code.
 */
final class X86Relocator extends MachORelocator {
    private static final byte MOV = (byte) 0x8b;
    private static final byte LEA = (byte) 0x8d;

    private long[] rows = {};

    X86Relocator(RelocationContext context) {
        super(context);
    }

    @Override
    void relocateRows(PlacedObject placed, int section, ByteBuffer out) {
        Relocations table = sectionsOf(placed).rows();
        int count = table.count(section);
        rows = rows.length < count ? new long[Math.max(count, 2 * rows.length)] : rows;
        table.read(section, rows);
        for (int i = relocatePlain(placed, section, out, 0, count);
                i < count;
                i = relocatePlain(placed, section, out, i + 1, count)) {

            boolean pair = i + 1 < count && table.isPair(rows[i], rows[i + 1]);
            Relocation relocation =
                    pair ? table.decodePair(section, rows[i], rows[++i]) : table.decode(section, rows[i]);
            defer(new Site(placed, section, relocation, out));
        }
    }

    /** Returns the first row from here on that it cannot apply. */
    private int relocatePlain(PlacedObject placed, int section, ByteBuffer out, int from, int count) {
        Relocations table = sectionsOf(placed).rows();
        long[] symbols = values.array();
        int symbolCount = table.symbolCount();
        long size = placed.sections.size(section);
        long address = placed.address(section);
        long inSection = table.start(section);
        long inFile = table.addressOf(section);
        int start = (int) placed.offsets[section];
        // The addend is read from the input: a read of what has just been copied would wait for that.
        ByteBuffer input = placed.sections.file(section);
        int inputStart = placed.sections.offset(section);
        for (int i = from; i < count; i++) {
            long row = rows[i];
            long offset = (int) row - inSection; // r_address
            int type = X86Types.of(row);
            boolean pointer = type == UNSIGNED;
            if (offset < 0 || offset > size - (pointer ? Long.BYTES : Integer.BYTES) || type > SIGNED_4) {
                return i;
            }
            long A = pointer ? input.getLong(inputStart + (int) offset) : input.getInt(inputStart + (int) offset);
            int symbol = Relocations.target(row);
            if (!Relocations.isExternal(row)) {
                A += pointer ? 0 : inFile + offset + Integer.BYTES;
                int piece = table.pieceAt(symbol, A + X86Types.trailingBytes(type));
                if (piece == 0) {
                    return i;
                }
                A -= table.addressOf(piece);
                symbol = table.symbolOf(piece);
            } else if (symbol >= symbolCount) {
                return i;
            }
            long S = symbols[symbol];
            long distance = S + A - (address + offset + Integer.BYTES);
            int at = start + (int) offset;
            if (!BatchUnit.isAddress(S)) {
                return i;
            } else if (pointer) {
                out.putLong(at, S + A);
            } else if (distance != (int) distance || type == GOT || type == SUBTRACTOR) {
                return i;
            } else if (type != GOT_LOAD) {
                out.putInt(at, (int) distance);
            } else if (A == 0 && offset >= 2 && input.get(inputStart + (int) offset - 2) == MOV) {
                out.put(at - 2, LEA).putInt(at, (int) distance);
            } else {
                return i;
            }
        }
        return count;
    }

    @Override
    boolean needsDescriptor(int type) {
        return type == TLV;
    }

    @Override
    void apply(Site site, long S, long A, long P) {
        long next = P + Integer.BYTES + X86Types.trailingBytes(site.type());
        switch (site.type()) {
            case UNSIGNED -> site.put(errors, S + A, true);
            case UNSIGNED_32 -> farTargets.putOrReach(site, FarField.Kind.ABSOLUTE_UNSIGNED, S, S + A);
            case SIGNED, SIGNED_1, SIGNED_2, SIGNED_4 ->
                farTargets.putOrReach(site, FarField.Kind.PC_RELATIVE, S, S + A - next);
            // The C library can lie beyond a call's 2 GiB reach; such calls go through a stub.
            case BRANCH -> site.put(errors, (fits(S + A - next) ? S + A : link.plt.stubFor(S + A)) - next, false);
            case GOT, GOT_LOAD, TLV -> site.put(errors, link.got.entryFor(S) + A - next, false);
            case DELTA, DELTA_32 -> site.put(errors, S + A - P, false);
            default -> throw new IllegalStateException(X86Types.ALL.name(site.type()) + " has a width but no formula");
        }
    }

    private static boolean fits(long value) {
        return value == (int) value;
    }
}
