package dev.tenon.core.live;

import static dev.tenon.core.link.SymbolList.BINDING;
import static dev.tenon.core.link.SymbolList.START_STOP;

import dev.tenon.core.MemoryUse;
import dev.tenon.core.Problem;
import dev.tenon.core.ReplaceableUnit.StaticData;
import dev.tenon.core.batch.Linkings;
import dev.tenon.core.batch.Request;
import dev.tenon.core.input.FileInUse;
import dev.tenon.core.input.InputExpander;
import dev.tenon.core.input.Piece;
import dev.tenon.core.lifetime.StartGroup;
import dev.tenon.core.lifetime.Unloader;
import dev.tenon.core.link.Contents;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.Intermediate;
import dev.tenon.core.link.NoProof;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.Relocatable;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.support.LinkLock;
import dev.tenon.core.support.Options.ForInput;
import dev.tenon.core.support.Task;
import dev.tenon.core.symbols.AddedInput;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import dev.tenon.core.symbols.SessionCore;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An input with versions: replaces it, and frees what it has replaced. One thread at a time has the turn to. */
public final class Replaceable {
    private final Namespace library;
    private final SessionCore session;
    private final Linkings linkings;
    private final Task variablesChanging;
    private final Versions versions;
    private final AddedInput input;

    /**
     * The caller appends its {@link #input}.
     *
     * @param variablesChanging the session's, which is owned by the thread that links a version with global variables
     */
    public Replaceable(
            Namespace library,
            String name,
            ForInput options,
            Linkings linkings,
            Unloader unloader,
            Task variablesChanging) {
        this.library = library;
        this.session = library.session;
        this.linkings = linkings;
        this.variablesChanging = variablesChanging;
        versions = new Versions(library, unloader, name);
        input = new AddedInput(library, name, options, List.of(), List.of(versions));
    }

    public AddedInput input() {
        return input;
    }

    /** Reads a version, which must be one object or module. */
    public static Piece read(Namespace library, Input bytes) {
        InputExpander read = new InputExpander(library.format);
        read.input(bytes, ForInput.DEFAULT);
        for (FileInUse file : read.files()) {
            file.close();
        }
        List<Piece> pieces = read.pieces();
        Contents contents =
                pieces.size() == 1 && read.files().isEmpty() ? pieces.getFirst().contents() : null;
        if (contents instanceof Relocatable || contents instanceof Intermediate) {
            return pieces.getFirst();
        }
        throw bytes.origin()
                .error(Problem.Kind.UNSUPPORTED, "only one object or one module of LLVM IR can be replaceable");
    }

    public void replace(Input bytes, StaticData data) {
        Objects.requireNonNull(data);
        Ending ending = new Ending(data);
        takeTurn();
        try {
            session.lock.refuseReentry();
            try {
                linkings.starter.start(link(read(library, bytes), data));
                ending.started = true;
            } finally {
                session.lock.lockAndComplete(ending);
            }
            if (!ending.switched) {
                input.checkOpen();
            }
        } finally {
            session.progress.finish(versions.turn);
        }
    }

    private List<StartGroup> link(Piece piece, StaticData data) {
        // A version that is declared holds the names of its variables. Two that use each other's would each wait for
        // the
        // other, so they are linked one after the other.
        boolean queues = hasVariables((Definitions) piece.contents()) && !variablesChanging.isOnThisThread();
        if (queues) {
            session.progress.claim(variablesChanging);
        }
        try {
            LinkUnit version;
            library.lockToChange();
            try {
                input.checkOpen();
                version = versions.declare(piece, data);
            } catch (RuntimeException | Error failure) {
                session.lock.complete(new Ending(data));
                throw failure;
            } finally {
                session.lock.unlock();
            }
            return linkings.begin(library, Request.forUnit(version)).link();
        } finally {
            if (queues) {
                session.progress.finish(variablesChanging);
            }
        }
    }

    private static boolean hasVariables(Definitions version) {
        SymbolList symbols = version.symbols();
        for (int entry = 0; entry < symbols.count(); entry++) {
            int flags = symbols.flags(entry);
            if ((flags & BINDING) > START_STOP && (flags & SymbolList.FUNCTION) == 0) {
                return true;
            }
        }
        return false;
    }

    /** Switches to the incoming version if it has started, and otherwise abandons it. */
    private final class Ending extends LinkLock.Step {
        private final StaticData data;
        private @Nullable LinkUnit version;
        private @Nullable LinkUnit before;
        boolean started;
        volatile boolean switched;

        Ending(StaticData data) {
            this.data = data;
        }

        @Override
        protected void run() {
            version = version == null ? versions.incoming() : version;
            before = before == null ? versions.current() : before;
            if (version != null && started && input.isOpen()) {
                versions.switchTo(version, before, data);
                switched = true;
            } else if (version != null) {
                versions.abandon(version);
            }
        }
    }

    public MemoryUse reclaim() {
        takeTurn();
        try {
            return versions.old.reclaim(input);
        } catch (NoProof _) {
            return versions.old.memory();
        } finally {
            session.progress.finish(versions.turn);
        }
    }

    public MemoryUse reclaimOrThrow() {
        takeTurn();
        try {
            return versions.old.reclaim(input);
        } catch (NoProof reason) {
            throw reason.toFailure(Origin.of(input.toString()));
        } finally {
            session.progress.finish(versions.turn);
        }
    }

    public MemoryUse discardOldVersions() {
        takeTurn();
        try {
            return versions.old.discard(input);
        } finally {
            session.progress.finish(versions.turn);
        }
    }

    private void takeTurn() {
        input.checkOpen();
        session.progress.claim(versions.turn);
    }

    public Optional<String> initializerSymbol() {
        session.lock.lockOrStartOver();
        try {
            input.checkOpen();
            return versions.current().initializerSymbol();
        } finally {
            session.lock.unlock();
        }
    }
}
