package dev.tenon.core.kernel;

import dev.tenon.core.Lease;
import dev.tenon.core.LinkException;
import dev.tenon.core.MemoryUse;
import dev.tenon.core.Problem;
import dev.tenon.core.ReplaceableUnit;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.Contents;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Front;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.Intermediate;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.Relocatable;
import dev.tenon.core.link.Succession;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.link.VersionImage;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A unit with versions. Each is a unit of the one input, and their functions share the stubs of its fronts. */
public final class Replaceable extends Fronts implements ReplaceableUnit {
    final AddedInput input;
    /** Owned by the thread that replaces the unit or frees its old versions. */
    final Progress.Task turn;

    private final SessionLibrary library;
    private final LinkSession session;

    // Guarded by the link lock.
    private final Dispatch dispatch = new Dispatch();
    private final Map<LinkUnit, Integer> firstRows = new HashMap<>();
    /** The rows of functions to which a version has made a pointer. */
    private final BitSet pointedTo = new BitSet();

    /** The rows through which a version calls its own functions. One that is gone stays for those versions. */
    private final BitSet calledByVersions = new BitSet();

    private final OldVersions old;
    private int rowCount;
    private @Nullable LinkUnit current;
    private @Nullable Step step;

    /** A version on its way in. */
    private final class Step implements Succession {
        final LinkUnit version;
        final StaticData data;

        Step(LinkUnit version, StaticData data) {
            this.version = version;
            this.data = data;
        }

        @Override
        public @Nullable VersionImage predecessor() {
            return current().isLinked() ? current().linkedImage().version() : null;
        }

        @Override
        public boolean keepsData() {
            return data == StaticData.KEPT;
        }

        @Override
        public boolean switchesOwnCalls() {
            return input.options.has(Options.InputFlag.SWITCH_OWN_CALLS);
        }

        @Override
        public boolean isUsedByOthers(int entry) {
            return library.table.get(version.ids[entry], SymbolTable.BOUND) > 0;
        }
    }

    Replaceable(AddedInput input) {
        this.input = input;
        library = input.library;
        session = library.session;
        turn = new Progress.Task("the replacement of " + input.name());
        old = new OldVersions(library, dispatch);
    }

    /** Reads a version, which must be one object or module. */
    InputExpander.Piece read(Input bytes) {
        InputExpander read = new InputExpander(library);
        read.input(bytes, Options.ForInput.DEFAULT);
        for (Arena mapping : read.mappings) {
            mapping.close();
        }
        List<InputExpander.Piece> pieces = read.pieces();
        Contents contents = pieces.size() == 1 && read.mappings.isEmpty()
                ? pieces.getFirst().contents()
                : null;
        if (contents instanceof Relocatable || contents instanceof Intermediate) {
            return pieces.getFirst();
        }
        throw bytes.origin()
                .error(Problem.Kind.UNSUPPORTED, "only one object or one module of LLVM IR can be replaceable");
    }

    void begin(LinkUnit first) {
        first.fronts = this;
        current = first;
        session.hasReplaceable = true;
    }

    LinkUnit current() {
        return Objects.requireNonNull(current);
    }

    boolean isIncoming(LinkUnit version) {
        return step != null && step.version == version;
    }

    boolean supersedes(LinkUnit version, LinkUnit other) {
        return isIncoming(version) && other == current;
    }

    Succession successionOf(LinkUnit version) {
        return step != null && step.version == version ? step : new Step(version, StaticData.FRESH);
    }

    @Override
    Front.Route route(int entries) {
        rowCount += entries;
        return new Front.ThroughTable(dispatch.pointer(), rowCount - entries);
    }

    @Override
    void frontLeft(LinkUnit front, Front.Route route) {
        int first = ((Front.ThroughTable) route).firstSlot();
        rowCount = first + front.ids.length == rowCount ? first : rowCount;
    }

    @Override
    LinkUnit neededBody() {
        return step != null ? step.version : current();
    }

    /** Notes where a front's rows begin, while its definitions can still be asked. */
    void frontLinked(LinkUnit front) {
        firstRows.put(front, ((Front.ThroughTable) ((Front) front.definitions()).route()).firstSlot());
    }

    private int rowOf(Batch.Definition stub) {
        return firstRows.getOrDefault((LinkUnit) stub.unit(), 0) + stub.entry();
    }

    /** New functions can be called from now on, as the version's initializers may. The others have not switched. */
    @Override
    void bodyLinked(LinkUnit version) {
        List<Dispatch.@Nullable Row> rows = dispatch.rows(rowCount);
        boolean anyNew = false;
        for (Map.Entry<Integer, Long> function : functionsOf(version).entrySet()) {
            int row = rowOf(Objects.requireNonNull(stubs.get(function.getKey())));
            if (rows.get(row) == null) {
                rows.set(row, new Dispatch.Row(version, function.getValue()));
                anyNew = true;
            }
        }
        if (anyNew) {
            old.add(dispatch.publish(rows));
        }
        VersionImage image = Objects.requireNonNull(version.linkedImage().version());
        for (int entry = 0; entry < version.ids.length; entry++) {
            if (version.isBehindFront(entry)) {
                int row = rowOf(Objects.requireNonNull(stubs.get(version.ids[entry])));
                pointedTo.set(row, pointedTo.get(row) || image.takesAddressOf(entry));
                calledByVersions.set(row, calledByVersions.get(row) || image.callsStubOf(entry));
            }
        }
    }

    /** Reports the names that an incoming version lacks, and that something still needs. */
    void check(LinkUnit version, List<Problem> problems) {
        Set<Integer> functions = new HashSet<>();
        Set<Integer> variables = new HashSet<>();
        for (int entry = 0; entry < version.ids.length; entry++) {
            if (version.binding(entry) > SymbolList.BOUNDARY && version.wins(entry)) {
                (version.isFunction(entry) ? functions : variables).add(version.ids[entry]);
            }
        }
        Set<Integer> referenced = new HashSet<>();
        for (int entry = 0; entry < version.ids.length; entry++) {
            if (version.binding(entry) < SymbolList.GROUP) {
                referenced.add(version.ids[entry]);
            }
        }
        for (Map.Entry<Integer, Batch.Definition> stub : stubs.entrySet()) {
            String need =
                    functions.contains(stub.getKey()) || isShared(stub.getValue()) ? null : needFor(stub.getValue());
            if (need != null || (referenced.contains(stub.getKey()) && !isShared(stub.getValue()))) {
                problems.add(gone(version, stub.getKey(), "function", need));
            }
        }
        LinkUnit before = current();
        for (int entry = 0; entry < before.ids.length; entry++) {
            int id = before.ids[entry];
            boolean own =
                    before.binding(entry) > SymbolList.BOUNDARY && before.wins(entry) && !before.isBehindFront(entry);
            if (own
                    && !variables.contains(id)
                    && !functions.contains(id)
                    && (before.flags[entry] & SymbolList.VAGUE) != 0) {
                continue; // It stays in the old version for those that share it.
            }
            boolean used = before.holds(entry) || library.table.definer(id) == version || stubs.containsKey(id);
            used &= library.table.get(id, SymbolTable.BOUND) > 0;
            if (own && !variables.contains(id) && (used || (referenced.contains(id) && before.holds(entry)))) {
                problems.add(gone(
                        version,
                        id,
                        before.isFunction(entry) ? "function" : "variable",
                        used ? "linked code refers to it" : null));
            }
        }
    }

    /** An inline function that a compiler no longer emits has not changed, so its old copy serves. */
    private static boolean isShared(Batch.Definition stub) {
        return (((LinkUnit) stub.unit()).flags[stub.entry()] & SymbolList.VAGUE) != 0;
    }

    private @Nullable String needFor(Batch.Definition stub) {
        LinkUnit front = (LinkUnit) stub.unit();
        if (!front.isLinked()) {
            return null;
        } else if (library.table.get(front.ids[stub.entry()], SymbolTable.BOUND) > 0) {
            return "linked code refers to it";
        } else if (pointedTo.get(rowOf(stub))) {
            return "an earlier version made a pointer to it";
        }
        synchronized (session.progress) {
            return front.handedOut != null && front.handedOut.get(stub.entry()) ? "it has been looked up" : null;
        }
    }

    private Problem gone(LinkUnit version, int id, String kind, @Nullable String need) {
        String name = library.table.names.get(id);
        return version.origin()
                .problem(
                        Problem.Kind.UNDEFINED_SYMBOL,
                        name,
                        "no longer defines the " + kind + " '" + session.host.demangle(name) + "', and "
                                + (need == null ? "refers to it" : need));
    }

    @Override
    public void replace(Path file, StaticData data) {
        Origin origin = Origin.of(file.toString());
        replace(Input.read(origin, file), data);
    }

    @Override
    public void replace(String name, byte[] bytes, StaticData data) {
        replace(new Input(Origin.of(Objects.requireNonNull(name)), MemorySegment.ofArray(bytes.clone()), null), data);
    }

    private void replace(Input bytes, StaticData data) {
        Objects.requireNonNull(data);
        takeTurn();
        try {
            LinkUnit version = declare(read(bytes), data);
            boolean started = false;
            try {
                session.starter.start(new Linking(library, Linking.Goal.INITIALIZED).linkUnit(version));
                started = true;
            } finally {
                if (!started) {
                    abandon(version);
                }
            }
            switchTo(version, data);
        } finally {
            session.progress.finish(turn);
        }
    }

    private void takeTurn() {
        synchronized (session.progress) {
            input.checkOpen();
            while (turn.owner != null) {
                session.progress.await(turn);
            }
            turn.owner = Thread.currentThread();
        }
        if (session.program() != null) {
            session.services.linker().shareProcess();
        }
    }

    private LinkUnit declare(InputExpander.Piece piece, StaticData data) {
        session.lock(library);
        try {
            input.checkOpen();
            library.fixFormat(piece.format(), piece.origin());
            LinkUnit before = current();
            LinkUnit version = new LinkUnit(
                    input, piece.origin(), (Definitions) piece.contents(), before.position, before.searchesFrom);
            version.fronts = this;
            step = new Step(version, data);
            input.units.add(version);
            List<Problem> conflicts = library.admit(version, false);
            conflicts = conflicts.isEmpty() ? library.namedLibraries.attach(version) : conflicts;
            library.pendingEager.remove(version);
            library.pendingEager.remove(before);
            if (!conflicts.isEmpty()) {
                expel(version);
                throw new LinkException(conflicts, null);
            }
            library.archives.objectAdded();
            session.inputsChanged();
            return version;
        } finally {
            session.unlock();
        }
    }

    /** Takes back a version that was not linked. */
    private void expel(LinkUnit version) {
        step = null;
        if (!version.closed) {
            input.units.remove(version);
            library.expel(version);
            if (current().eager && !current().isLinked()) {
                library.pendingEager.add(current());
            }
            library.recover();
            library.archives.dropUnreachedMembers();
        }
    }

    /** A version that failed to start may have left pointers to itself, and so becomes an old one. */
    private void abandon(LinkUnit version) {
        session.lock(library);
        try {
            if (!version.isLinked() || version.closed) {
                expel(version);
                return;
            }
            step = null;
            List<Dispatch.@Nullable Row> rows = dispatch.rows(rowCount);
            for (Batch.Definition stub : List.copyOf(stubs.values())) {
                Dispatch.Row row = rows.get(rowOf(stub));
                if (row != null && row.version() == version) {
                    withdraw(stub, rows);
                }
            }
            old.add(dispatch.publish(rows));
            // What was made for it has failed with it, and nothing may wait for that.
            for (LinkUnit front : List.copyOf(units)) {
                if (front.startGroup == version.startGroup) {
                    Dependencies.cut(front, new ArrayList<>());
                    units.remove(front);
                    firstRows.remove(front);
                }
            }
            synchronized (session.progress) {
                library.unsettled.remove(version.startGroup);
            }
            retire(version, current());
            old.add(version);
        } finally {
            session.unlock();
        }
    }

    private void switchTo(LinkUnit version, StaticData data) {
        session.lock(library);
        try {
            step = null;
            input.checkOpen();
            Map<Integer, Long> functions = functionsOf(version);
            List<Dispatch.@Nullable Row> rows = dispatch.rows(rowCount);
            for (Map.Entry<Integer, Batch.Definition> stub : List.copyOf(stubs.entrySet())) {
                Long address = functions.get(stub.getKey());
                if (address != null) {
                    rows.set(rowOf(stub.getValue()), new Dispatch.Row(version, address));
                } else if (needFor(stub.getValue()) == null
                        && !refersTo(version, stub.getKey())
                        && !calledByVersions.get(rowOf(stub.getValue()))) {
                    withdraw(stub.getValue(), rows);
                }
            }
            old.add(dispatch.publish(rows));
            LinkUnit before = current();
            current = version;
            if (before.isLinked()) {
                retire(before, version);
                old.add(before);
                if (data == StaticData.FRESH) {
                    old.beginLine(version.serial);
                }
            } else {
                input.units.remove(before);
                library.expel(before);
                library.recover();
            }
        } finally {
            session.unlock();
        }
    }

    private static boolean refersTo(LinkUnit version, int id) {
        for (int own : version.ids) {
            if (own == id) {
                return true;
            }
        }
        return false;
    }

    private void withdraw(Batch.Definition stub, List<Dispatch.@Nullable Row> rows) {
        LinkUnit front = (LinkUnit) stub.unit();
        rows.set(rowOf(stub), null);
        stubs.remove(front.ids[stub.entry()]);
        library.resolver.withdrawOne(front, stub.entry());
    }

    /** Takes a version's names away. Its memory, and its hold on what it needs, stay. */
    private void retire(LinkUnit version, LinkUnit heir) {
        for (LinkUnit front : units) {
            Dependencies.point(front, heir);
        }
        Dependencies.unbind(version);
        synchronized (library.table) {
            for (int entry = 0; entry < version.ids.length; entry++) {
                if (version.binding(entry) > SymbolList.BOUNDARY && version.holds(entry)) {
                    library.shadows.forgetAnswers(version.ids[entry]);
                }
            }
            library.resolver.withdrawUnshared(version);
        }
        library.recover();
        session.inputsChanged();
    }

    @Override
    public MemoryUse reclaim() {
        takeTurn();
        try {
            return old.reclaim(input);
        } finally {
            session.progress.finish(turn);
        }
    }

    @Override
    public MemoryUse discardOldVersions() {
        takeTurn();
        try {
            return old.discard(input, current());
        } finally {
            session.progress.finish(turn);
        }
    }

    @Override
    public String name() {
        return input.name();
    }

    @Override
    public Optional<String> initializerSymbol() {
        session.lockToRead();
        try {
            input.checkOpen();
            return current().initializerSymbol();
        } finally {
            session.unlock();
        }
    }

    @Override
    public Lease lease() {
        return input.lease();
    }

    @Override
    public void close() {
        input.close();
    }

    @Override
    public boolean closeWhenIdle(Duration timeout) throws InterruptedException {
        return input.closeWhenIdle(timeout);
    }

    @Override
    public String toString() {
        return name();
    }
}
