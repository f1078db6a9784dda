package dev.tenon.platform.elf.link;

import static dev.tenon.platform.elf.read.X86Types.R_X86_64_DTPMOD64;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_DTPOFF32;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_DTPOFF64;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_GOTPC32_TLSDESC;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_GOTTPOFF;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_TLSGD;
import static dev.tenon.platform.elf.read.X86Types.R_X86_64_TLSLD;

import dev.tenon.host.DynamicLoader.TlsAddress;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.relocate.LinkErrors;
import dev.tenon.jitlink.relocate.Site;
import dev.tenon.jitlink.x86_64.X86Plt;
import dev.tenon.platform.elf.read.X86Types;

/** Applies the relocations of the four TLS models and of TLS descriptors. Each model stays as it was compiled. */
final class X86ThreadLocalRelocator extends ThreadLocalRelocator {
    X86ThreadLocalRelocator(PartLink link, ThreadLocals threadLocals, LinkErrors errors) {
        super(link, threadLocals, errors);
    }

    void relocate(Site site) {
        long A = site.addend();
        long P = site.address();
        TlsAddress variable = locate(site, site.type() == R_X86_64_TLSLD);
        if (variable == null) {
            return;
        }
        switch (X86Types.plain(site.type())) {
            case R_X86_64_TLSGD, R_X86_64_TLSLD -> site.put(errors, pairFor(variable) + A - P, false);
            case R_X86_64_GOTPC32_TLSDESC -> site.put(errors, descriptorFor(site, variable) + A - P, false);
            case R_X86_64_DTPMOD64 -> site.put(errors, variable.module(), false);
            case R_X86_64_DTPOFF32, R_X86_64_DTPOFF64 -> {
                if (checkIsInOwnBlock(site, variable)) {
                    site.put(errors, variable.offset() + A, false);
                }
            }
            case R_X86_64_GOTTPOFF -> initialExec(site, variable);
            default -> localExec(site, variable);
        }
    }

    private void initialExec(Site site, TlsAddress variable) {
        int before = X86Types.bytesBeforeField(site.type());
        if (variable.isFixed()) {
            site.put(errors, link.got.entryFor(variable.fromThreadPointer()) + site.addend() - site.address(), false);
        } else if (site.offset() < before
                || site.addend() != -4
                || !X86Plt.offsetFromDescriptor(
                        link.synthetic,
                        site.out(),
                        site.at() - before,
                        site.at(),
                        site.address(),
                        descriptorFor(site, variable))) {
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
}
