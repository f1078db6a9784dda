package dev.tenon.platform.elf.link;

import dev.tenon.host.DynamicLoader.TlsAddress;
import dev.tenon.jitlink.aarch64.ArmPatcher;
import dev.tenon.jitlink.aarch64.Field;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.relocate.LinkErrors;
import dev.tenon.jitlink.relocate.Site;
import dev.tenon.platform.elf.read.ArmType;
import dev.tenon.platform.elf.read.ArmType.Operand;

/** Applies the relocations of TLS descriptors and of the four TLS models. Each model stays as it was compiled. */
final class ArmThreadLocalRelocator extends ThreadLocalRelocator {
    private final ArmPatcher patcher;

    ArmThreadLocalRelocator(PartLink link, ThreadLocals threadLocals, LinkErrors errors, ArmPatcher patcher) {
        super(link, threadLocals, errors);
        this.patcher = patcher;
    }

    void relocate(Site site, ArmType type) {
        TlsAddress symbol = locate(site, type.operand == Operand.TLS_BLOCK_PAIR);
        if (symbol == null) {
            return;
        }
        TlsAddress variable = symbol.plus(site.addend());
        switch (type.operand) {
            case TLS_PAIR -> put(site, type, pairFor(variable));
            case TLS_BLOCK_PAIR -> put(site, type, pairFor(symbol));
            case TLS_DESCRIPTOR -> put(site, type, descriptorFor(site, variable));
            case TLS_BLOCK_OFFSET -> {
                if (checkIsInOwnBlock(site, variable)) {
                    put(site, type, variable.offset());
                }
            }
            case TLS_GOT_ENTRY -> initialExec(site, type, variable);
            default -> localExec(site, type, variable);
        }
    }

    /** Where a thunk replaces the load, the page that was formed for it goes unused. */
    private void initialExec(Site site, ArmType type, TlsAddress variable) {
        if (variable.isFixed()) {
            put(site, type, link.got.entryFor(variable.fromThreadPointer()));
        } else if (type.field.form() != Field.Form.PAGE
                && !patcher.offsetFromDescriptor(site, descriptorFor(site, variable))) {
            reportNotFixed(site);
        }
    }

    private void localExec(Site site, ArmType type, TlsAddress variable) {
        if (variable.isFixed()) {
            put(site, type, variable.fromThreadPointer());
        } else {
            reportNotFixed(site);
        }
    }

    private void put(Site site, ArmType type, long value) {
        patcher.put(site, type.field, value, value);
    }
}
