package dev.tenon.platform.elf.link;

import dev.tenon.core.link.BatchUnit;
import dev.tenon.jitlink.aarch64.ArmPatcher;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.object.Relocation;
import dev.tenon.jitlink.relocate.RelocationContext;
import dev.tenon.jitlink.relocate.Relocator;
import dev.tenon.jitlink.relocate.Site;
import dev.tenon.platform.elf.read.ArmType;
import dev.tenon.platform.elf.read.ArmType.Operand;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Applies AArch64 relocations. S is the symbol's address, A the addend, and P the address being patched. An address is
 * mostly split between two instructions that may lie far apart, so each is patched by itself, and none is relaxed.
 */
final class ArmRelocator extends ElfRelocator {
    private final ArmPatcher patcher;
    private @Nullable SmallGot smallGot;

    private ArmRelocator(RelocationContext context, ThreadLocals threadLocals) {
        super(context, threadLocals);
        patcher = new ArmPatcher(context);
    }

    /** Declared with the general type, so that the verifier does not load this class on other machines. */
    static Relocator create(RelocationContext context, ThreadLocals threadLocals) {
        return new ArmRelocator(context, threadLocals);
    }

    @Override
    void relocateRows(PlacedObject placed, int section, ByteBuffer out, long[] table, int count) {
        long[] symbols = values.array();
        long size = placed.sections.size(section);
        long address = placed.address(section);
        int start = (int) placed.offsets[section];
        for (int row = 0; row < count; row += ROW_WORDS) {
            long offset = table[row]; // r_offset
            long info = table[row + 1]; // r_info
            long A = table[row + 2]; // r_addend
            int symbol = (int) (info >>> 32);
            ArmType type = ArmType.of((int) info);
            if (type != null
                    && type.operand == Operand.SYMBOL
                    && offset >= 0
                    && offset <= size - type.field.width()
                    && placed.hasSymbol(symbol)
                    && BatchUnit.isAddress(symbols[symbol])
                    && type.field.putIfPlain(out, start + (int) offset, symbols[symbol] + A, address + offset)) {
                continue;
            }
            defer(new Site(placed, section, new Relocation(offset, (int) info, symbol, A), out));
        }
    }

    @Override
    protected void apply(Site site) {
        ArmType type = Objects.requireNonNull(ArmType.of(site.type()));
        if (type.isThreadLocal()) {
            new ArmThreadLocalRelocator(link, threadLocals, errors, patcher).relocate(site, type);
        } else if (site.relocation().subtrahend() != Relocation.NO_SYMBOL) {
            patcher.divertCall(site, values.array()[site.relocation().subtrahend()], values.resolve(site));
        } else if (type.operand != Operand.NOTHING) {
            long S = namesGot(site) ? gotOf(site).address() : values.resolve(site);
            if (BatchUnit.isAddress(S)) {
                long X = operandOf(site, type.operand, S, site.addend());
                patcher.put(site, type.field, S, X);
            }
        }
    }

    private long operandOf(Site site, Operand operand, long S, long A) {
        long distance = S + A - site.address();
        return switch (operand) {
            case SYMBOL_OR_STUB -> (distance == (int) distance ? S : link.plt.stubFor(S)) + A;
            case GOT_ENTRY -> link.got.entryFor(S + A);
            case GOT_ENTRY_THEN_ADDEND -> link.got.entryFor(S) + A;
            case GOT_ENTRY_IN_TABLE -> gotOf(site).distanceOf(S + A);
            default -> S + A;
        };
    }

    private boolean namesGot(Site site) {
        return values.array()[site.symbol()] == BatchUnit.PER_UNIT
                && site.symbolName().equals("_GLOBAL_OFFSET_TABLE_");
    }

    private SmallGot gotOf(Site site) {
        if (smallGot == null || smallGot.owner != site.placed()) {
            smallGot = new SmallGot(link, site.placed());
        }
        return smallGot;
    }
}
