package dev.tenon.jitlink.graph;

import dev.tenon.core.spi.GraphRelocation;
import dev.tenon.core.spi.GraphSymbol;
import dev.tenon.jitlink.object.Relocation;

/** A relocation as a pass sees it. */
final class RelocationView implements GraphRelocation {
    private final SectionView section;
    private Relocation relocation;
    private boolean removed;

    RelocationView(SectionView section, Relocation relocation) {
        this.section = section;
        this.relocation = relocation;
    }

    Relocation relocation() {
        return relocation;
    }

    void update(Relocation changed) {
        relocation = changed;
    }

    boolean isRemoved() {
        return removed;
    }

    @Override
    public long offset() {
        return relocation.offset();
    }

    @Override
    public String type() {
        return section.object.placed.object.relocationTypes().name(relocation.type());
    }

    @Override
    public GraphSymbol target() {
        section.object.graph.checkRunning();
        return section.object.symbolAt(relocation.symbol());
    }

    @Override
    public long addend() {
        return relocation.addend();
    }

    @Override
    public void retarget(GraphSymbol target, long addend) {
        int symbol = section.object.indexOf(target);
        section.changeRelocations();
        relocation = new Relocation(relocation.offset(), relocation.type(), symbol, addend, relocation.subtrahend());
    }

    @Override
    public void remove() {
        section.changeRelocations();
        removed = true;
    }
}
