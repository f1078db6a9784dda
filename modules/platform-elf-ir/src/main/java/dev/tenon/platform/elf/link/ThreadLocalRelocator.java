package dev.tenon.platform.elf.link;

import dev.tenon.core.Problem;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.host.CodeMemory.Pool;
import dev.tenon.host.DynamicLoader.TlsAddress;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.memory.Layout;
import dev.tenon.jitlink.memory.SyntheticSections.Chunk;
import dev.tenon.jitlink.relocate.LinkErrors;
import dev.tenon.jitlink.relocate.Site;
import dev.tenon.platform.elf.read.ElfObject;
import org.jspecify.annotations.Nullable;

/** What the TLS models need on any machine. */
abstract class ThreadLocalRelocator {
    private static final String CURE = "hint: compile with -fPIC -ftls-model=global-dynamic";

    final PartLink link;
    private final ThreadLocals threadLocals;
    final LinkErrors errors;

    ThreadLocalRelocator(PartLink link, ThreadLocals threadLocals, LinkErrors errors) {
        this.threadLocals = threadLocals;
        this.link = link;
        this.errors = errors;
    }

    /**
     * Where the site's variable is; or null, having reported why that cannot be said.
     *
     * @param wholeBlock whether the symbol only stands for its object's block, as in a local-dynamic sequence
     */
    final @Nullable TlsAddress locate(Site site, boolean wholeBlock) {
        if (site.placed().segments[site.section()] == PlacedObject.THREAD_LOCAL) {
            site.report(errors, Problem.Kind.UNSUPPORTED, "cannot be in the initial value of a thread-local");
            return null;
        }
        if (site.width() == Long.BYTES) {
            threadLocals.words().add(site);
        }
        return wholeBlock ? threadLocals.blockOf(site.placed()) : threadLocals.locate(site, errors);
    }

    /** Code adds such an offset to the address of its own block. */
    final boolean checkIsInOwnBlock(Site site, TlsAddress variable) {
        boolean inCode = site.placed().segments[site.section()] == Layout.CODE;
        if (!inCode
                || link.trial
                || variable.module() == threadLocals.blockOf(site.placed()).module()) {
            return true;
        } else if (site.placed().unit.succession() != null) {
            String message = "needs '" + site.symbolName() + "' in one block with thread-locals that are kept";
            site.report(
                    errors,
                    Problem.Kind.OUT_OF_RANGE,
                    message,
                    "hint: compile every version with -ftls-model=initial-exec");
            return false;
        }
        String message = "needs '" + site.symbolName() + "' in its own block, but that was linked earlier";
        site.report(errors, Problem.Kind.OUT_OF_RANGE, message, CURE, "hint: or link both objects together");
        return false;
    }

    final void reportNotFixed(Site site) {
        String message =
                "needs '" + site.symbolName() + "' in static TLS, but it is in use elsewhere, or there is no room";
        site.report(errors, Problem.Kind.OUT_OF_RANGE, message, CURE);
    }

    final long pairFor(TlsAddress variable) {
        Long known = threadLocals.pairs().get(variable);
        if (known == null) {
            Chunk pair = link.synthetic.allocate(Pool.CONSTANTS, 2 * Long.BYTES);
            pair.bytes().putLong(variable.module()).putLong(variable.offset());
            known = pair.address();
            threadLocals.pairs().put(variable, known);
        }
        return known;
    }

    final long descriptorFor(Site site, TlsAddress variable) {
        return link.threadLocals.descriptorOf(variable, variable.isFixed() ? 0 : helper(site));
    }

    private long helper(Site site) {
        PlacedObject placed = site.placed();
        int entry = ((ElfObject) placed.object).tlsHelperEntry();
        long helper = entry < 0 ? BatchUnit.UNDEFINED : placed.unit.addressOf(entry);
        if (!BatchUnit.isAddress(helper)) {
            site.report(errors, Problem.Kind.UNSUPPORTED, "against '" + site.symbolName() + "' needs the C runtime");
        }
        return helper;
    }
}
