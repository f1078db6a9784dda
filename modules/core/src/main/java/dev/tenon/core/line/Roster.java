package dev.tenon.core.line;

import static dev.tenon.core.link.SymbolList.COMMON;

import dev.tenon.core.Problem;
import dev.tenon.core.spi.Platform;
import dev.tenon.core.symbols.AddedInput;
import dev.tenon.core.symbols.Indirection;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import dev.tenon.core.symbols.Resolver;
import dev.tenon.core.symbols.SymbolTable;
import dev.tenon.core.symbols.Units;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Units joining and leaving one library, and what its platforms are told of that. Needs the link lock. */
public final class Roster {
    private final LinkLine line;
    private final Namespace library;
    private final Units units;
    private final Resolver resolver;
    private volatile List<Platform> platforms = List.of();
    /** The members that are not linked, counted as they come and go; linking one leaves the count too high. */
    private int unlinkedMembers;

    Roster(LinkLine line, Namespace library, Resolver resolver) {
        this.line = line;
        this.library = library;
        this.units = library.units;
        this.resolver = resolver;
    }

    /** The platforms that have been set up for the library. Needs no lock. */
    public List<Platform> platforms() {
        return platforms;
    }

    /** Sets up those of these platforms that are not yet. One that throws is asked again for the next input. */
    void setUp(List<Platform> serving) {
        while (platforms.size() < serving.size()) {
            List<Platform> more = List.copyOf(serving.subList(0, platforms.size() + 1));
            more.getLast().setUp(library.face, library.standardNames);
            platforms = more;
            for (LinkUnit unit : units.all) {
                more.getLast().unitAdded(unit);
            }
        }
    }

    /**
     * Declares a new unit, and returns its conflicts. It is in the session's journal before anything else can fail, and
     * whoever keeps that must {@linkplain #expel expel} it if anything does.
     */
    public List<Problem> admit(LinkUnit unit, boolean asNeeded, int @Nullable [] knownIds) {
        enter(unit);
        if (unit.extraction() instanceof Member member) {
            member.archive.extracted[member.number] = unit;
            unlinkedMembers++;
        }
        if (unit.isEager()) {
            units.pendingEager.add(unit);
        }
        if (unit.isSharedLibrary()) {
            units.sharedLibraries.add(unit);
        }
        List<AddedInput.Observer> observers = unit.input.observers;
        for (int i = 0; i < observers.size(); i++) {
            observers.get(i).beforeDeclaring(unit);
        }
        List<Problem> conflicts = resolver.declare(unit, asNeeded, knownIds);
        for (int i = 0; i < observers.size(); i++) {
            observers.get(i).afterDeclaring(unit);
        }
        announceArrival(unit);
        return conflicts;
    }

    /** Declares a stub unit for these entries of its body. */
    public void admitStubs(LinkUnit stubs, LinkUnit body, List<Integer> bodyEntries) {
        enter(stubs);
        resolver.declareStubs(stubs, body, bodyEntries);
        announceArrival(stubs);
    }

    private void enter(LinkUnit unit) {
        library.session.arrivals.record(unit);
        if (!unit.isMember()) {
            unit.input.units.add(unit);
        }
        units.all.add(unit);
        units.pending.add(unit);
    }

    private void announceArrival(LinkUnit unit) {
        List<Platform> told = platforms;
        for (int i = 0; i < told.size(); i++) {
            told.get(i).unitAdded(unit);
        }
    }

    /** Removes a unit that is not linked. May be repeated. {@link #recover} must follow. */
    public void expel(LinkUnit unit) {
        Indirection stubs = unit.standsFor();
        if (stubs != null && !unit.isClosed()) {
            stubs.dissolve(unit);
        }
        resolver.withdraw(unit);
        retire(unit);
        int listed = unit.isMember() ? -1 : unit.input.units.lastIndexOf(unit);
        if (listed >= 0) {
            unit.input.units.remove(listed);
        }
        if (units.all.remove(unit)) {
            // The unit is leaving because something has failed, and that failure is the one to report.
            var _ = announceRemoval(unit);
        }
    }

    /** Closes a unit, so that nothing more can come to need it. Its names are the caller's to withdraw. May be repeated. */
    public void retire(LinkUnit unit) {
        unit.markClosed();
        units.retire(unit);
        line.named.detach(unit);
        if (unit.extraction() instanceof Member member && member.archive.extracted[member.number] == unit) {
            member.archive.extracted[member.number] = null;
        }
        Indirection stubs = unit.standsFor() != null ? unit.standsFor() : unit.indirection();
        if (stubs != null) {
            stubs.closed(unit);
        }
    }

    /** Tells every platform, whatever one throws, and returns the first thing that was thrown. */
    public @Nullable Throwable announceRemoval(LinkUnit unit) {
        Throwable first = null;
        List<Platform> told = platforms;
        for (int i = told.size() - 1; i >= 0; i--) {
            try {
                told.get(i).unitRemoved(unit);
            } catch (Throwable thrown) {
                first = first == null ? thrown : first;
            }
        }
        return first;
    }

    /** Puts the table in order after units have left. */
    public void recover() {
        line.named.sweep();
        resolver.reelect();
    }

    /**
     * Whether an unlinked unit that is about to leave may be the last reason for a member. It is not if a name has more
     * referrers than there are such members, and knowing that spares a close the search of the whole library.
     */
    public boolean mayStrandMembers(LinkUnit leaving) {
        int[] ids = leaving.ids();
        for (int entry = 0; unlinkedMembers > 0 && entry < ids.length; entry++) {
            LinkUnit definer = library.table.definer(ids[entry]);
            if (definer != null
                    && definer.isMember()
                    && !definer.isLinked()
                    && library.table.get(ids[entry], SymbolTable.STRONG_REFERENCES) <= unlinkedMembers + 1) {
                return true;
            }
        }
        return false;
    }

    /** Takes back the members that are not linked, and that neither a unit nor a lookup under way still reaches. */
    public void dropUnreachedMembers() {
        if (unlinkedMembers == 0) {
            return;
        }
        List<LinkUnit> members = new ArrayList<>();
        List<LinkUnit> work = library.session.arrivals.allSuspended();
        for (LinkUnit unit : units.pending) {
            (unit.isMember() && !unit.hasStubUnits() ? members : work).add(unit);
        }
        long reached = members.isEmpty() ? 0 : markReached(work);
        for (LinkUnit member : members) {
            if (member.visit != reached) {
                expel(member);
            }
        }
        unlinkedMembers = 0;
        for (LinkUnit unit : units.pending) {
            unlinkedMembers += unit.isMember() ? 1 : 0;
        }
        recover();
    }

    /** Returns the number with which it has marked these units and the unlinked ones that they ask for. */
    private long markReached(List<LinkUnit> work) {
        long visit = library.lock.nextSerial();
        while (!work.isEmpty()) {
            LinkUnit unit = work.removeLast();
            if (unit.visit != visit && unit.library == library && !unit.isClosed() && !unit.isLinked()) {
                unit.visit = visit;
                int[] ids = unit.ids();
                for (int entry = 0; entry < ids.length; entry++) {
                    LinkUnit definer = library.table.definer(ids[entry]);
                    int binding = unit.binding(entry);
                    if (definer != null && (line.archives.isAskedBy(binding) || binding == COMMON)) {
                        work.add(definer);
                    }
                }
            }
        }
        return visit;
    }
}
