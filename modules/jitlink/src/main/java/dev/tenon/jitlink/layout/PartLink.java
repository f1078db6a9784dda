package dev.tenon.jitlink.layout;

import dev.tenon.core.LinkException;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.LibrarySettings.RuntimeUse;
import dev.tenon.core.link.ObjectPlatform.Supply;
import dev.tenon.core.link.SymbolList;
import dev.tenon.jitlink.machine.Plt;
import dev.tenon.jitlink.memory.Got;
import dev.tenon.jitlink.memory.Layout;
import dev.tenon.jitlink.memory.PartMemory;
import dev.tenon.jitlink.memory.PartSyntheticSections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The layout of one part, which is one library's share of a batch, and what relocating it adds: its GOT and its PLT.
 */
public final class PartLink {
    private static final int WORTH_TWO_CORES = 128 << 10;

    public final LinkContext context;
    public final LibraryState library;
    public final List<PlacedObject> objects;
    public final SectionPlacer placer;
    public final boolean trial;
    public final PartMemory memory;
    public final LinkedPart linked;
    public final PartSyntheticSections synthetic;
    public final Got got;
    public final Plt plt;
    public final ThreadLocalBlock threadLocals;

    /** The far functions whose address is that of their stub. */
    public final Set<String> canonicalFunctions = new HashSet<>(0);

    /** Whether one of those was found after references to it may have been written. */
    public boolean isStale;

    private volatile @Nullable MergedConstants mergedConstants;

    /**
     * Lays the live sections out, and allocates their memory.
     *
     * @param apart whether the system must see the part as a module of its own
     */
    public PartLink(
            LinkContext context, LibraryState library, List<PlacedObject> objects, boolean apart, boolean trial) {
        this.context = context;
        this.library = library;
        this.objects = objects;

        this.trial = trial;
        placer = new SectionPlacer(objects, context.machine(), context.target().gathersFrames());
        try {
            memory = new PartMemory(context.target().memory(), library.reach, apart, placer.layout);
        } catch (LinkException noRoom) {
            throw Oversize.blame(noRoom, objects);
        }
        try {
            linked = new LinkedPart(context, library.owner, memory);
            synthetic = new PartSyntheticSections(memory);
            got = synthetic.got();
            plt = context.machine().newPlt(synthetic);
            threadLocals = new ThreadLocalBlock(this);
        } catch (RuntimeException | Error e) {
            memory.abandon(); // The caller has no link to abandon.
            throw e;
        }
    }

    public MergedConstants mergedConstants() {
        MergedConstants known = mergedConstants;
        if (known != null) {
            return known;
        }
        synchronized (this) {
            known = mergedConstants == null ? new MergedConstants() : mergedConstants;
            mergedConstants = known;
            return known;
        }
    }

    /** Whether a second core would save more than it takes to wake. */
    public boolean isLarge() {
        return objects.size() > 1 && memory.end(Layout.CODE) - memory.start(Layout.CODE) >= WORTH_TWO_CORES;
    }

    /** Gives each object its image, and each definition its address. */
    public void assignAddresses() {
        new AddressAssigner(this).assign();
    }

    /** One end of an output section. Both ends of one that nothing adds to are the same address. */
    public long boundOf(String output, boolean start) {
        OutputSection section = placer.outputSections.get(output);
        if (section == null) {
            return memory.end(Layout.CONSTANTS);
        }
        return memory.start(section.segment) + (start ? section.start : section.end);
    }

    /** A stub for the helper that serves a unit's name, which passes it the unit's record. */
    public long helperFor(PlacedObject placed, int entry) {
        return plt.withFourthArgument(
                placed.unit.helperOf(entry), placed.image().needRecord().address());
    }

    /** Adds a step for each input section of an output section that is an array of functions. */
    public void planArray(String output, StartStep.Action action) {
        OutputSection array = placer.outputSections.get(output);
        for (OutputSection.InputSection input : array == null ? List.<OutputSection.InputSection>of() : array.inputs) {
            PlacedObject owner = input.owner();
            plan(action, owner, owner.address(input.section()), owner.sections.size(input.section()));
        }
    }

    /** Adds a step for a function of an object, or for an array of them. */
    public void plan(StartStep.Action action, PlacedObject owner, long address, long size) {
        linked.steps.add(new StartStep(action, owner.image(), address, 0, size));
        guardConstructorsOf(owner);
    }

    /** Has an exception that leaves one of an object's constructors fail the link, and not end the JVM. */
    public void guardConstructorsOf(PlacedObject owner) {
        owner.image().mayThrow = context.policy().survivesFailedStart()
                && !context.runtime().owns(library.owner)
                && (owner.image().mayThrow || reachesBeyondTheCLibrary(owner.unit));
    }

    /** Code that calls only itself and the C library cannot meet an exception, and so is spared linking the guard. */
    private boolean reachesBeyondTheCLibrary(BatchUnit unit) {
        for (int entry = 0; entry < unit.entries(); entry++) {
            Batch.Definition target = unit.targetOf(entry);
            if (target != null
                    ? !target.unit().equals(unit)
                    : !SymbolList.isDefinition(unit.flagsOf(entry)) && !isInCLibrary(unit, entry)) {
                return true;
            }
        }
        return false;
    }

    /** An object may hold a whole runtime that throws, as Rust's does after link-time optimization, or an unwinder too. */
    private static boolean isForUnwinding(String name) {
        return name.startsWith("_Unwind_") || name.equals("dl_iterate_phdr") || name.equals("_dl_find_object");
    }

    private boolean isInCLibrary(BatchUnit unit, int entry) {
        String name = unit.nameOf(entry);
        long address = unit.addressOf(entry);
        if (context.runtime().loaderFunctions().contains(name) || isForUnwinding(name)) {
            return false;
        }
        Supply supply = BatchUnit.isAddress(address) ? context.runtime().find(name, RuntimeUse.MINIMAL, true) : null;
        return !BatchUnit.isAddress(address) || (supply != null && supply.address() == address);
    }
}
