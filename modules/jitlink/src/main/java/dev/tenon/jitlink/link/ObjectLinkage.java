package dev.tenon.jitlink.link;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.StubDefinitions;
import dev.tenon.core.link.Succession;
import dev.tenon.core.spi.LinkPass;
import dev.tenon.jitlink.graph.PassRunner;
import dev.tenon.jitlink.indirect.StubUnitImage;
import dev.tenon.jitlink.indirect.Version;
import dev.tenon.jitlink.layout.LibraryState;
import dev.tenon.jitlink.layout.LinkContext;
import dev.tenon.jitlink.layout.LiveSections;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.object.ObjectFile;
import dev.tenon.jitlink.relocate.CanonicalStubs;
import dev.tenon.jitlink.relocate.FormatRules;
import dev.tenon.jitlink.relocate.LinkErrors;
import dev.tenon.jitlink.relocate.SectionWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The link of one library's part of a batch, step by step. A format adds what only it has. */
public abstract class ObjectLinkage implements Linkage, FormatRules {
    protected final LinkContext context;
    protected final Batch.Part part;

    private final LibraryState library;
    private final boolean trial;
    private final List<PlacedObject> objects;
    private final ArrayList<StubUnitImage> stubUnits = new ArrayList<>(0);
    private @Nullable PassRunner passes;
    private @Nullable PartLink link;
    private boolean lacksAddresses;

    protected ObjectLinkage(LinkContext context, Batch.Part part, LibraryState library, boolean trial) {
        this.context = context;
        this.part = part;
        this.library = library;
        this.trial = trial;
        objects = new ArrayList<>(part.units().size());
    }

    /** Gives its image to a unit that is not an {@link ObjectFile}. */
    protected void addOther(BatchUnit unit) {
        throw unit.origin().error(Problem.Kind.UNSUPPORTED, "is not an object");
    }

    /** The format's own passes over these objects, which run after those of plugins. */
    protected List<PassRunner.BuiltIn> passesFor(List<PlacedObject> placed) {
        return List.of();
    }

    /** Whether the part's code takes the module that it lies in for its own, with all that is in it. */
    protected boolean needsOwnModule() {
        return false;
    }

    /** The definitions that stay if unused sections are left out. */
    protected List<Batch.Definition> roots() {
        return part.roots();
    }

    /** Adds the part's steps to take at start. Its objects have their addresses. */
    protected abstract void planStart(PartLink placed);

    /** See {@link #survey}. */
    protected boolean surveyFormat() {
        return false;
    }

    /** Null until the part is laid out, and if it has no objects. */
    protected final @Nullable PartLink link() {
        return link;
    }

    @Override
    public final void layOut() {
        stubUnits.ensureCapacity(part.stubUnits().size());
        for (BatchUnit stubUnit : part.stubUnits()) {
            stubUnits.add(new StubUnitImage(
                    context.target().memory(), context.machine().indirectStubs(), library.reach, (StubDefinitions)
                            stubUnit.definitions()));
            stubUnit.setImage(stubUnits.getLast());
        }
        for (BatchUnit unit : part.units()) {
            if (unit.definitions() instanceof ObjectFile object) {
                objects.add(new PlacedObject(unit, object));
            } else {
                addOther(unit);
            }
        }
        if (objects.isEmpty()) {
            return;
        }
        List<PassRunner.BuiltIn> builtIn = passesFor(objects);
        if (!builtIn.isEmpty() || !part.passes().isEmpty()) {
            passes = new PassRunner(context.target(), part, objects, builtIn, trial);
            passes.advanceTo(LinkPass.Stage.BEFORE_PRUNING, null);
        }
        if (part.settings().gcRoots() != null) {
            new LiveSections(objects).keepOnlyReachedFrom(roots());
        }
        if (passes != null) {
            passes.advanceTo(LinkPass.Stage.AFTER_PRUNING, null);
        }
        Map<PlacedObject, Version> versions = new HashMap<>(0);
        for (PlacedObject placed : objects) {
            Succession succession = placed.unit.succession();
            if (succession != null) {
                versions.put(placed, new Version(placed, succession));
            }
        }
        link = new PartLink(context, library, objects, needsOwnModule(), trial);
        link.assignAddresses();
        for (Map.Entry<PlacedObject, Version> version : versions.entrySet()) {
            version.getValue().attachTo(version.getKey());
        }
        planStart(link);
    }

    @Override
    public final boolean survey() {
        if (passes != null) {
            passes.advanceTo(LinkPass.Stage.AFTER_ALLOCATION, link);
        }
        return surveyFormat();
    }

    @Override
    public void loadLibraries(@Nullable Runnable relocateAgain) {}

    @Override
    public final void placeThreadLocals(LinkErrors errors) {
        if (passes != null) {
            passes.advanceTo(LinkPass.Stage.BEFORE_FIX_UP, link);
        }
        if (link != null) {
            link.isStale = false;
            if (!link.canonicalFunctions.isEmpty()) {
                CanonicalStubs.redirectReferences(link);
            }
            SectionWriter.writeThreadLocals(link, this, errors);
        }
    }

    @Override
    public void copyAndRelocate(LinkErrors errors) {
        if (link != null) {
            lacksAddresses = SectionWriter.write(link, this, errors) || link.threadLocals.lacksAddresses();
        }
    }

    @Override
    public final boolean isStale() {
        return link != null && link.isStale;
    }

    @Override
    public final void complete() {
        if (passes != null) {
            passes.advanceTo(LinkPass.Stage.AFTER_FIX_UP, link);
            if (link != null) {
                link.memory.makeRunnable(); // A pass may have changed the code.
            }
        }
    }

    @Override
    public boolean lacksAddresses() {
        return lacksAddresses;
    }

    @Override
    public boolean mayHaveRun() {
        return false;
    }

    @Override
    public void abandon() {
        for (int i = 0; i < stubUnits.size(); i++) {
            stubUnits.get(i).release();
        }
        if (passes != null) {
            passes.abandon();
        }
        for (int i = 0; i < objects.size(); i++) {
            if (objects.get(i).hasImage()) {
                objects.get(i).image().releaseOwn();
            }
        }
        if (link != null) {
            link.memory.abandon();
        }
    }
}
