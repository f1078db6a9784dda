package dev.tenon.platform.macho.link;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.SymbolList;
import dev.tenon.host.DynamicLoader;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.relocate.LinkErrors;
import dev.tenon.jitlink.relocate.Site;
import dev.tenon.platform.macho.read.MachOMachine;
import dev.tenon.platform.macho.read.MachOObject;
import dev.tenon.platform.macho.read.SectionRoles;

/**
 * Code finds a thread-local by calling the first word of its descriptor. That is {@code _tlv_bootstrap}, which here
 * stays the function for good, and reads the other two words: the block's own descriptor, and an offset in the block.
 */
final class ThreadLocals {
    private static final int OFFSET_WORD = 2 * Long.BYTES;

    private ThreadLocals() {}

    /** Fills the last two words in, if this is the relocation that names a descriptor's variable. */
    static boolean completeDescriptor(PartLink link, Site site, LinkErrors errors) {
        PlacedObject placed = site.placed();
        DynamicLoader.TlsAddress variable = link.threadLocals.locate(placed, site.symbol());
        if (variable == null
                || site.type() != MachOMachine.UNSIGNED
                || site.offset() % SectionRoles.DESCRIPTOR_SIZE != OFFSET_WORD) {
            return false;
        }
        long helper = placed.unit.addressOf(((MachOObject) placed.object).tlsHelperEntry());
        if (BatchUnit.isAddress(helper)) {
            DynamicLoader.TlsAddress block = link.linked.tlsStart();
            site.out().putLong(site.at() - Long.BYTES, link.threadLocals.descriptorOf(block, helper));
            site.put(errors, variable.offset() - block.offset() + site.addend(), true);
        } else {
            site.report(errors, Problem.Kind.UNSUPPORTED, "against '" + site.symbolName() + "' needs the C runtime");
        }
        return true;
    }

    /** Whether a reference to a thread-local may go on. One that is undefined does, and is reported as that. */
    static boolean checkIsDescriptor(Site site, LinkErrors errors) {
        PlacedObject placed = site.placed();
        boolean descriptor;
        if (placed.isGlobal(site.symbol())) {
            int entry = placed.entryOf(site.symbol());
            Batch.Definition target = placed.unit.targetOf(entry);
            long address = placed.unit.addressOf(entry);
            descriptor = target == null
                    ? address == BatchUnit.UNDEFINED || address == 0
                    : (target.unit().flagsOf(target.entry()) & SymbolList.THREAD_LOCAL) != 0
                            && BatchUnit.isAddress(address);
        } else {
            int section = placed.symbols.section(site.symbol());
            descriptor = section > 0 && ((MachOObject) placed.object).sections().holdsDescriptors(section);
        }
        if (!descriptor) {
            site.report(
                    errors,
                    Problem.Kind.MALFORMED_INPUT,
                    "needs a thread-local of Mach-O, and '" + site.symbolName() + "' is none");
        }
        return descriptor;
    }
}
