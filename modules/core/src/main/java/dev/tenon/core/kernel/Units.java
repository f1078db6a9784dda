package dev.tenon.core.kernel;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Intermediate;
import dev.tenon.core.spi.Platform;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;

/** The units that are in one library, and their coming and going. Guarded by the link lock. */
final class Units {
    /** Every unit from its declaration to its release. */
    final Set<LinkUnit> all = new LinkedHashSet<>();
    /** The units that are not linked, and those of them that are eager. */
    final Set<LinkUnit> pending = new LinkedHashSet<>();

    final Set<LinkUnit> pendingEager = new LinkedHashSet<>();
    /** The lazy units that have stubs, and are not linked. */
    final Set<LinkUnit> awaitingCalls = new LinkedHashSet<>(0);

    /** May be read with no lock. */
    final List<LinkUnit> sharedLibraries = new CopyOnWriteArrayList<>();

    private final SessionLibrary library;

    Units(SessionLibrary library) {
        this.library = library;
    }

    /** Declares a new unit, and returns its conflicts. */
    List<Problem> admit(LinkUnit unit, boolean asNeeded) {
        enter(unit);
        if (unit.eager) {
            pendingEager.add(unit);
        }
        if (unit.isSharedLibrary()) {
            sharedLibraries.add(unit);
        }
        if (unit.definitions() instanceof Intermediate module) {
            library.session.hasIntermediate = true;
            unit.inlinable =
                    unit.fronts == null && unit.input.options.has(Options.InputFlag.INLINABLE) ? module.module() : null;
            library.session.hasInlinable |= unit.inlinable != null;
        }
        List<String> options = unit.definitions().linkerOptions();
        unit.directives =
                options.isEmpty() ? unit.directives : library.format.platform().directivesOf(options);

        List<Problem> conflicts = library.resolver.declare(unit, asNeeded);
        if (unit.fronts == null && unit.input.options.has(Options.InputFlag.LAZY) && LazyBody.isPossible(unit)) {
            unit.fronts = new LazyBody(unit);
        }
        announceArrival(unit);
        return conflicts;
    }

    void admitFront(LinkUnit front, LinkUnit body, List<Integer> bodyEntries) {
        enter(front);
        library.resolver.declareFront(front, body, bodyEntries);
        announceArrival(front);
    }

    private void enter(LinkUnit unit) {
        all.add(unit);
        pending.add(unit);
        library.session.admitted(unit);
    }

    private void announceArrival(LinkUnit unit) {
        for (Platform platform : library.format.platforms) {
            platform.unitAdded(unit);
        }
    }

    /** Removes a unit that is not linked. */
    void expel(LinkUnit unit) {
        if (unit.standsFor != null) {
            unit.standsFor.dissolve(unit);
        }
        unit.closed = true;
        library.resolver.withdraw(unit);
        retire(unit);
        all.remove(unit);
        announceRemoval(unit);
    }

    /** Puts the table in order after units have left. */
    void recover() {
        library.namedLibraries.sweep();
        library.resolver.reelect();
    }

    /** Makes a closed unit one that nothing more can come to need. */
    void retire(LinkUnit unit) {
        pending.remove(unit);
        pendingEager.remove(unit);
        awaitingCalls.remove(unit);
        library.initializers.forget(unit);
        library.namedLibraries.detach(unit);
        if (unit.isSharedLibrary()) {
            sharedLibraries.remove(unit);
        }
        if (unit.extraction != null) {
            library.archives.memberLeft(unit, unit.extraction);
        }
    }

    void announceRemoval(LinkUnit unit) {
        for (int i = library.format.platforms.size() - 1; i >= 0; i--) {
            library.format.platforms.get(i).unitRemoved(unit);
        }
    }
}
