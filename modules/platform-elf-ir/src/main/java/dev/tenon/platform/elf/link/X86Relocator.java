package dev.tenon.platform.elf.link;

import static dev.tenon.platform.elf.read.X86Types.R_X86_64_16;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_32;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_32S;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_64;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_8;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_GOT32;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_GOT64;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_GOTOFF64;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_GOTPC32;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_GOTPC64;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_GOTPCREL;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_GOTPCREL64;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_GOTPCRELX;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_GOTPLT64;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_PC16;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_PC32;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_PC64;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_PC8;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_PLT32;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_PLTOFF64;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_REX_GOTPCRELX;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_SIZE32;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_SIZE64;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.machine.FarField;
import dev.tenon.jitlink.object.Relocation;
import dev.tenon.jitlink.relocate.RelocationContext;
import dev.tenon.jitlink.relocate.Site;
import dev.tenon.platform.elf.read.X86Types;
import java.nio.ByteBuffer;

/**
 * Applies x86-64 relocations. S is the symbol's address, A the addend, P the address being patched, and GOT the base of
 * the global offset table. A few types make up nearly all of any input, and their targets are nearly always in reach;
 * the loop does those, and leaves all else to slower code.
 */
final class X86Relocator extends ElfRelocator {
    private static final byte REX_W = 0x48;
    private static final byte OPERAND_SIZE = 0x66;
    private static final byte MOV = (byte) 0x8b;
    private static final byte LEA = (byte) 0x8d;
    private static final short CALL_INDIRECT = 0x15ff;
    private static final short JUMP_INDIRECT = 0x25ff;
    // Padded in front, so that the instruction and its field stay where they are.
    private static final short ADDR32_CALL = (short) 0xe867;
    private static final short ADDR32_JUMP = (short) 0xe967;

    X86Relocator(RelocationContext context, ThreadLocals threadLocals) {
        super(context, threadLocals);
    }

    @Override
    void relocateRows(PlacedObject placed, int section, ByteBuffer out, long[] table, int count) {
        long[] symbols = values.array();
        int symbolCount = placed.symbols.count();
        long size = placed.sections.size(section);
        long address = placed.address(section);
        int start = (int) placed.offsets[section];
        for (int row = 0; row < count; row += ROW_WORDS) {
            long offset = table[row]; // r_offset
            long info = table[row + 1]; // r_info
            long A = table[row + 2]; // r_addend
            int type = (int) info;
            int symbol = (int) (info >>> 32);
            if (offset >= 0 && offset <= size - Integer.BYTES && symbol >= 0 && symbol < symbolCount) {
                long S = symbols[symbol];
                if (!BatchUnit.isAddress(S) && S != BatchUnit.LEFT_OUT) {
                    S = values.atHand(placed, symbol, A, type == R_X86_64_PLT32);
                }
                long distance = S + A - (address + offset);
                int at = start + (int) offset;
                boolean near = distance == (int) distance && BatchUnit.isAddress(S);
                if (near && isRelative(type)) {
                    out.putInt(at, (int) distance);
                    continue;
                } else if (type == R_X86_64_64 && offset <= size - Long.BYTES && BatchUnit.isAddress(S)) {
                    out.putLong(at, S + A);
                    continue;
                } else if (near && isRelaxable(type) && A == -4 && offset >= 2 && relax(out, at, offset > 2)) {
                    out.putInt(at, (int) distance);
                    continue;
                } else if (S == BatchUnit.LEFT_OUT && isRelative(type) && describesFrames(placed, section)) {
                    continue; // As for every inline function of which another object's copy is kept.
                }
            }

            defer(new Site(placed, section, new Relocation(offset, type, symbol, A), out));
        }
    }

    /** PC32 or PLT32, in one test: code mixes them in a way that no processor predicts. */
    private static boolean isRelative(int type) {
        return ((type - R_X86_64_PC32) & ~(R_X86_64_PLT32 - R_X86_64_PC32)) == 0;
    }

    private static boolean isRelaxable(int type) {
        return type == R_X86_64_REX_GOTPCRELX || type == R_X86_64_GOTPCRELX;
    }

    /** Turns an instruction that goes through the GOT into one that uses the address, where the psABI allows. */
    private static boolean relax(ByteBuffer out, int field, boolean mayHavePrefix) {
        short opcodeAndModRm = out.getShort(field - 2);
        if ((byte) opcodeAndModRm == MOV && (opcodeAndModRm & 0xc700) == 0x0500) {
            out.put(field - 2, LEA);
        } else if (mayHavePrefix && (out.get(field - 3) == REX_W || out.get(field - 3) == OPERAND_SIZE)) {
            return false; // The call in a TLS sequence has both, and padding after them would change their meaning.
        } else if (opcodeAndModRm == CALL_INDIRECT) {
            out.putShort(field - 2, ADDR32_CALL);
        } else if (opcodeAndModRm == JUMP_INDIRECT) {
            out.putShort(field - 2, ADDR32_JUMP);
        } else {
            return false;
        }
        return true;
    }

    @Override
    protected void apply(Site site) {
        if (X86Types.ALL.isThreadLocal(site.type())) {
            new X86ThreadLocalRelocator(link, threadLocals, errors).relocate(site);
        } else if (site.type() == R_X86_64_SIZE32 || site.type() == R_X86_64_SIZE64) {
            relocateSize(site);
        } else if (site.width() > 0) {
            long S = values.resolve(site);
            if (BatchUnit.isAddress(S)) {
                apply(site, S, site.addend(), site.address(), LinkerDefinedNames.globalOffsetTable(link));
            }
        }
    }

    private void apply(Site site, long S, long A, long P, long GOT) {
        switch (X86Types.plain(site.type())) {
            case R_X86_64_64, R_X86_64_16, R_X86_64_8 -> site.put(errors, S + A, true);
            case R_X86_64_32 -> farTargets.putOrReach(site, FarField.Kind.ABSOLUTE_UNSIGNED, S, S + A);
            case R_X86_64_32S -> farTargets.putOrReach(site, FarField.Kind.ABSOLUTE_SIGNED, S, S + A);
            case R_X86_64_PC32 -> farTargets.putOrReach(site, FarField.Kind.PC_RELATIVE, S, S + A - P);
            case R_X86_64_PC64, R_X86_64_PC16, R_X86_64_PC8 -> site.put(errors, S + A - P, false);
            // A shared library can lie beyond a call's 2 GiB reach; such calls go through a stub.
            case R_X86_64_PLT32 -> site.put(errors, (fits(S + A - P) ? S : link.plt.stubFor(S)) + A - P, false);
            case R_X86_64_GOTPCREL, R_X86_64_GOTPCRELX, R_X86_64_REX_GOTPCRELX, R_X86_64_GOTPCREL64 ->
                site.put(errors, link.got.entryFor(S) + A - P, false);
            case R_X86_64_GOT32, R_X86_64_GOT64, R_X86_64_GOTPLT64 ->
                site.put(errors, link.got.entryFor(S) + A - GOT, false);
            case R_X86_64_GOTOFF64, R_X86_64_PLTOFF64 -> site.put(errors, S + A - GOT, false);
            case R_X86_64_GOTPC32, R_X86_64_GOTPC64 -> site.put(errors, GOT + A - P, false);
            default -> throw new IllegalStateException(X86Types.ALL.name(site.type()) + " has a width but no formula");
        }
    }

    private static boolean fits(long value) {
        return value == (int) value;
    }

    private void relocateSize(Site site) {
        PlacedObject placed = site.placed();
        long size = placed.symbols.size(site.symbol());
        if (placed.isGlobal(site.symbol())) {
            Batch.Definition target = placed.unit.targetOf(placed.entryOf(site.symbol()));
            if (target == null) {
                site.report(
                        errors,
                        Problem.Kind.UNSUPPORTED,
                        "needs the size of '" + site.symbolName() + "', which no input defines");
                return;
            }
            size = target.unit().sizeOf(target.entry());
        }
        site.put(errors, size + site.addend(), true);
    }
}
