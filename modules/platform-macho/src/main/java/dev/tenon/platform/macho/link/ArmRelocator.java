package dev.tenon.platform.macho.link;

import static dev.tenon.platform.macho.read.ArmTypes.BRANCH26;
import static dev.tenon.platform.macho.read.ArmTypes.GOT_LOAD_PAGE21;
import static dev.tenon.platform.macho.read.ArmTypes.GOT_LOAD_PAGEOFF12;
import static dev.tenon.platform.macho.read.ArmTypes.PAGE21;
import static dev.tenon.platform.macho.read.ArmTypes.PAGEOFF12;
import static dev.tenon.platform.macho.read.ArmTypes.POINTER_TO_GOT;
import static dev.tenon.platform.macho.read.ArmTypes.TLVP_LOAD_PAGE21;
import static dev.tenon.platform.macho.read.ArmTypes.TLVP_LOAD_PAGEOFF12;
import static dev.tenon.platform.macho.read.MachOMachine.UNSIGNED;
import static dev.tenon.platform.macho.read.MachOMachine.UNSIGNED_32;

import dev.tenon.jitlink.aarch64.ArmPatcher;
import dev.tenon.jitlink.aarch64.Field;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.relocate.RelocationContext;
import dev.tenon.jitlink.relocate.Relocator;
import dev.tenon.jitlink.relocate.Site;
import java.nio.ByteBuffer;

/** Applies arm64 relocations. S is the symbol's address, A the addend, and P the address being patched. */
final class ArmRelocator extends MachORelocator {
    private final ArmPatcher patcher;

    private ArmRelocator(RelocationContext context) {
        super(context);
        patcher = new ArmPatcher(context);
    }

    /** Declared with the general type, so that the verifier does not load this class on other machines. */
    static Relocator create(RelocationContext context) {
        return new ArmRelocator(context);
    }

    @Override
    void relocateRows(PlacedObject placed, int section, ByteBuffer out) {
        relocateDecoded(placed, section, sectionsOf(placed).relocations(section), out);
    }

    @Override
    boolean needsDescriptor(int type) {
        return type == TLVP_LOAD_PAGE21;
    }

    @Override
    void apply(Site site, long S, long A, long P) {
        switch (site.type()) {
            case UNSIGNED, UNSIGNED_32 -> patcher.put(site, Field.data(site.width(), false), S, S + A);
            case BRANCH26 -> patcher.put(site, Field.CALL, S, S + A);
            case PAGE21 -> patcher.put(site, Field.PAGE, S, S + A);
            case PAGEOFF12 -> patcher.put(site, offsetField(site), S, S + A);
            case GOT_LOAD_PAGE21, TLVP_LOAD_PAGE21 -> patcher.put(site, Field.PAGE, S, link.got.entryFor(S + A));
            case GOT_LOAD_PAGEOFF12, TLVP_LOAD_PAGEOFF12 ->
                patcher.put(site, offsetField(site), S, link.got.entryFor(S + A));
            case POINTER_TO_GOT -> site.put(errors, link.got.entryFor(S) - P, false);
            default -> site.put(errors, S + A - P, false); // DELTA and DELTA_32
        }
    }

    private static Field offsetField(Site site) {
        return Field.low12Of(site.out().getInt(site.at()));
    }
}
