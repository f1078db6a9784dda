package dev.tenon.platform.macho.link;

import static dev.tenon.platform.macho.read.MachOMachine.DELTA;
import static dev.tenon.platform.macho.read.MachOMachine.SUBTRACTOR;
import static dev.tenon.platform.macho.read.MachOMachine.SUBTRACTOR_32;
import static dev.tenon.platform.macho.read.MachOMachine.UNSIGNED;

import dev.tenon.core.Problem;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.object.FrameRecords;
import dev.tenon.jitlink.object.Relocation;
import dev.tenon.jitlink.relocate.FrameIndex;
import dev.tenon.jitlink.relocate.RelocationContext;
import dev.tenon.jitlink.relocate.Relocator;
import dev.tenon.jitlink.relocate.Site;
import dev.tenon.platform.macho.read.DecodedSection;
import dev.tenon.platform.macho.read.MachOObject;
import dev.tenon.platform.macho.read.MachOSections;
import java.nio.ByteBuffer;
import java.util.List;

/** What relocating Mach-O is on any machine: frames, differences, and the descriptors of thread-locals. */
abstract class MachORelocator extends Relocator {
    MachORelocator(RelocationContext context) {
        super(context);
    }

    /** The machine's loop over a section's rows; see {@link #relocateFromInput}. */
    abstract void relocateRows(PlacedObject placed, int section, ByteBuffer out);

    /** Whether the symbol of this type must be a thread-local. */
    abstract boolean needsDescriptor(int type);

    abstract void apply(Site site, long S, long A, long P);

    static MachOSections sectionsOf(PlacedObject placed) {
        return ((MachOObject) placed.object).sections();
    }

    @Override
    protected void relocateFromInput(PlacedObject placed, int section, ByteBuffer out) {
        DecodedSection decoded = sectionsOf(placed).decoded(section);
        if (decoded != null) {
            relocateDecoded(placed, section, decoded.relocations(), out);
        } else {
            relocateRows(placed, section, out);
        }
    }

    final void relocateDecoded(PlacedObject placed, int section, List<Relocation> relocations, ByteBuffer out) {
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

                defer(new Site(placed, section, relocation, out));
            }
        }
    }

    @Override
    protected void apply(Site site) {
        MachOSections sections = sectionsOf(site.placed());
        if (sections.holdsDescriptors(site.section()) && ThreadLocals.completeDescriptor(link, site, errors)) {
            return;
        } else if (needsDescriptor(site.type()) && !ThreadLocals.checkIsDescriptor(site, errors)) {
            return;
        }
        boolean difference = site.type() == SUBTRACTOR || site.type() == SUBTRACTOR_32;
        long S = difference ? termOf(site, site.symbol()) : values.resolve(site);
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

    private void subtract(Site site, long minuend) {
        int symbol = site.relocation().subtrahend();
        if (symbol == Relocation.NO_SYMBOL) {
            site.report(
                    errors,
                    Problem.Kind.MALFORMED_INPUT,
                    "is not followed by the "
                            + site.placed().object.relocationTypes().name(UNSIGNED) + " of its pair");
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
        return values.resolve(
                new Site(placed, site.section(), new Relocation(site.offset(), site.type(), symbol, 0), site.out()));
    }

    @Override
    protected void describeFrames(PlacedObject placed, int section, FrameIndex frames) {
        DecodedSection decoded = sectionsOf(placed).decoded(section);
        for (int i = 0; decoded != null && i < decoded.functions().size(); i++) {
            Relocation function = decoded.functions().get(i);
            long S = values.array()[function.symbol()];
            if (BatchUnit.isAddress(S)) {
                int size = decoded.contents()
                        .getInt((int) function.offset()
                                + placed.object.relocationTypes().width(function.type()));
                frames.add(
                        placed, S + function.addend(), size, section, function.offset() - FrameRecords.FUNCTION_FIELD);
            }
        }
    }
}
