package dev.tenon.jitlink.link;

/** What one thread's {@link Relocator} works with. */
public record RelocationContext(PartLink link, SymbolValues values, FarTargets farTargets, LinkErrors errors) {
    static RelocationContext of(PartLink link, LinkErrors errors) {
        return new RelocationContext(link, new SymbolValues(link, errors), new FarTargets(link, errors), errors);
    }
}
