package dev.tenon.core.symbols;

import static dev.tenon.core.link.SymbolList.VAGUE;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.SymbolState;
import dev.tenon.core.input.Promised;
import dev.tenon.core.input.Synthetic;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Image;
import dev.tenon.core.link.Intermediate;
import dev.tenon.core.link.ObjectPlatform.Directives;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.StubDefinitions;
import dev.tenon.core.link.Succession;
import dev.tenon.core.spi.Platform;
import dev.tenon.core.support.Task;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One object, archive member, shared library or set of addresses, from being declared to being freed. */
public final class LinkUnit extends UnitEntries implements Platform.PlatformUnit {
    public static final LinkUnit[] NONE = {};

    public static final Comparator<LinkUnit> LINK_ORDER = new Comparator<>() {
        @Override
        public int compare(LinkUnit a, LinkUnit b) {
            return a.position != b.position ? Long.compare(a.position, b.position) : Long.compare(a.turn, b.turn);
        }
    };

    public final AddedInput input;
    public final long serial;
    /** Its place on the link line. A member has that of the point where it was extracted. */
    public final long position;
    /** The first place on the link line whose archives its references search. */
    public final long searchesFrom;

    /** The number of the walk over units that last came by, and a count for that walk. Both need the link lock. */
    public long visit;

    public int tally;

    /** A shared library that nothing needed when it was added, and that a native linker would have dropped. */
    boolean dormant;

    Directives directives = Directives.NONE;

    private final Origin origin;
    private volatile @Nullable Definitions definitions;
    private @Nullable Image image;
    private long turn;
    private @Nullable Extraction extraction;
    private @Nullable Indirection standsFor;

    // What is known of the definitions, which are dropped once the unit is linked.
    private boolean eager;
    private boolean hasInitializer;
    private boolean sharedLibrary;
    private boolean bookkeeping;
    private boolean plainDefiner;
    private Map<String, String> signatures = Map.of();

    private volatile @Nullable Defect defect;
    private volatile @Nullable Task production;
    private @Nullable Partner partner;

    private volatile SymbolState state = SymbolState.NEVER_SEARCHED;
    /** The version of the session's inputs at which it last failed to link. */
    private volatile long failedIn = -1;

    private @Nullable UnitLife life;
    private volatile @Nullable CloseUnderWay close;
    private volatile boolean closed;

    /**
     * Why a unit cannot be linked.
     *
     * @param inputsVersion the version of the session's inputs for which that holds, or {@link #ALWAYS}
     */
    public record Defect(LinkException failure, long inputsVersion) {
        public static final long ALWAYS = Long.MAX_VALUE;
    }

    /**
     * Another unit that it is always linked and closed with.
     *
     * @param origin what errors call it meanwhile
     */
    public record Partner(LinkUnit unit, Origin origin) {}

    public LinkUnit(AddedInput input, Origin origin, Definitions definitions, long position, long searchesFrom) {
        super(input.library);
        this.input = input;
        this.origin = origin;
        this.serial = library.lock.nextSerial();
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
        signatures = replacement instanceof Intermediate module ? module.signatures() : signatures;
        bookkeeping = replacement instanceof Synthetic.Requirement
                || replacement instanceof Synthetic.Alias
                || replacement instanceof StubDefinitions;
        plainDefiner = !sharedLibrary
                && !bookkeeping
                && !(replacement instanceof Synthetic)
                && input.observers.isEmpty()
                && !replacement.symbols().hasJointDefinitions();
    }

    // What it is.

    @Override
    public String name() {
        return origin.toString();
    }

    @Override
    public Origin origin() {
        return partner == null ? origin : partner.origin();
    }

    @Override
    public Library library() {
        return library.face;
    }

    @Override
    public Definitions definitions() {
        return Objects.requireNonNull(definitions);
    }

    public boolean isDefinedBy(Definitions expected) {
        return expected.equals(definitions);
    }

    /** Set for an archive's member, unless the archive was added whole. */
    public @Nullable Extraction extraction() {
        return extraction;
    }

    public void setExtraction(Extraction how) {
        extraction = how;
    }

    public boolean isMember() {
        return extraction != null;
    }

    /** For a stub unit, the stubs that it is one of. */
    public @Nullable Indirection standsFor() {
        return standsFor;
    }

    public void setStandsFor(Indirection stubs) {
        standsFor = stubs;
    }

    @Override
    public boolean isSharedLibrary() {
        return sharedLibrary;
    }

    /** The signature of a function that it defines, if it is or was IR. */
    public @Nullable String signatureOf(String function) {
        return signatures.get(function);
    }

    /** For an object that was IR before it became a unit. */
    public void setSignatures(Map<String, String> known) {
        signatures = known;
    }

    public boolean isDormant() {
        return dormant;
    }

    /** Whether it only refers to a name or stands for one, and has nothing that a user would call linked. */
    public boolean isBookkeeping() {
        return bookkeeping;
    }

    /** Whether a reference to any of its names needs this unit, and nothing more has to be known about it. */
    public boolean isPlainDefiner() {
        return plainDefiner;
    }

    /** The caller's addresses, if those are all that it defines. */
    public Synthetic.@Nullable Addresses givenAddresses() {
        return (isLinked() ? image : definitions) instanceof Synthetic.Addresses given ? given : null;
    }

    /** Whether it joins its library's next batch even if nothing refers to it. */
    public boolean isEager() {
        return eager;
    }

    public void setEager(boolean chosen) {
        eager = chosen;
    }

    public boolean hasInitializer() {
        return hasInitializer;
    }

    @Override
    public Optional<String> initializerSymbol() {
        return hasInitializer ? Optional.of(library.units.initializerSymbolOf(this)) : Optional.empty();
    }

    public Directives directives() {
        return directives;
    }

    /** Puts it after all other units at its place on the line, once. */
    public void moveToEndOfPlace() {
        turn = turn == serial ? library.lock.nextSerial() : turn;
    }

    public @Nullable Partner partner() {
        return partner;
    }

    public void setPartner(@Nullable Partner chosen) {
        partner = chosen;
    }

    @Override
    public @Nullable Succession succession() {
        Indirection stubs = indirection();
        return stubs == null ? null : stubs.successionOf(this);
    }

    /** Whether this is about to take the other unit's place behind their stubs. */
    public boolean supersedes(LinkUnit other) {
        Indirection stubs = indirection();
        return stubs != null && stubs.predecessorOf(this) == other;
    }

    // On the way to being linked.

    /** Whether it is not an object yet, and must first be produced or compiled. */
    public boolean isUnmaterialized() {
        return definitions instanceof Promised || definitions instanceof Intermediate;
    }

    public boolean isPromised() {
        return definitions instanceof Promised;
    }

    /** Needs the link lock. */
    public Task productionTask() {
        Task task = production == null ? new Task("producing", name()) : production;
        production = task;
        return task;
    }

    /** The thread that is producing or starting this unit now, if any. */
    public @Nullable Thread busyThread() {
        Task task = production;
        return life != null ? life.starter() : task == null ? null : task.owner();
    }

    /** Why it cannot be linked at this version of the session's inputs, if that is known beforehand. */
    public @Nullable LinkException defectAt(long inputsVersion) {
        Defect known = defect;
        return known != null && known.inputsVersion() >= inputsVersion ? known.failure() : null;
    }

    public @Nullable LinkException defect() {
        return defect == null ? null : defectAt(library.session.inputsVersion());
    }

    public void setDefect(@Nullable Defect found) {
        defect = found;
    }

    /** Makes its names Failed until the session's inputs change. */
    public void markFailed() {
        failedIn = library.session.inputsVersion();
    }

    /** For the states before Ready. */
    public void setState(SymbolState reached) {
        state = reached;
    }

    @Override
    public @Nullable Image image() {
        return image;
    }

    @Override
    public void setImage(Image linked) {
        image = linked;
    }

    public void forgetImage() {
        image = null;
    }

    @Override
    public Image linkedImage() {
        return Objects.requireNonNull(image);
    }

    /** Set shortly before it becomes Ready. */
    public @Nullable UnitLife life() {
        return life;
    }

    public void setLife(UnitLife begun) {
        life = begun;
    }

    /** Lets go of the input's bytes. */
    public void becomeReady() {
        if (definitions instanceof Synthetic synthetic) {
            synthetic.markLinked();
        }
        definitions = null;
        state = SymbolState.READY;
    }

    public boolean isLinked() {
        return state == SymbolState.READY;
    }

    /** The state that users are told. */
    public SymbolState visibleState() {
        SymbolState reached = state;
        if (reached == SymbolState.READY) {
            return Objects.requireNonNull(life).state();
        }
        boolean failed = reached == SymbolState.NEVER_SEARCHED && failedIn == library.session.inputsVersion();
        return failed ? SymbolState.FAILED : reached;
    }

    // On the way out.

    /** The close that has taken it or its input, while its names are still there. */
    public @Nullable CloseUnderWay closeUnderWay() {
        return closed ? null : close != null ? close : input.closeUnderWay();
    }

    public void setCloseUnderWay(CloseUnderWay underWay) {
        close = underWay;
    }

    public boolean isOpen() {
        return closeUnderWay() == null && !closed;
    }

    /** Whether its names have gone, but for shared definitions that other units still use. */
    public boolean isClosed() {
        return closed;
    }

    public void markClosed() {
        closed = true;
        close = null;
    }

    @Override
    public boolean isDying() {
        return life != null && life.isDying();
    }

    @Override
    public boolean sharesAddress(long address) {
        synchronized (library.table) {
            int entry = life == null || life.canLinger() ? entryAt(address) : -1;
            return entry >= 0 && (flags[entry] & VAGUE) != 0;
        }
    }
}
