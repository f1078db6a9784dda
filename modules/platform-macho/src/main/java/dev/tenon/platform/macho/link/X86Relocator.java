package dev.tenon.platform.macho.link;

import static dev.tenon.platform.macho.read.X86Types.BRANCH;
import static dev.tenon.platform.macho.read.X86Types.DELTA;
import static dev.tenon.platform.macho.read.X86Types.DELTA_32;
import static dev.tenon.platform.macho.read.X86Types.GOT;
import static dev.tenon.platform.macho.read.X86Types.GOT_LOAD;
import static dev.tenon.platform.macho.read.X86Types.SIGNED;
import static dev.tenon.platform.macho.read.X86Types.SIGNED_1;
import static dev.tenon.platform.macho.read.X86Types.SIGNED_2;
import static dev.tenon.platform.macho.read.X86Types.SIGNED_4;
import static dev.tenon.platform.macho.read.X86Types.SUBTRACTOR;
import static dev.tenon.platform.macho.read.X86Types.SUBTRACTOR_32;
import static dev.tenon.platform.macho.read.X86Types.TLV;
import static dev.tenon.platform.macho.read.X86Types.UNSIGNED;
import static dev.tenon.platform.macho.read.X86Types.UNSIGNED_32;

import dev.tenon.core.Problem;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.jitlink.link.FrameIndex;
import dev.tenon.jitlink.link.PlacedObject;
import dev.tenon.jitlink.link.RelocationContext;
import dev.tenon.jitlink.link.Relocator;
import dev.tenon.jitlink.link.Site;
import dev.tenon.jitlink.machine.FarField;
import dev.tenon.jitlink.object.FrameRecords;
import dev.tenon.jitlink.object.Relocation;
import dev.tenon.platform.macho.read.DecodedSection;
import dev.tenon.platform.macho.read.MachOObject;
import dev.tenon.platform.macho.read.MachOSections;
import dev.tenon.platform.macho.read.Relocations;
import dev.tenon.platform.macho.read.X86Types;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Applies x86-64 relocations. S is the symbol's address, A the addend, and P the address being patched. A distance
 * counts from the end of the instruction, which is the end of the field unless the type says what follows it. The loop
 * does the common types with targets in reach, and leaves all else to slower code.
 */
final class X86Relocator extends Relocator {
    private static final byte MOV = (byte) 0x8b;
    private static final byte LEA = (byte) 0x8d;

    private long[] rows = {};

    X86Relocator(RelocationContext context) {
        super(context);
    }

    private static MachOSections sectionsOf(PlacedObject placed) {
        return ((MachOObject) placed.object).sections();
    }

    @Override
    protected boolean relocateFromInput(PlacedObject placed, int section, ByteBuffer out, boolean plainOnly) {
        DecodedSection decoded = sectionsOf(placed).decoded(section);
        if (decoded != null) {
            return relocateDecoded(placed, section, decoded.relocations(), out, plainOnly);
        }
        Relocations table = sectionsOf(placed).rows();
        int count = table.count(section);
        rows = rows.length < count ? new long[Math.max(count, 2 * rows.length)] : rows;
        table.read(section, rows);
        for (int i = relocatePlain(placed, section, out, 0, count);
                i < count;
                i = relocatePlain(placed, section, out, i + 1, count)) {
            if (plainOnly) {
                return false;
            }
            boolean pair = i + 1 < count && Relocations.isPair(rows[i], rows[i + 1]);
            Relocation relocation =
                    pair ? table.decodePair(section, rows[i], rows[++i]) : table.decode(section, rows[i]);
            checkAndApply(new Site(placed, section, relocation, out));
        }
        return true;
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

    private boolean relocateDecoded(
            PlacedObject placed, int section, List<Relocation> relocations, ByteBuffer out, boolean plainOnly) {
        for (int i = 0; i < relocations.size(); i++) {
            Relocation relocation = relocations.get(i);
            // The reader has made those of this type, and so has checked them, unless a pass has resized the section.
            boolean plain =
                    relocation.type() == DELTA && relocation.offset() <= placed.sections.size(section) - Long.BYTES;
            long S = plain ? values.array()[relocation.symbol()] : BatchUnit.UNDEFINED;
            if (BatchUnit.isAddress(S)) {
                long P = placed.address(section) + relocation.offset();
                out.putLong((int) (placed.offsets[section] + relocation.offset()), S + relocation.addend() - P);
            } else if (S != BatchUnit.LEFT_OUT) {
                if (plainOnly) {
                    return false;
                }
                checkAndApply(new Site(placed, section, relocation, out));
            }
        }
        return true;
    }

    @Override
    protected void apply(Site site) {
        MachOSections sections = sectionsOf(site.placed());
        if (sections.holdsDescriptors(site.section()) && ThreadLocals.completeDescriptor(link, site, errors)) {
            return;
        } else if (site.type() == TLV && !ThreadLocals.checkIsDescriptor(site, errors)) {
            return;
        }
        boolean difference = site.type() == SUBTRACTOR || site.type() == SUBTRACTOR_32;
        long S = difference ? termOf(site, site.symbol()) : values.settle(site);
        if (!BatchUnit.isAddress(S)) {
            return;
        } else if (sections.holdsInitializerOffsets(site.section())) {
            // Whichever header they were to count from, there is none.
            site.put(errors, S + site.addend() - link.memory.imageBase(), true);
        } else if (difference) {
            subtract(site, S + site.addend());
        } else {
            apply(site, S, site.addend(), site.address());
        }
    }

    private void apply(Site site, long S, long A, long P) {
        long next = P + Integer.BYTES + X86Types.trailingBytes(site.type());
        switch (site.type()) {
            case UNSIGNED -> site.put(errors, S + A, true);
            case UNSIGNED_32 -> farTargets.putOrReach(site, FarField.Kind.ABSOLUTE_UNSIGNED, S, S + A);
            case SIGNED, SIGNED_1, SIGNED_2, SIGNED_4 ->
                farTargets.putOrReach(site, FarField.Kind.PC_RELATIVE, S, S + A - next);
            // The C library can lie beyond a call's 2 GiB reach; such calls go through a stub.
            case BRANCH -> site.put(errors, (fits(S + A - next) ? S + A : link.stubs.jumpTo(S + A)) - next, false);
            case GOT, GOT_LOAD, TLV -> site.put(errors, link.islands.slotHolding(S) + A - next, false);
            case DELTA, DELTA_32 -> site.put(errors, S + A - P, false);
            default -> throw new IllegalStateException(X86Types.ALL.name(site.type()) + " has a width but no formula");
        }
    }

    private static boolean fits(long value) {
        return value == (int) value;
    }

    private void subtract(Site site, long minuend) {
        int symbol = site.relocation().subtrahend();
        if (symbol == Relocation.NO_SYMBOL) {
            site.report(
                    errors, Problem.Kind.MALFORMED_INPUT, "is not followed by the X86_64_RELOC_UNSIGNED of its pair");
            return;
        }
        long subtrahend = termOf(site, symbol);
        if (BatchUnit.isAddress(subtrahend)) {
            site.put(errors, minuend - subtrahend, false);
        }
    }

    /** The addend of a difference belongs to both its terms, so it cannot pick one of a section's constants. */
    private long termOf(Site site, int symbol) {
        PlacedObject placed = site.placed();
        int section = placed.symbols.section(symbol);
        if (placed.symbols.isSection(symbol) && placed.isLive(section) && placed.sections.constantWidth(section) > 0) {
            return placed.address(section);
        }
        return values.settle(
                new Site(placed, site.section(), new Relocation(site.offset(), site.type(), symbol, 0), site.out()));
    }

    @Override
    protected void describeFrames(PlacedObject placed, int section, FrameIndex frames) {
        DecodedSection decoded = sectionsOf(placed).decoded(section);
        for (int i = 0; decoded != null && i < decoded.functions().size(); i++) {
            Relocation function = decoded.functions().get(i);
            long S = values.array()[function.symbol()];
            if (BatchUnit.isAddress(S)) {
                int size = decoded.contents().getInt((int) function.offset() + X86Types.ALL.width(function.type()));
                frames.add(
                        placed, S + function.addend(), size, section, function.offset() - FrameRecords.FUNCTION_FIELD);
            }
        }
    }
}
