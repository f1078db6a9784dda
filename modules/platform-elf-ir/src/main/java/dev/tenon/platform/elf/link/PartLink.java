package dev.tenon.platform.elf.link;

import dev.tenon.jitlink.Layout;
import dev.tenon.jitlink.PartIslands;
import dev.tenon.jitlink.PartMemory;
import dev.tenon.jitlink.x86_64.Stubs;
import java.util.List;

/** What the steps of one part's link share, once its sections have their offsets. */
final class PartLink {
    final LinkContext context;
    final LibraryState library;
    final List<PlacedObject> objects;
    final SectionPlacer placer;
    final boolean trial;

    final PartMemory memory;
    final LinkedPart linked;
    final PartIslands islands;
    final Stubs stubs;
    final ThreadLocals threadLocals;
    final EqualConstants equalConstants = new EqualConstants();

    PartLink(
            LinkContext context,
            LibraryState library,
            List<PlacedObject> objects,
            SectionPlacer placer,
            boolean trial) {
        this.context = context;
        this.library = library;
        this.objects = objects;
        this.placer = placer;
        this.trial = trial;
        memory = new PartMemory(context.host().memory(), library.reach, placer.layout);
        linked = new LinkedPart(context, library.owner, memory);
        islands = new PartIslands(memory);
        stubs = new Stubs(islands);
        threadLocals = new ThreadLocals(this);
    }

    /** What GOT-relative relocations count from. Slots are found by their distance from it, so any address will do. */
    long globalOffsetTable() {
        return memory.start(Layout.CODE);
    }
}
