package dev.tenon.platform.elf.link;

import static dev.tenon.platform.elf.read.X86Types.R_X86_64_DTPMOD64;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_DTPOFF32;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_DTPOFF64;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_GOTPC32_TLSDESC;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_GOTTPOFF;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_TLSGD;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_TLSLD;

import dev.tenon.core.Problem;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.host.CodeMemory.Pool;
import dev.tenon.host.DynamicLoader.TlsAddress;
import dev.tenon.jitlink.link.LinkErrors;
import dev.tenon.jitlink.link.PartLink;
import dev.tenon.jitlink.link.PlacedObject;
import dev.tenon.jitlink.link.Site;
import dev.tenon.jitlink.memory.Islands.Island;
import dev.tenon.jitlink.memory.Layout;
import dev.tenon.platform.elf.read.ElfObject;

/** Applies the relocations of the four TLS models and of TLS descriptors. Each model stays as it was compiled. */
final class X86ThreadLocalRelocator {
    private static final String CURE = "hint: compile with -fPIC -ftls-model=global-dynamic";

    private final PartLink link;
    private final ThreadLocals threadLocals;
    private final LinkErrors errors;

    X86ThreadLocalRelocator(PartLink link, ThreadLocals threadLocals, LinkErrors errors) {
        this.threadLocals = threadLocals;
        this.link = link;
        this.errors = errors;
    }

    void relocate(Site site) {
        long A = site.addend();
        long P = site.address();
        if (site.placed().streams[site.section()] == PlacedObject.THREAD_LOCAL) {
            site.report(errors, Problem.Kind.UNSUPPORTED, "cannot be in the initial value of a thread-local");
            return;
        }
        // The symbol of a local-dynamic sequence only stands for its object's block.
        TlsAddress variable =
                site.type() == R_X86_64_TLSLD ? link.linked.tlsStart() : threadLocals.locate(site, errors);
        if (variable == null) {
            return;
        }
        switch (site.type()) {
            case R_X86_64_TLSGD, R_X86_64_TLSLD -> site.put(errors, pairFor(variable) + A - P, false);
            case R_X86_64_GOTPC32_TLSDESC -> site.put(errors, descriptorFor(site, variable) + A - P, false);
            case R_X86_64_DTPMOD64 -> site.put(errors, variable.module(), false);
            case R_X86_64_DTPOFF32, R_X86_64_DTPOFF64 -> offsetInOwnBlock(site, variable);
            case R_X86_64_GOTTPOFF -> initialExec(site, variable);
            default -> localExec(site, variable);
        }
    }

    private void offsetInOwnBlock(Site site, TlsAddress variable) {
        TlsAddress own = link.linked.tlsStart();
        boolean inCode = site.placed().streams[site.section()] == Layout.CODE;
        if (!inCode || link.trial || variable.module() == own.module()) {
            site.put(errors, variable.offset() + site.addend(), false);
        } else {
            String message = "needs '" + site.symbolName() + "' in its own block, but that was linked earlier";
            site.report(errors, Problem.Kind.OUT_OF_RANGE, message, CURE, "hint: or link both objects together");
        }
    }

    private void initialExec(Site site, TlsAddress variable) {
        if (variable.isFixed()) {
            site.put(
                    errors,
                    link.islands.slotHolding(variable.fromThreadPointer()) + site.addend() - site.address(),
                    false);
        } else if (site.offset() < 3
                || site.addend() != -4
                || !link.stubs.offsetFromDescriptor(
                        site.out(), site.at(), site.address(), descriptorFor(site, variable))) {
            reportNotFixed(site);
        }
    }

    private void localExec(Site site, TlsAddress variable) {
        if (variable.isFixed()) {
            site.put(errors, variable.fromThreadPointer() + site.addend(), false);
        } else {
            reportNotFixed(site);
        }
    }

    private void reportNotFixed(Site site) {
        String message =
                "needs '" + site.symbolName() + "' in static TLS, but it is in use elsewhere, or there is no room";
        site.report(errors, Problem.Kind.OUT_OF_RANGE, message, CURE);
    }

    private long pairFor(TlsAddress variable) {
        Long known = threadLocals.pairs().get(variable);
        if (known == null) {
            Island pair = link.islands.allocate(Pool.CONSTANTS, 2 * Long.BYTES);
            pair.bytes().putLong(variable.module()).putLong(variable.offset());
            known = pair.address();
            threadLocals.pairs().put(variable, known);
        }
        return known;
    }

    private long descriptorFor(Site site, TlsAddress variable) {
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
