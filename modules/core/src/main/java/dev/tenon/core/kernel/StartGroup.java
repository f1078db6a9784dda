package dev.tenon.core.kernel;

import dev.tenon.core.LinkException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The units of one library that were linked in one batch, and so start together. Guarded by {@link Progress}. */
final class StartGroup extends Identity implements Comparable<StartGroup> {
    final SessionLibrary library;
    /** Groups start in this order. A group needs later ones only within a cycle of libraries. */
    final long sequence;

    final Progress.Task task;
    /** Whether the lookup that linked it goes on to start it. */
    final boolean awaited;

    List<LinkUnit> units;
    /** The groups that its units refer to, and that were not settled when it was linked. */
    List<StartGroup> needs = new ArrayList<>(0);

    /** How many of its units have not closed. */
    int open;

    int openWithInitializers;

    /** Those of its units whose stubs lead straight to them once it is settled. */
    final List<LazyBody> lazyBodies = new ArrayList<>(0);

    /** The number of the last walk over groups that came by. */
    long lastWalk;

    boolean begun;
    boolean done;
    /** It and all that it needs are done. */
    volatile boolean settled;

    @Nullable
    LinkException failure;

    StartGroup(SessionLibrary library, List<LinkUnit> units, boolean awaited) {
        this.library = library;
        this.sequence = library.session.nextSerial();
        this.task = new Progress.Task("the initializers of", library.name());
        this.units = units;
        this.open = units.size();
        for (LinkUnit unit : units) {
            openWithInitializers += unit.hasInitializer() ? 1 : 0;
        }
        this.awaited = awaited;
    }

    @Override
    public int compareTo(StartGroup other) {
        return Long.compare(sequence, other.sequence);
    }
}
