package dev.tenon.platform.elf.link;

import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.jitlink.LinkErrors;
import dev.tenon.jitlink.Linkage;
import dev.tenon.platform.elf.read.ElfObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The link of one ELF library's part of a batch, step by step. */
public final class ElfLinkage implements Linkage {
    private final LinkContext context;
    private final Batch.Part part;
    private final LibraryState library;
    private final boolean trial;
    private final List<PlacedObject> objects;
    private final SharedLibraries sharedLibraries;
    private @Nullable PartLink link;
    /** Whether the part must be ready to run before its shared libraries are started. */
    private boolean callsBack;

    private boolean lacksAddresses;

    public ElfLinkage(LinkContext context, Batch.Part part, LibraryState library, boolean trial) {
        this.context = context;
        this.part = part;
        this.library = library;
        this.trial = trial;
        objects = new ArrayList<>(part.units().size());
        sharedLibraries = new SharedLibraries(context, part, library);
    }

    @Override
    public void layOut() {
        for (BatchUnit unit : part.units()) {
            if (unit.definitions() instanceof ElfObject object) {
                objects.add(new PlacedObject(unit, object));
            } else {
                sharedLibraries.add(unit);
            }
        }
        if (objects.isEmpty()) {
            return;
        }
        if (part.settings().gcRoots() != null) {
            new LiveSections(objects).keepOnlyReachedFrom(part.roots());
        }
        link = new PartLink(context, library, objects, new SectionPlacer(objects), trial);
        new AddressAssigner(link).assign(part);
    }

    @Override
    public boolean survey() {
        new Interposition(context, part).check();
        boolean hasUndefined = sharedLibraries.findUndefined();
        callsBack = sharedLibraries.findExports();
        if (link == null) {
            return callsBack || hasUndefined;
        }
        callsBack |= context.ownsProcess() && link.linked.hasEarlySteps() && sharedLibraries.haveConstructors();
        link.threadLocals.survey();
        // Running out of static TLS starts the process again, and constructors must not have run before that.
        return callsBack
                || hasUndefined
                || (context.ownsProcess() && link.linked.needsFixedTls && sharedLibraries.haveConstructors());
    }

    @Override
    public void loadLibraries(@Nullable Runnable relocateAgain) {
        sharedLibraries.load(link, callsBack, relocateAgain);
    }

    @Override
    public void placeThreadLocals(LinkErrors errors) {
        if (link != null) {
            link.threadLocals.place(errors);
        }
    }

    @Override
    public void copyAndRelocate(LinkErrors errors) {
        sharedLibraries.reportUndefined(errors);
        if (objects.isEmpty()) {
            return;
        }
        SectionWriter writer = new SectionWriter(Objects.requireNonNull(link), errors);
        writer.writeAll();
        lacksAddresses = writer.usedPlaceholders() || link.threadLocals.lacksAddresses();
    }

    @Override
    public boolean lacksAddresses() {
        return lacksAddresses;
    }

    @Override
    public boolean mayHaveRun() {
        return sharedLibraries.mayHaveCalledProgram();
    }

    @Override
    public void abandon() {
        sharedLibraries.abandon();
        for (PlacedObject placed : objects) {
            if (placed.hasImage()) {
                placed.image().releaseOwn();
            }
        }
        if (link != null) {
            link.memory.abandon();
        }
    }
}
