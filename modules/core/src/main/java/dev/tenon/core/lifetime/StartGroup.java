package dev.tenon.core.lifetime;

import dev.tenon.core.LinkException;
import dev.tenon.core.SymbolState;
import dev.tenon.core.support.Identity;
import dev.tenon.core.support.Progress;
import dev.tenon.core.support.Task;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The units of one library that were linked in one batch, and so start together. Guarded by the session's {@link Progress}. */
public final class StartGroup extends Identity implements Comparable<StartGroup> {
    final Namespace library;
    /** Owned by the thread that is running its initializers. */
    final Task task;
    /** Whether the lookup that linked it goes on to start it. */
    final boolean awaited;

    /** Emptied once they have started. */
    List<LinkUnit> units;
    /** How many of the library's platforms have started them. */
    int platformsDone;

    boolean begun;
    boolean done;

    @Nullable
    LinkException failure;

    /** Groups start in this order. A group needs later ones only within a cycle of libraries. */
    private final long sequence;
    /** The groups that its units refer to, and that were not settled when it was linked. */
    private List<StartGroup> needs = new ArrayList<>(0);

    private final List<Runnable> whenSettled = new ArrayList<>(0);
    /** The last walk over groups that came by. */
    private long lastWalk;

    private int open;
    private int openWithInitializers;
    private volatile boolean settled;

    /** Gives each of these units, which have their images, its node. Needs the link lock. */
    public StartGroup(Namespace library, List<LinkUnit> units, boolean awaited) {
        this.library = library;
        this.sequence = library.lock.nextSerial();
        this.task = new Task("the initializers of", library.name());
        this.units = units;
        this.awaited = awaited;
        for (LinkUnit unit : units) {
            unit.setLife(new Node(unit, this));
            open++;
            openWithInitializers += unit.hasInitializer() ? 1 : 0;
        }
    }

    /** Makes the units Ready. They have their edges. Needs the link lock. May be repeated. */
    public void publish() {
        LibraryLife life = LibraryLife.of(library);
        life.firstLinked = Math.min(life.firstLinked, sequence);
        synchronized (library.session.progress) {
            life.unstarted.add(this);
            life.unsettled.add(this);
            for (int i = 0; i < units.size(); i++) {
                LinkUnit unit = units.get(i);
                library.units.pending.remove(unit);
                if (unit.isEager()) {
                    library.units.pendingEager.remove(unit);
                }
                unit.becomeReady();
            }
        }
    }

    /** Whether it and all that it needs have started. Needs no lock. */
    public boolean isSettled() {
        return settled;
    }

    /** Whether any of its units that are open has an initializer. */
    public boolean hasInitializers() {
        synchronized (library.session.progress) {
            return openWithInitializers > 0;
        }
    }

    /** Has an action run, under the Progress, when it settles. It must not be published yet. */
    public void whenSettled(Runnable action) {
        whenSettled.add(action);
    }

    /** Whether anything is to run when it settles. */
    public boolean isAwaitedByStubs() {
        synchronized (library.session.progress) {
            return !whenSettled.isEmpty();
        }
    }

    /** It has failed to start, and nothing is to wait for it any more. */
    public void abandon() {
        synchronized (library.session.progress) {
            LibraryLife.of(library).unsettled.remove(this);
        }
    }

    void startAfter(LinkUnit[] others) {
        for (LinkUnit other : others) {
            StartGroup theirs = Node.of(other).group;
            if (theirs != this && !theirs.settled && !needs.contains(theirs)) {
                needs.add(theirs);
            }
        }
    }

    void unitClosed(LinkUnit unit) {
        openWithInitializers -= unit.hasInitializer() ? 1 : 0;
        if (--open == 0) {
            LibraryLife.of(library).unsettled.remove(this);
            LibraryLife.of(library).unstarted.remove(this);
        }
    }

    /** Takes the Progress, unless it is settled. */
    SymbolState state() {
        if (settled) {
            return SymbolState.INITIALIZED;
        }
        synchronized (library.session.progress) {
            List<StartGroup> all = unsettled(List.of(this), false, library.session.progress.nextWalk());
            for (StartGroup one : all) {
                if (one.failure != null) {
                    return SymbolState.FAILED;
                }
            }
            return settleIfDone(all) ? SymbolState.INITIALIZED : SymbolState.READY;
        }
    }

    /**
     * These groups and those that they need, in the order of starting, less those that are settled.
     *
     * @param adopt whether to take along what an earlier lookup of the same libraries linked and left Ready
     */
    static List<StartGroup> unsettled(Collection<StartGroup> groups, boolean adopt, long walk) {
        List<StartGroup> found = new ArrayList<>(groups.size());
        List<StartGroup> work = new ArrayList<>(groups);
        while (!work.isEmpty()) {
            StartGroup group = work.removeLast();
            if (!group.settled && group.lastWalk != walk) {
                group.lastWalk = walk;
                found.add(group);
                work.addAll(group.needs);
                if (adopt) {
                    addLeftReady(LibraryLife.of(group.library), walk, work);
                }
            }
        }
        Collections.sort(found);
        return found;
    }

    private static void addLeftReady(LibraryLife library, long walk, List<StartGroup> work) {
        if (library.lastWalk == walk) {
            return;
        }
        library.lastWalk = walk;
        for (StartGroup group : library.unstarted) {
            if (!group.awaited) {
                work.add(group);
            }
        }
    }

    /** Settles groups that need no others, if all of them are done, and says whether they were. */
    static boolean settleIfDone(List<StartGroup> closure) {
        for (StartGroup group : closure) {
            if (!group.done) {
                return false;
            }
        }
        for (StartGroup group : closure) {
            for (; !group.whenSettled.isEmpty(); group.whenSettled.removeLast()) {
                group.whenSettled.getLast().run();
            }
            group.needs = List.of();
            group.settled = true;
            LibraryLife.of(group.library).unsettled.remove(group);
        }
        return true;
    }

    @Override
    public int compareTo(StartGroup other) {
        return Long.compare(sequence, other.sequence);
    }
}
