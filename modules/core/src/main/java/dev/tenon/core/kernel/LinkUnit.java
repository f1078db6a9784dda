package dev.tenon.core.kernel;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.SymbolState;
import dev.tenon.core.link.Compiler;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Image;
import dev.tenon.core.link.Intermediate;
import dev.tenon.core.link.ObjectPlatform;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.StubDefinitions;
import dev.tenon.core.link.Succession;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.spi.Platform;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One object, archive member, shared library or generator, from being declared to being released. */
final class LinkUnit extends UnitEntries implements Platform.PlatformUnit {
    static final LinkUnit[] NO_UNITS = {};
    static final Import[] NO_IMPORTS = {};

    static final Comparator<LinkUnit> LINK_ORDER = new Comparator<>() {
        @Override
        public int compare(LinkUnit a, LinkUnit b) {
            return a.position != b.position ? Long.compare(a.position, b.position) : Long.compare(a.turn, b.turn);
        }
    };

    final AddedInput input;
    final long serial;
    /** Its place on the link line. A member has that of the point where it was extracted. */
    final long position;
    /** Its order among the units at its place. */
    long turn;
    /** The first place on the link line whose archives its references search. */
    final long searchesFrom;

    private final Origin origin;
    private volatile @Nullable Definitions definitions;
    private volatile Progress.@Nullable Task production;
    private @Nullable Image image;
    private boolean hasInitializer;
    private boolean sharedLibrary;
    private boolean bookkeeping;
    private boolean givesAddresses;
    private boolean plainDefiner;

    boolean eager;
    /** A shared library that nothing needed when it was added, and that a native linker would have dropped. */
    boolean dormant;
    /** Why the unit cannot be linked, if that is known from its declaration. */
    @Nullable
    LinkException defect;
    /** Whether the defect is that it could not be produced, which is tried again once the inputs have changed. */
    boolean productionFailed;
    /** The libraries that it asks for. */
    List<AddedInput> named = List.of();

    ObjectPlatform.Directives directives = ObjectPlatform.Directives.NONE;
    /** Its intermediate code, if later modules may inline that. */
    Compiler.@Nullable Module inlinable;

    Compilation.@Nullable Inlined inlined;
    /** The next in the ring of units that were optimized as one. */
    @Nullable
    LinkUnit mergedWith;
    /** What errors call this unit while it holds the object of several modules. */
    @Nullable
    Origin mergedOrigin;

    /** Set if it is a front. */
    @Nullable
    Fronts standsFor;

    /** For a front, the entries whose address a lookup has returned. Guarded by the session's Progress. */
    @Nullable
    BitSet handedOut;

    /** For a version, what the segments of its variables belong to. Guarded by the session's Progress. */
    @Nullable
    Arena dataScope;

    /** Set for a member of an archive that was not added whole. */
    @Nullable
    Extraction extraction;

    volatile SymbolState state = SymbolState.NEVER_SEARCHED;
    /** The session's generation of inputs in which the unit last failed to link. */
    volatile long failedIn = -1;

    @Nullable
    StartGroup startGroup;

    Import[] imports = NO_IMPORTS;
    /** Linked units that must not close before this one. */
    LinkUnit[] needs = NO_UNITS;
    /** Linked units that may close, but whose memory must stay while this one's does. */
    LinkUnit[] shares = NO_UNITS;

    /** It no longer counts as a user of names, being closed or replaced. */
    boolean unbound;

    int neededBy;
    int sharedBy;

    // The way out: closed (its names are gone), then stopped (its destructors have run), then released.
    volatile boolean closed;
    /** Its platforms have been, or are being, told to run its destructors. */
    boolean deinitialized;

    /** It is being stopped before it closes, and nothing will share its definitions afterwards. */
    boolean doomed;

    /** The close that is stopping it while it is still open. No other may take it meanwhile. */
    volatile @Nullable Stopper stopper;

    boolean stopped;
    boolean dying;

    /** The walk over units that last came by, and a count for its use. Both belong to the link lock's holder. */
    long visit;

    int tally;

    /** How a member came to be in the library: which it is, and which name it was extracted for. */
    static final class Extraction {
        final ArchiveInput archive;
        final int member;
        final int wantedId;
        SweepOrder.@Nullable Moment sweptAt;
        /** The user holds one of its addresses, so it stays until its archive closes. */
        boolean pinned;

        Extraction(ArchiveInput archive, int member, int wantedId) {
            this.archive = archive;
            this.member = member;
            this.wantedId = wantedId;
        }
    }

    LinkUnit(AddedInput input, Origin origin, Definitions definitions, long position, long searchesFrom) {
        super(input.library);
        this.input = input;
        this.origin = origin;
        this.serial = library.session.nextSerial();
        this.turn = serial;
        this.position = position;
        this.searchesFrom = searchesFrom;
        redefine(definitions);
    }

    void redefine(Definitions replacement) {
        definitions = replacement;
        hasInitializer |= replacement.hasInitializer();
        eager |= replacement.isEager();
        sharedLibrary = replacement.isSharedLibrary();
        givesAddresses = replacement instanceof Synthetic.Addresses;
        bookkeeping = replacement instanceof Synthetic.Requirement
                || replacement instanceof Synthetic.Alias
                || replacement instanceof StubDefinitions;
        boolean mayGetFronts = input.replaceable != null || input.options.has(Options.InputFlag.LAZY);
        plainDefiner = !sharedLibrary
                && !givesAddresses
                && !bookkeeping
                && !mayGetFronts
                && !replacement.symbols().hasJointDefinitions();
    }

    /** Whether a reference to any of its names needs this unit, and nothing more has to be known about it. */
    boolean isPlainDefiner() {
        return plainDefiner;
    }

    boolean isLinked() {
        return state == SymbolState.READY;
    }

    boolean needsProducing() {
        return definitions instanceof Promised || definitions instanceof Intermediate;
    }

    boolean isPromised() {
        return definitions instanceof Promised;
    }

    /** The caller's addresses, if those are all that it defines. */
    Synthetic.@Nullable Addresses givenAddresses() {
        return givesAddresses && (isLinked() ? image : definitions) instanceof Synthetic.Addresses given ? given : null;
    }

    /** The units that it needs without referring to them: its stubs or body, what it was merged with, and the shared libraries it names. */
    List<LinkUnit> companions() {
        if (mergedWith == null && named.isEmpty() && fronts == null && standsFor == null) {
            return List.of();
        }
        List<LinkUnit> companions = new ArrayList<>();
        if (fronts != null) {
            companions.addAll(fronts.units);
        }
        LinkUnit body = standsFor == null ? null : standsFor.neededBody();
        if (body != null) {
            companions.add(body);
        }
        if (mergedWith != null) {
            companions.add(mergedWith);
        }
        for (AddedInput input : named) {
            for (LinkUnit unit : input.units) {
                if (!unit.dormant && !unit.closed) {
                    companions.add(unit);
                }
            }
        }
        return companions;
    }

    boolean isDefinedBy(Definitions expected) {
        return expected.equals(definitions);
    }

    Progress.Task productionTask() {
        Progress.Task task = production == null ? new Progress.Task("producing", name()) : production;
        production = task;
        return task;
    }

    /** The thread that is producing or starting this unit now, if any. */
    @Nullable
    Thread busyThread() {
        Progress.Task task = startGroup != null ? startGroup.task : production;
        return task == null ? null : task.owner;
    }

    @Override
    boolean isSharedLibrary() {
        return sharedLibrary;
    }

    /** Whether this only refers to a name, and has nothing that a user would call linked. */
    boolean isBookkeeping() {
        return bookkeeping;
    }

    boolean hasInitializer() {
        return hasInitializer;
    }

    /** Lets go of the input's bytes. */
    void becomeReady() {
        definitions = null;
        inlined = null;
        state = SymbolState.READY;
    }

    void forgetImage() {
        image = null;
    }

    @Override
    Image linkedImage() {
        return Objects.requireNonNull(image);
    }

    SymbolState visibleState() {
        SymbolState reached = state;
        if (reached == SymbolState.READY) {
            return library.session.starter.stateOf(Objects.requireNonNull(startGroup));
        }
        boolean failed = reached == SymbolState.NEVER_SEARCHED && failedIn == library.session.generation();
        return failed ? SymbolState.FAILED : reached;
    }

    @Override
    public String name() {
        return origin.toString();
    }

    @Override
    public Library library() {
        return library;
    }

    @Override
    public Optional<String> initializerSymbol() {
        return hasInitializer ? Optional.of(library.initializers.nameOf(this)) : Optional.empty();
    }

    @Override
    public Origin origin() {
        return mergedOrigin == null ? origin : mergedOrigin;
    }

    @Override
    public Definitions definitions() {
        return Objects.requireNonNull(definitions);
    }

    /** Whether this is the next version of that unit. */
    boolean supersedes(LinkUnit other) {
        return fronts instanceof Replaceable replaceable && replaceable.supersedes(this, other);
    }

    @Override
    public @Nullable Succession succession() {
        return fronts instanceof Replaceable replaceable ? replaceable.successionOf(this) : null;
    }

    @Override
    public @Nullable Image image() {
        return image;
    }

    @Override
    public void setImage(Image linked) {
        image = linked;
    }

    @Override
    public boolean sharesAddress(long address) {
        synchronized (library.table) {
            int entry = dying || doomed || library.session.isExiting() ? -1 : entryAt(address);
            return entry >= 0 && (flags[entry] & SymbolList.VAGUE) != 0;
        }
    }

    @Override
    public boolean isDying() {
        return dying;
    }
}
