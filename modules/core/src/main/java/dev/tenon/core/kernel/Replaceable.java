package dev.tenon.core.kernel;

import dev.tenon.core.Lease;
import dev.tenon.core.LinkException;
import dev.tenon.core.MemoryUse;
import dev.tenon.core.Problem;
import dev.tenon.core.ReplaceableUnit;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Contents;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.Intermediate;
import dev.tenon.core.link.Relocatable;
import dev.tenon.core.link.StubDefinitions;
import dev.tenon.core.link.SymbolList;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A unit with versions. Each is a unit of the one input, and their functions share the stubs of its fronts. */
public final class Replaceable extends Fronts implements ReplaceableUnit {
    final AddedInput input;
    /** Owned by the thread that replaces the unit or frees its old versions. */
    final Progress.Task turn;

    private final SessionLibrary library;
    private final LinkSession session;

    // Guarded by the link lock.
    final StubRows rows;

    private final OldVersions old;
    private @Nullable LinkUnit current;
    private @Nullable IncomingVersion incoming;

    Replaceable(AddedInput input) {
        this.input = input;
        library = input.library;
        session = library.session;
        turn = new Progress.Task("the replacement of", input.name());
        Dispatch dispatch = new Dispatch();
        rows = new StubRows(library, stubs, dispatch);
        old = new OldVersions(library, dispatch);
    }

    /** Reads a version, which must be one object or module. */
    InputExpander.Piece read(Input bytes) {
        InputExpander read = new InputExpander(library);
        read.input(bytes, Options.ForInput.DEFAULT);
        for (FileInUse file : read.files) {
            file.close();
        }
        List<InputExpander.Piece> pieces = read.pieces();
        Contents contents =
                pieces.size() == 1 && read.files.isEmpty() ? pieces.getFirst().contents() : null;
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
        return incoming != null && incoming.unit == version;
    }

    boolean supersedes(LinkUnit version, LinkUnit other) {
        return isIncoming(version) && other == current;
    }

    /** Whether another thread is between two versions, so that neither can be linked by this one. */
    boolean isChangingElsewhere() {
        return incoming != null && !Thread.currentThread().equals(turn.owner);
    }

    IncomingVersion successionOf(LinkUnit version) {
        return incoming != null && incoming.unit == version
                ? incoming
                : new IncomingVersion(version, version, StaticData.FRESH);
    }

    /** Checks a version that is about to be linked, and gives its new functions their stubs. */
    void prepare(LinkUnit version, List<Problem> problems) {
        if (incoming != null && incoming.unit == version) {
            incoming.check(stubs, rows, problems);
        }
        extend(version);
    }

    @Override
    StubDefinitions.Route route(int entries) {
        return rows.allocate(entries);
    }

    @Override
    void frontLeft(LinkUnit front, StubDefinitions.Route route) {
        rows.giveBack(route, front.ids.length);
    }

    @Override
    LinkUnit neededBody() {
        return incoming != null ? incoming.unit : current();
    }

    @Override
    void bodyLinked(LinkUnit version) {
        rows.open(version);
        for (BatchUnit lender :
                Objects.requireNonNull(version.linkedImage().version()).lenders()) {
            Dependencies.share(version, (LinkUnit) lender);
        }
    }

    @Override
    public void replace(Path file, StaticData data) {
        replace(Input.read(file), data);
    }

    @Override
    public void replace(String name, byte[] bytes, StaticData data) {
        replace(Input.copyOf(name, bytes), data);
    }

    private void replace(Input bytes, StaticData data) {
        Objects.requireNonNull(data);
        takeTurn();
        try {
            InputExpander.Piece piece = read(bytes);
            LinkUnit version = null;
            boolean started = false;
            try {
                List<StartGroup> groups;
                boolean inLine = joinLine((Definitions) piece.contents());
                try {
                    version = declare(piece, data);
                    groups = new Linking(library, Linking.Goal.INITIALIZED).linkUnit(version);
                } finally {
                    if (inLine) {
                        session.progress.finish(session.variablesChanging);
                    }
                }
                session.starter.start(groups);
                started = true;
            } finally {
                if (!started && version != null) {
                    abandon(version);
                }
            }
            switchTo(version, data);
        } finally {
            session.progress.finish(turn);
        }
    }

    /**
     * A version that is declared holds the names of its variables. Two that use each other's would each wait for the
     * other, so they are linked one after the other. Says whether this thread has to leave the line afterwards.
     */
    private boolean joinLine(Definitions version) {
        SymbolList symbols = version.symbols();
        for (int entry = 0; entry < symbols.count(); entry++) {
            int flags = symbols.flags(entry);
            if ((flags & SymbolList.BINDING) > SymbolList.START_STOP && (flags & SymbolList.FUNCTION) == 0) {
                boolean outermost = !Thread.currentThread().equals(session.variablesChanging.owner);
                if (outermost) {
                    session.progress.claim(session.variablesChanging);
                }
                return outermost;
            }
        }
        return false;
    }

    private void takeTurn() {
        synchronized (session.progress) {
            input.checkOpen();
        }
        if (session.program() != null) {
            session.services.linker().shareProcess();
        }
        session.progress.claim(turn);
    }

    private LinkUnit declare(InputExpander.Piece piece, StaticData data) {
        session.lock(library);
        try {
            input.checkOpen();
            library.format.fix(piece.format(), piece.origin());
            LinkUnit before = current();
            LinkUnit version = new LinkUnit(
                    input, piece.origin(), (Definitions) piece.contents(), before.position, before.searchesFrom);
            version.fronts = this;
            incoming = new IncomingVersion(version, before, data);
            input.units.add(version);
            List<Problem> conflicts = library.units.admit(version, false);
            conflicts = conflicts.isEmpty() ? library.namedLibraries.attach(version) : conflicts;
            library.units.pendingEager.remove(version);
            library.units.pendingEager.remove(before);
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
        stayWithCurrent();
        if (!version.closed) {
            input.units.remove(version);
            library.units.expel(version);
            library.units.recover();
            library.archives.dropUnreachedMembers();
        }
    }

    private void stayWithCurrent() {
        incoming = null;
        if (current().eager && !current().isLinked() && !current().closed) {
            library.units.pendingEager.add(current());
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
            stayWithCurrent();
            rows.withdrawFunctionsOf(version);
            // What was made for it has failed with it, and nothing may wait for that.
            for (LinkUnit front : List.copyOf(units)) {
                if (front.startGroup == version.startGroup) {
                    Dependencies.cut(front, new ArrayList<>());
                    units.remove(front);
                }
            }
            synchronized (session.progress) {
                library.unsettled.remove(version.startGroup);
            }
            retire(version, false);
        } finally {
            session.unlock();
        }
    }

    private void switchTo(LinkUnit version, StaticData data) {
        session.lock(library);
        try {
            incoming = null;
            input.checkOpen();
            rows.switchTo(version);
            LinkUnit before = current();
            current = version;
            if (before.isLinked()) {
                retire(before, true);
                if (data == StaticData.FRESH) {
                    old.beginLine(version.serial);
                }
            } else {
                input.units.remove(before);
                library.units.expel(before);
                library.units.recover();
                session.inputsChanged();
            }
        } finally {
            session.unlock();
        }
    }

    /** Takes a version's names away. Its memory, and its hold on what it needs, stay. */
    private void retire(LinkUnit version, boolean started) {
        List<LinkUnit> holders = rows.holdersOfOrphans();
        for (LinkUnit front : units) {
            Dependencies.point(front, current(), holders);
        }
        Dependencies.unbind(version);
        synchronized (library.table) {
            for (int entry = 0; entry < version.ids.length; entry++) {
                if (version.binding(entry) > SymbolList.START_STOP && version.holds(entry)) {
                    library.shadows.forgetAnswers(version.ids[entry]);
                }
            }
            if (started) {
                library.resolver.withdrawUnshared(version);
            } else {
                library.resolver.withdraw(version);
            }
        }
        library.units.recover();
        session.inputsChanged();
        old.add(version);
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
            return old.discard(input);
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
