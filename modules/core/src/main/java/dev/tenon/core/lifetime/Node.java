package dev.tenon.core.lifetime;

import dev.tenon.core.SymbolState;
import dev.tenon.core.support.Progress;
import dev.tenon.core.symbols.Import;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import dev.tenon.core.symbols.UnitLife;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A linked unit in the graph of who needs whom. The edges are guarded by the link lock; the stage and the scope by the
 * session's {@link Progress}.
 */
public final class Node implements UnitLife {
    private static final Import[] NO_IMPORTS = {};

    final LinkUnit unit;
    final StartGroup group;

    /** The units that must not close before this one. */
    LinkUnit[] needs = LinkUnit.NONE;
    /** The units that may close, but whose memory must stay while this one's does. */
    LinkUnit[] shares = LinkUnit.NONE;

    int neededBy;
    int sharedBy;

    Import[] imports = NO_IMPORTS;
    /** The addresses that it was given, and that belong to some other unit or library. */
    List<Loan> loans = List.of();
    /** Whether it counts as a user of the names that it refers to. */
    boolean bound;

    volatile Stage stage = Stage.LINKED;
    /** It is closing, and no unit that stays shares its definitions. */
    volatile boolean doomed;

    /** Set if its segments end before its input's do. */
    @Nullable
    Scope scope;

    /** The stages, in their order. A unit that closes before it has started passes over {@code STARTED}. */
    enum Stage {
        LINKED,
        /** Its initializers have begun, so its destructors are owed. */
        STARTED,
        /** Its destructors have begun, or it never will have any to run. */
        STOPPED,
        /** Its names have gone. Its memory stays while another unit shares it. */
        LINGERING,
        /** A close is giving its memory back, or waits for threads in order to. */
        FREEING,
        FREED
    }

    Node(LinkUnit unit, StartGroup group) {
        this.unit = unit;
        this.group = group;
    }

    /** The unit must be linked. */
    public static Node of(LinkUnit unit) {
        return (Node) Objects.requireNonNull(unit.life());
    }

    public StartGroup group() {
        return group;
    }

    /** Whether another unit, of any session, needs it or shares it. Needs the link lock. */
    public boolean isUsedByOthers() {
        synchronized (unit.library.session.progress) {
            return neededBy + sharedBy > 0 || LibraryLife.of(unit.library).lends(unit);
        }
    }

    /** The units whose memory it keeps, though they may close. Needs the link lock. */
    public List<LinkUnit> shares() {
        return List.of(shares);
    }

    boolean hasReached(Stage some) {
        return stage.compareTo(some) >= 0;
    }

    /** These units, and all that they need or share, however indirectly. */
    public static Set<LinkUnit> reachedFrom(Collection<LinkUnit> linked) {
        Set<LinkUnit> reached = new HashSet<>();
        List<LinkUnit> work = new ArrayList<>(linked);
        while (!work.isEmpty()) {
            LinkUnit unit = work.removeLast();
            if (reached.add(unit)) {
                Collections.addAll(work, of(unit).needs);
                Collections.addAll(work, of(unit).shares);
            }
        }
        return reached;
    }

    /** These libraries, and those of all the units that theirs need or share. Needs the link lock. */
    public static Set<Namespace> librariesReachedFrom(Set<Namespace> libraries) {
        List<LinkUnit> linked = new ArrayList<>();
        for (Namespace library : libraries) {
            for (LinkUnit unit : library.units.all) {
                if (unit.isLinked()) {
                    linked.add(unit);
                }
            }
        }
        Set<Namespace> reached = new HashSet<>(libraries);
        for (LinkUnit unit : reachedFrom(linked)) {
            reached.add(unit.library);
        }
        return reached;
    }

    @Override
    public SymbolState state() {
        return group.state();
    }

    @Override
    public @Nullable Thread starter() {
        return group.task.owner();
    }

    @Override
    public boolean isDying() {
        return doomed || hasReached(Stage.FREEING);
    }

    @Override
    public boolean canLinger() {
        return !isDying() && !LibraryLife.of(unit.library).isStoppedForExit();
    }
}
