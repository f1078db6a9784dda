package dev.tenon.platform.macho.link;

import dev.tenon.core.link.Batch;
import dev.tenon.core.spi.LinkPass;
import dev.tenon.jitlink.graph.PassRunner;
import dev.tenon.jitlink.layout.LibraryState;
import dev.tenon.jitlink.layout.LinkContext;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.link.ObjectLinkage;
import dev.tenon.jitlink.relocate.RelocationContext;
import dev.tenon.jitlink.relocate.Relocator;
import dev.tenon.jitlink.x86_64.X86;
import dev.tenon.platform.macho.read.MachOObject;
import java.util.ArrayList;
import java.util.List;

/** What Mach-O adds to the link of a library's part: the passes that gather what it does at start. */
public class MachOLinkage extends ObjectLinkage {
    private final StartOrder startOrder = new StartOrder();
    private final LocalTypes localTypes;

    public MachOLinkage(
            LinkContext context, Batch.Part part, LibraryState library, boolean trial, LocalTypes localTypes) {
        super(context, part, library, trial);
        this.localTypes = localTypes;
    }

    @Override
    protected List<PassRunner.BuiltIn> passesFor(List<PlacedObject> objects) {
        boolean starts = false;
        boolean registers = false;
        for (PlacedObject placed : objects) {
            starts |= placed.object.hasInitializer();
            registers |= ((MachOObject) placed.object).hasObjectiveCMetadata();
        }
        List<PassRunner.BuiltIn> passes = new ArrayList<>(0);
        if (registers) {
            addObjectiveCPass(objects, passes);
        }
        if (starts) {
            passes.add(new PassRunner.BuiltIn(LinkPass.Stage.AFTER_FIX_UP, startOrder));
        }
        return passes;
    }

    /** Adds the pass that has Objective-C metadata registered at start, if there is a runtime to register it with. */
    protected void addObjectiveCPass(List<PlacedObject> objects, List<PassRunner.BuiltIn> passes) {}

    @Override
    protected void planStart(PartLink link) {
        localTypes.tellApart(link, part);
        startOrder.planFor(link);
    }

    @Override
    public Relocator newRelocator(RelocationContext relocation) {
        return context.machine().equals(X86.MACHINE) ? new X86Relocator(relocation) : ArmRelocator.create(relocation);
    }

    @Override
    public long perUnitValue(PartLink link, PlacedObject placed, int entry) {
        return LinkerDefinedNames.valueOf(link, placed, entry);
    }
}
