package dev.tenon.jitlink.relocate;

import dev.tenon.jitlink.layout.PartLink;

/** What one thread's {@link Relocator} works with. */
public record RelocationContext(PartLink link, SymbolValues values, FarTargets farTargets, LinkErrors errors) {
    static RelocationContext of(PartLink link, FormatRules rules, LinkErrors errors) {
        return new RelocationContext(link, new SymbolValues(link, rules, errors), new FarTargets(link, errors), errors);
    }
}
