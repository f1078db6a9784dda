package dev.tenon.core.session;

import dev.tenon.core.Lease;
import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.SymbolState;
import dev.tenon.core.batch.Generators;
import dev.tenon.core.batch.Linkings;
import dev.tenon.core.batch.Request;
import dev.tenon.core.lifetime.CallGate;
import dev.tenon.core.lifetime.InputLife;
import dev.tenon.core.lifetime.Node;
import dev.tenon.core.lifetime.Segments;
import dev.tenon.core.lifetime.StartGroup;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Hooks;
import dev.tenon.core.link.Names;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.support.Pinning;
import dev.tenon.core.symbols.CloseUnderWay;
import dev.tenon.core.symbols.Explainer;
import dev.tenon.core.symbols.Indirection;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import dev.tenon.core.symbols.SymbolTable;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds names that have not been found before: links and starts what they need, and hands their addresses out. */
final class Lookups {
    /** In place of an entry: the name is the unit's initializer symbol. */
    private static final int INITIALIZER = -1;

    private static final Found UNLINKED = new Found(null, 0);

    private final Namespace library;
    private final SymbolTable table;
    private final Linkings linkings;

    /** Where a name is defined. The unit is null if it is not linked. */
    private record Found(@Nullable LinkUnit unit, int entry) {}

    /** A linked definition for bound calls, each of which must pass the gate. */
    record Callable(LinkUnit unit, int flags, long address, CallGate gate) {}

    /** The form in which an address is handed out. */
    private abstract static class Handover<T> {
        /** Needs the session's Progress and the table. The owner is open, and keeps the address valid. */
        abstract T of(String name, LinkUnit unit, int entry, long address, LinkUnit owner, boolean closesApart);
    }

    private static final Handover<Optional<MemorySegment>> AS_SEGMENT = new Handover<>() {
        @Override
        Optional<MemorySegment> of(
                String name, LinkUnit unit, int entry, long address, LinkUnit owner, boolean closesApart) {
            boolean cached = Node.of(unit).group().isSettled();
            Optional<MemorySegment> segment = Optional.of(
                    Segments.handOut(owner, closesApart, address, sizeOf(unit, entry), cached ? name : null));
            if (cached) {
                unit.library.found.putIfAbsent(name, segment);
            }
            return segment;
        }
    };

    private static final class AsCallable extends Handover<Callable> {
        @Override
        Callable of(String name, LinkUnit unit, int entry, long address, LinkUnit owner, boolean closesApart) {
            int flags = entry == INITIALIZER ? SymbolList.DATA : unit.flags()[entry];
            return new Callable(unit, flags, address, Segments.handOutGate(owner, closesApart));
        }
    }

    Lookups(Namespace library, Linkings linkings) {
        this.library = library;
        this.table = library.table;
        this.linkings = linkings;
    }

    static void checkAwaitable(SymbolState state) {
        if (state.compareTo(SymbolState.RESOLVED) < 0 || state == SymbolState.FAILED) {
            throw new IllegalArgumentException("a lookup cannot wait for " + state);
        }
    }

    Optional<MemorySegment> find(String name, SymbolState state) {
        return Pinning.isNeeded()
                ? Pinning.callRepeatable(() -> findOrGenerate(name, state))
                : findOrGenerate(name, state);
    }

    private Optional<MemorySegment> findOrGenerate(String name, SymbolState state) {
        Optional<MemorySegment> found = findDeclared(name, state, false);
        if (found.isPresent()) {
            return found;
        }
        try (Hooks hooks = library.format.hooks()) {
            if (hooks.generators().isEmpty()) {
                return found;
            }
            Generators generators = new Generators(hooks);
            try {
                generators.generate(library, name);
                return findDeclared(name, state, false);
            } catch (LinkException failure) {
                generators.takeBack();
                throw failure;
            }
        }
    }

    /** Asks no generator. See {@link Request#fromNativeCode}. */
    Optional<MemorySegment> findDeclared(String name, SymbolState state, boolean fromNativeCode) {
        Optional<MemorySegment> segment = findDeclared(name, state, fromNativeCode, AS_SEGMENT);
        return segment != null ? segment : Optional.empty();
    }

    private <T> @Nullable T findDeclared(String name, SymbolState state, boolean fromNativeCode, Handover<T> form) {
        while (true) {
            Found found = locate(name);
            if (found == null) {
                return null;
            }
            if (!hasReached(found, state)) {
                advance(List.of(name), state, fromNativeCode);
                found = locate(name);
            }
            // Null if the unit was closed meanwhile, or the name turned out to be hidden.
            T result = found == null ? null : handOut(name, found, state, form);
            if (result != null) {
                return result;
            }
        }
    }

    /** Whether the library has a name. Links nothing, and asks no generator. */
    boolean has(String name) {
        return locate(name) != null;
    }

    /** Links and starts these names as one batch. The result lacks those that the library does. Asks no generator. */
    Map<String, Callable> findCallables(List<String> names) {
        advanceTogether(names, SymbolState.INITIALIZED);
        Map<String, Callable> result = new HashMap<>();
        for (String name : names) {
            Callable callable = findDeclared(name, SymbolState.INITIALIZED, false, new AsCallable());
            if (callable != null) {
                result.put(name, callable);
            }
        }
        return result;
    }

    Map<String, MemorySegment> findAll(List<String> names, SymbolState state) {
        return Pinning.isNeeded()
                ? Pinning.callRepeatable(() -> findTogether(names, state))
                : findTogether(names, state);
    }

    private void advanceTogether(List<String> names, SymbolState state) {
        library.checkOpen();
        List<String> behind = new ArrayList<>();
        for (String name : names) {
            Found found = locate(name);
            if (found != null && !hasReached(found, state)) {
                behind.add(name);
            }
        }
        if (!behind.isEmpty()) {
            advance(behind, state, false);
        }
    }

    private Map<String, MemorySegment> findTogether(List<String> names, SymbolState state) {
        advanceTogether(names, state);
        Map<String, MemorySegment> result = new LinkedHashMap<>();
        for (String name : names) {
            Optional<MemorySegment> known = library.found.get(name);
            Optional<MemorySegment> segment = known != null ? known : findOrGenerate(name, state);
            if (segment.isPresent()) {
                result.put(name, segment.get());
            }
        }
        return Collections.unmodifiableMap(result);
    }

    /** Null if there is no such name, or it is about to go. Waits only if the name is between one definer and the next. */
    private @Nullable Found locate(String name) {
        while (true) {
            Found found = glance(name);
            if (found == null && table.hasCandidates(name)) {
                library.lock.lockOrStartOver();
                try {
                    found = glance(name);
                } finally {
                    library.lock.unlock();
                }
            }
            LinkUnit unit = found == null ? null : found.unit();
            CloseUnderWay close = unit == null ? null : unit.closeUnderWay();
            if (unit == null || close == null) {
                return found;
            } else if (close.isOnThisThread() || !hasOtherSuppliers(name, unit)) {
                return null;
            }
            close.run();
        }
    }

    private @Nullable Found glance(String name) {
        library.checkOpen();
        synchronized (table) {
            int id = library.exportedId(name);
            boolean exported = library.exports(id);
            LinkUnit unit = exported ? table.definer(id) : library.units.withInitializerSymbol(name);
            if (unit == null) {
                return exported ? UNLINKED : null;
            }
            return unit.isLinked() || unit.closeUnderWay() != null
                    ? new Found(unit, exported ? table.definerEntry(id) : INITIALIZER)
                    : UNLINKED;
        }
    }

    /** Whether a closing unit's name may be there afterwards too. */
    private boolean hasOtherSuppliers(String name, LinkUnit closing) {
        synchronized (table) {
            int id = library.exportedId(name);
            int ownOffer = closing.isMember() && !closing.input.isOpen() ? 1 : 0;
            int ownEntries = closing.standsFor() == null ? 1 : 2;
            return id != Names.ABSENT
                    && (table.definer(id) != closing
                            || table.get(id, SymbolTable.CANDIDATES) > ownEntries
                            || table.get(id, SymbolTable.OFFERS) > ownOffer);
        }
    }

    private static boolean hasReached(Found found, SymbolState state) {
        LinkUnit unit = found.unit();
        return unit != null && unit.isLinked() && (state != SymbolState.INITIALIZED || unit.visibleState() == state);
    }

    private void advance(List<String> names, SymbolState state, boolean fromNativeCode) {
        if (state == SymbolState.INITIALIZED) {
            Request request = Request.forNames(Request.Goal.INITIALIZED, names);
            linkings.linkAndStart(library, fromNativeCode ? request.asFromNativeCode() : request);
        } else {
            var _ = linkings.begin(library, Request.forNames(Request.Goal.READY, names))
                    .link();
        }
    }

    /** Null if the name has changed hands meanwhile, and must be looked up again. */
    private <T> @Nullable T handOut(String name, Found found, SymbolState state, Handover<T> form) {
        LinkUnit unit = found.unit();
        int entry = found.entry();
        if (unit == null || !unit.isLinked()) {
            return null;
        }
        LinkUnit owner = unit.isClosed() ? survivingOwner(unit, entry) : unit;
        if (owner == null) {
            return null;
        }
        StartGroup group = Node.of(unit).group();
        if (state == SymbolState.INITIALIZED && !group.isSettled()) {
            linkings.starter.start(List.of(group)); // It may be another unit than the one that was advanced.
        }
        long address;
        // A shared library is asked for the address now, and must not be unloaded meanwhile.
        try (Lease _ = unit.isSharedLibrary() ? InputLife.of(unit.input).leaseIfOpen() : null) {
            address = owner.isOpen() ? addressOf(name, unit, entry) : 0;
        }
        synchronized (library.session.progress) {
            synchronized (table) {
                if (!owner.isOpen() || (entry != INITIALIZER && !unit.holds(entry))) {
                    return null;
                }
                LinkUnit holder = holderOf(unit, entry, owner);
                T result = form.of(name, unit, entry, address, holder == null ? owner : holder, holder != null);
                Indirection stubs = unit.standsFor();
                if (stubs != null && entry != INITIALIZER) {
                    stubs.noteLookedUp(unit, entry);
                }
                return result;
            }
        }
    }

    /** The unit in which a definition lies, or that keeps it, if that may close before its input; otherwise null. */
    private static @Nullable LinkUnit holderOf(LinkUnit unit, int entry, LinkUnit owner) {
        Indirection stubs = entry == INITIALIZER ? null : owner.indirection();
        if (stubs == null || !stubs.bodiesCloseApart()) {
            return null;
        }
        return owner == unit ? stubs.holderOf(unit, entry) : owner;
    }

    /** An open unit that keeps this shared definition of a closed one alive, and so lends it its scope. */
    private @Nullable LinkUnit survivingOwner(LinkUnit closed, int entry) {
        CloseUnderWay close = null;
        library.lockToChange();
        try {
            if (entry == INITIALIZER || !library.isOpen() || !closed.holds(entry)) {
                return null;
            }
            for (LinkUnit unit : library.units.all) {
                if (unit.isLinked() && !unit.isClosed() && uses(unit, closed, closed.ids()[entry])) {
                    if (unit.isOpen()) {
                        return unit;
                    }
                    close = unit.closeUnderWay();
                }
            }
        } finally {
            library.lock.unlock();
        }
        if (close == null || close.isOnThisThread()) {
            throw closed.origin().error(Problem.Kind.UNSUPPORTED, "is closed, and only another library still uses it");
        }
        close.run();
        return null;
    }

    /** It may share an earlier unit than the one that has the name now. */
    private static boolean uses(LinkUnit user, LinkUnit closed, int id) {
        for (int entry = 0; entry < user.entries(); entry++) {
            if (user.ids()[entry] == id && user.isBound(entry)) {
                return true;
            }
        }
        return Node.of(user).shares().contains(closed);
    }

    private static long addressOf(String name, LinkUnit unit, int entry) {
        if (entry == INITIALIZER) {
            return unit.linkedImage().identity();
        }
        if (unit.has(entry, SymbolList.THREAD_LOCAL)) {
            throw new Explainer(unit.library).refusal(unit, name, "is thread-local, and has no single address");
        }
        long address = unit.linkedImage().addressOf(entry);
        if (address == BatchUnit.UNDEFINED && unit.isOpen()) {
            throw new Explainer(unit.library).refusal(unit, name, "is in a section that was not linked");
        }
        return address;
    }

    private static long sizeOf(LinkUnit unit, int entry) {
        return entry == INITIALIZER || unit.has(entry, SymbolList.FUNCTION) ? 0 : unit.sizeOf(entry);
    }
}
