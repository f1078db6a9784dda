package dev.tenon.platform.coff.link;

import static dev.tenon.platform.coff.read.X86Types.ABSOLUTE;
import static dev.tenon.platform.coff.read.X86Types.ADDR32;
import static dev.tenon.platform.coff.read.X86Types.ADDR32NB;
import static dev.tenon.platform.coff.read.X86Types.ADDR64;
import static dev.tenon.platform.coff.read.X86Types.REL32;
import static dev.tenon.platform.coff.read.X86Types.REL32_5;
import static dev.tenon.platform.coff.read.X86Types.SECREL;
import static dev.tenon.platform.coff.read.X86Types.SECREL7;
import static dev.tenon.platform.coff.read.X86Types.SECREL7_MASK;
import static dev.tenon.platform.coff.read.X86Types.SECTION;

import dev.tenon.core.Problem;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.jitlink.layout.LibraryImage;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.machine.FarField;
import dev.tenon.jitlink.memory.Layout;
import dev.tenon.jitlink.object.Relocation;
import dev.tenon.jitlink.relocate.FrameIndex;
import dev.tenon.jitlink.relocate.RelocationContext;
import dev.tenon.jitlink.relocate.Relocator;
import dev.tenon.jitlink.relocate.Site;
import dev.tenon.platform.coff.read.Coff;
import dev.tenon.platform.coff.read.CoffObject;
import dev.tenon.platform.coff.read.CoffSections;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Applies x86-64 relocations. S is the symbol's address, A the addend, which lies in the field, and P the address being
 * patched. Calls and references to data have the same type, and there is none for a GOT entry: code asks for one by
 * name.
 */
final class X86Relocator extends Relocator {
    private static final int CALL = 0xe8;
    private static final int JUMP = 0xe9;
    /** The two bytes of a conditional jump, less its condition. */
    private static final int JUMP_IF = 0x800f;

    /** A {@code RUNTIME_FUNCTION}: where a function begins, where it ends, and where its unwind information is. */
    private static final int PDATA_ROW_SIZE = 12;

    private final CoffLinkage linkage;

    X86Relocator(RelocationContext context, CoffLinkage linkage) {
        super(context);
        this.linkage = linkage;
    }

    @Override
    protected void relocateFromInput(PlacedObject placed, int section, ByteBuffer out) {
        CoffSections sections = ((CoffObject) placed.object).sections();
        ByteBuffer file = sections.file(section);
        long[] symbols = values.array();
        int symbolCount = placed.symbols.count();
        long size = placed.sections.size(section);
        long address = placed.address(section);
        int start = (int) placed.offsets[section];
        int first = sections.firstRelocation(section);
        int end = first + sections.relocationCount(section) * Coff.RELOCATION_SIZE;
        for (int row = first; row < end; row += Coff.RELOCATION_SIZE) {
            long word = file.getLong(row);
            int offset = (int) word; // VirtualAddress
            int symbol = (int) (word >>> 32); // SymbolTableIndex
            int type = file.getShort(row + 8);
            if (offset >= 0 && offset <= size - Integer.BYTES && symbol >= 0 && symbol < symbolCount) {
                long S = symbols[symbol];
                int at = start + offset;
                if (type >= REL32 && type <= REL32_5) {
                    long distance = S + out.getInt(at) - (address + offset + type);
                    if (distance == (int) distance && BatchUnit.isAddress(S)) {
                        out.putInt(at, (int) distance);
                        continue;
                    }
                } else if (type == ADDR64 && offset <= size - Long.BYTES && BatchUnit.isAddress(S)) {
                    out.putLong(at, S + out.getLong(at));
                    continue;
                } else if (type == ADDR32NB && BatchUnit.isAddress(S)) {
                    long relative = S + out.getInt(at) - linkage.imageBase();
                    if (relative >>> 31 == 0) {
                        out.putInt(at, (int) relative);
                        continue;
                    }
                }
            }

            defer(new Site(placed, section, sections.relocationAt(section, row), out));
        }
    }

    @Override
    protected void apply(Site site) {
        if (site.type() == ABSOLUTE || pointsIntoDiscardedFunction(site)) {
            return;
        }
        long S = values.resolve(site);
        if (!BatchUnit.isAddress(S)) {
            return;
        }
        long A = site.addend();
        switch (site.type()) {
            case ADDR64 -> site.put(errors, S + A, true);
            case ADDR32 -> farTargets.putOrReach(site, FarField.Kind.ABSOLUTE_UNSIGNED, S, S + A);
            case ADDR32NB -> site.put(errors, inImage(S) + A - linkage.imageBase(), false);
            case SECTION, SECREL, SECREL7 -> applyWithinOutput(site, S, A);
            // The type's number is also the distance from the field to the end of its instruction.
            default -> applyRelative(site, S, A - site.type() - site.address());
        }
    }

    /** gcc keeps the jump tables of all an object's inline functions in one section. */
    private boolean pointsIntoDiscardedFunction(Site site) {
        PlacedObject placed = site.placed();
        int target = placed.symbols.section(site.symbol());
        return values.array()[site.symbol()] == BatchUnit.LEFT_OUT
                && target > 0
                && placed.sections.comdatOf(target) >= 0
                && placed.segments[site.section()] != Layout.CODE;
    }

    /** Unwind information names its handler, which may be in a DLL, by a relative address. */
    private long inImage(long S) {
        boolean far = (S - linkage.imageBase()) >>> 31 != 0;
        return far && (LibraryImage.isPlaceholder(S) || link.context.target().isCode(S)) ? link.plt.stubFor(S) : S;
    }

    private void applyRelative(Site site, long S, long rest) {
        if (S + rest != (int) (S + rest) && isBranch(site)) {
            site.put(errors, link.plt.stubFor(S) + rest, false);
        } else {
            farTargets.putOrReach(site, FarField.Kind.PC_RELATIVE, S, S + rest);
        }
    }

    /** What comes before the displacement of an operand is a ModRM byte, which looks like none of these opcodes. */
    private static boolean isBranch(Site site) {
        PlacedObject placed = site.placed();
        if (placed.segments[site.section()] != Layout.CODE
                || site.type() != REL32
                || site.addend() != 0
                || site.offset() == 0) {
            return false;
        }
        int opcode = site.out().get(site.at() - 1) & 0xff;
        return opcode == CALL
                || opcode == JUMP
                || (site.offset() > 1 && (site.out().getShort(site.at() - 2) & 0xf0ff) == JUMP_IF);
    }

    private void applyWithinOutput(Site site, long S, long A) {
        long offset = site.type() == SECTION ? CoffLinkage.NOT_THREAD_LOCAL : linkage.threadLocalOffset(S);
        if (offset == CoffLinkage.NOT_THREAD_LOCAL) {
            Output output = outputHolding(S);
            if (output == null) {
                site.report(
                        errors,
                        Problem.Kind.UNSUPPORTED,
                        "needs the section of '" + site.symbolName() + "', which is not one of those linked with it");
                return;
            }
            offset = site.type() == SECTION ? output.number() : S - output.start();
        }
        if (site.type() != SECREL7) {
            site.put(errors, offset + A, true);
        } else if (offset + A > SECREL7_MASK) {
            site.reportOverflow(errors, offset + A);
        } else {
            PlacedObject placed = site.placed();
            int other = placed.sections
                    .file(site.section())
                    .get(placed.sections.offset(site.section()) + (int) site.offset());
            site.out().put(site.at(), (byte) ((other & ~SECREL7_MASK) | (int) (offset + A)));
        }
    }

    private record Output(int number, long start) {}

    /**
     * The part's code, constants and data count as the first three sections of a native image, and its output sections
     * follow.
     */
    private @Nullable Output outputHolding(long address) {
        Output atEnd = null;
        int number = Layout.ZEROS;
        for (String name : link.placer.outputSections.keySet()) {
            Output output = new Output(++number, link.boundOf(name, true));
            if (address >= output.start() && address < link.boundOf(name, false)) {
                return output;
            }
            atEnd = address == link.boundOf(name, false) ? output : atEnd;
        }
        for (int segment = 0; atEnd == null && segment < Layout.SEGMENTS; segment++) {
            if (address >= link.memory.start(segment) && address <= link.memory.end(segment)) {
                int first = Math.min(segment, Layout.DATA);
                return new Output(first + 1, link.memory.start(first));
            }
        }
        return atEnd;
    }

    @Override
    protected boolean describesFrames(PlacedObject placed, int section) {
        return linkage.hasUnwinder() && ((CoffObject) placed.object).sections().isFunctionTable(section);
    }

    /** An object may have rows for functions that were left out. */
    @Override
    protected void describeFrames(PlacedObject placed, int section, FrameIndex frames) {
        ByteBuffer out = link.memory.bytes(placed.segments[section]);
        long lastRow = placed.sections.size(section) - PDATA_ROW_SIZE;
        for (Relocation relocation : placed.sections.relocations(section)) {
            int row = (int) relocation.offset();
            if (row % PDATA_ROW_SIZE == 0 && row >= 0 && row <= lastRow && isLinked(placed, relocation)) {
                int at = (int) placed.offsets[section] + row;
                int begin = out.getInt(at);
                frames.add(placed, linkage.imageBase() + begin, out.getInt(at + Integer.BYTES) - begin, section, row);
            }
        }
    }

    private static boolean isLinked(PlacedObject placed, Relocation relocation) {
        int section = placed.hasSymbol(relocation.symbol()) ? placed.symbols.section(relocation.symbol()) : 0;
        return section > 0 && placed.isLive(section);
    }
}
