package dev.tenon.core.kernel;

import dev.tenon.core.Lease;
import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.SymbolState;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Hooks;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.link.VersionImage;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds names that have not been found before: links and starts what they need, and hands their addresses out. */
final class Lookups {
    private static final int INITIALIZER = -1;
    private static final Sighting UNLINKED = new Sighting(null, 0);

    private final SessionLibrary library;
    private final LinkSession session;
    private final Set<String> failed = new HashSet<>();
    private long failedIn;

    /** Where a name is defined. The unit is null if it is not linked. */
    private record Sighting(@Nullable LinkUnit unit, int entry) {}

    Lookups(SessionLibrary library) {
        this.library = library;
        this.session = library.session;
    }

    static void checkAwaitable(SymbolState state) {
        if (state.compareTo(SymbolState.RESOLVED) < 0 || state == SymbolState.FAILED) {
            throw new IllegalArgumentException("a lookup cannot wait for " + state);
        }
    }

    Optional<MemorySegment> find(String name, SymbolState state) {
        Optional<MemorySegment> found = findDeclared(name, state);
        if (found.isPresent()) {
            return found;
        }
        try (Hooks hooks = library.hooks()) {
            if (hooks.generators().isEmpty()) {
                return found;
            }
            Generation generation = new Generation(hooks);
            try {
                generation.generate(library, name);
                return findDeclared(name, state);
            } catch (LinkException failure) {
                generation.takeBack();
                throw failure;
            }
        }
    }

    private Optional<MemorySegment> findDeclared(String name, SymbolState state) {
        while (true) {
            Sighting sighting = sight(name);
            if (sighting == null) {
                return Optional.empty();
            }
            if (!hasReached(sighting, state)) {
                advance(List.of(name), state);
                sighting = sight(name);
            }
            // Null if the unit was closed meanwhile, or the name turned out to be hidden.
            MemorySegment segment = sighting == null ? null : handOut(name, sighting, state);
            if (segment != null) {
                return Optional.of(segment);
            }
        }
    }

    Map<String, MemorySegment> findAll(List<String> names, SymbolState state) {
        library.checkOpen();
        List<String> behind = new ArrayList<>();
        for (String name : names) {
            Sighting sighting = sight(name);
            if (sighting != null && !hasReached(sighting, state)) {
                behind.add(name);
            }
        }
        if (!behind.isEmpty()) {
            advance(behind, state);
        }
        Map<String, MemorySegment> result = new LinkedHashMap<>();
        for (String name : names) {
            Optional<MemorySegment> segment = library.find(name, state);
            if (segment.isPresent()) {
                result.put(name, segment.get());
            }
        }
        return Collections.unmodifiableMap(result);
    }

    /** Null if there is no such name. Takes the link lock only if a name is between one definer and the next. */
    private @Nullable Sighting sight(String name) {
        Sighting sighting = glance(name);
        if (sighting == null && library.table.hasCandidates(name)) {
            session.lockToRead();
            try {
                return glance(name);
            } finally {
                session.unlock();
            }
        }
        return sighting;
    }

    private @Nullable Sighting glance(String name) {
        library.checkOpen();
        SymbolTable table = library.table;
        LinkUnit unit;
        int entry = INITIALIZER;
        synchronized (table) {
            int id = table.names.find(library.demands.ownName(name));
            if (library.exports(id)) {
                unit = table.definer(id);
                entry = table.definerEntry(id);
            } else if ((unit = library.initializers.unitOf(name)) == null) {
                return null;
            }
            return unit != null && unit.isLinked() ? new Sighting(unit, entry) : UNLINKED;
        }
    }

    private static boolean hasReached(Sighting sighting, SymbolState state) {
        LinkUnit unit = sighting.unit();
        return unit != null && (state != SymbolState.INITIALIZED || unit.visibleState() == state);
    }

    private void advance(List<String> names, SymbolState state) {
        boolean start = state == SymbolState.INITIALIZED;
        List<StartGroup> groups =
                new Linking(library, start ? Linking.Goal.INITIALIZED : Linking.Goal.READY).link(names);
        if (start) {
            session.starter.start(groups);
        }
    }

    private @Nullable MemorySegment handOut(String name, Sighting sighting, SymbolState state) {
        LinkUnit unit = sighting.unit();
        LinkUnit owner = unit == null || !unit.closed ? unit : heirOf(unit, sighting.entry());
        if (unit == null || owner == null) {
            return null;
        }
        StartGroup group = Objects.requireNonNull(unit.startGroup);
        if (state == SymbolState.INITIALIZED && !group.settled) {
            session.starter.start(List.of(group)); // It may be another unit than the one that was advanced.
        }
        long address;
        // A shared library is asked for the address now, and must not be unloaded meanwhile.
        try (Lease _ = unit.isSharedLibrary() ? leaseIfOpen(unit) : null) {
            address = owner.closed ? 0 : addressOf(name, unit, sighting.entry());
        }
        synchronized (session.progress) {
            if (owner.closed) {
                return null;
            }
            AddedInput input = owner.input;
            input.checkOpen();
            if (unit.standsFor != null && sighting.entry() != INITIALIZER) {
                unit.handedOut = unit.handedOut == null ? new BitSet() : unit.handedOut;
                unit.handedOut.set(sighting.entry());
            }
            MemorySegment segment = session.host.segment(
                    address, sizeOf(unit, sighting.entry()), scopeOf(unit, sighting.entry(), owner));
            input.handedOut = true;
            if (owner.extraction != null) {
                owner.extraction.pinned = true;
            }
            synchronized (library.table) {
                if (sighting.entry() != INITIALIZER && !unit.holds(sighting.entry())) {
                    return null; // It has been hidden or replaced meanwhile.
                } else if (group.settled && library.found.putIfAbsent(name, Optional.of(segment))) {
                    input.cachedNames.add(name);
                }
            }
            return segment;
        }
    }

    /** A variable goes with the version in which it lies, or that has inherited it. Needs the session's Progress. */
    @SuppressWarnings("MustBeClosedChecker") // The unloader closes it.
    private Arena scopeOf(LinkUnit unit, int entry, LinkUnit owner) {
        VersionImage version = entry == INITIALIZER ? null : owner.linkedImage().version();
        if (version == null || library.settings.arena() != null) {
            return owner.input.openScope();
        }
        LinkUnit holder = owner == unit ? (LinkUnit) version.holderOf(entry) : owner;
        holder.dataScope = holder.dataScope == null ? Arena.ofShared() : holder.dataScope;
        return holder.dataScope;
    }

    private @Nullable Lease leaseIfOpen(LinkUnit unit) {
        synchronized (session.progress) {
            return unit.closed ? null : unit.input.leases.take(session);
        }
    }

    /** An open unit that keeps this shared definition of a closed one alive, and so lends it its scope. */
    private @Nullable LinkUnit heirOf(LinkUnit closed, int entry) {
        session.lock(library);
        try {
            if (entry == INITIALIZER || library.closed || !closed.wins(entry)) {
                return null;
            }
            for (LinkUnit unit : library.units.all) {
                if (!unit.closed && (List.of(unit.shares).contains(closed) || isBoundTo(unit, closed.ids[entry]))) {
                    return unit;
                }
            }
            throw closed.origin().error(Problem.Kind.UNSUPPORTED, "is closed, and only another library still uses it");
        } finally {
            session.unlock();
        }
    }

    /** It may share an earlier version than the one that has the name. */
    private static boolean isBoundTo(LinkUnit unit, int id) {
        for (int entry = 0; unit.isLinked() && entry < unit.ids.length; entry++) {
            if (unit.ids[entry] == id && (unit.flags[entry] & UnitEntries.BOUND) != 0) {
                return true;
            }
        }
        return false;
    }

    private static long addressOf(String name, LinkUnit unit, int entry) {
        if (entry == INITIALIZER) {
            return unit.linkedImage().identity();
        }
        if ((unit.flags[entry] & SymbolList.THREAD_LOCAL) != 0) {
            throw unit.library.explainer().refusal(unit, name, "is thread-local, and has no single address");
        }
        long address = unit.linkedImage().addressOf(entry);
        if (address == BatchUnit.UNDEFINED && !unit.closed) {
            throw unit.library.explainer().refusal(unit, name, "is in a section that was not linked");
        }
        return address;
    }

    private static long sizeOf(LinkUnit unit, int entry) {
        return entry == INITIALIZER || (unit.flags[entry] & SymbolList.FUNCTION) != 0 ? 0 : unit.sizes[entry];
    }

    synchronized void noteFailure(List<String> names) {
        if (failedIn != session.generation()) {
            failedIn = session.generation();
            failed.clear();
        }
        failed.addAll(names);
    }

    synchronized boolean hasFailed(String name) {
        return failedIn == session.generation() && failed.contains(name);
    }
}
