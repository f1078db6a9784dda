package dev.tenon.core.session;

import dev.tenon.core.Library;
import dev.tenon.core.SymbolState;
import dev.tenon.core.batch.Request;
import dev.tenon.core.lifetime.Node;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Host;
import dev.tenon.core.link.Intermediate;
import dev.tenon.core.link.LibrarySettings;
import dev.tenon.core.link.LibrarySettings.RuntimeUse;
import dev.tenon.core.link.Linker;
import dev.tenon.core.link.ObjectPlatform.Supply;
import dev.tenon.core.link.SessionContext;
import dev.tenon.core.link.SessionContext.Program;
import dev.tenon.core.support.Interrupts;
import dev.tenon.core.support.Options;
import dev.tenon.core.support.Pinning;
import dev.tenon.core.symbols.ForeignLookups;
import dev.tenon.core.symbols.LinkOrder;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import dev.tenon.core.symbols.SessionCore;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A session as its platforms see it. */
final class PlatformView implements SessionContext {
    private final LinkSession session;
    private final SessionCore core;

    PlatformView(LinkSession session) {
        this.session = session;
        this.core = session.core;
    }

    private static Namespace namespaceOf(Library library) {
        return ((SessionLibrary) library).namespace();
    }

    @Override
    public Host host() {
        return core.host;
    }

    @Override
    public Linker linker() {
        return core.platforms.linker();
    }

    @Override
    public @Nullable Program program() {
        return core.program();
    }

    @Override
    public Library newRuntimeLibrary() {
        SessionLibrary library = new SessionLibrary(session, "the C runtime", Options.forLibrary(), true);
        session.unloader.register(library.namespace());
        return library;
    }

    @Override
    public Lock linkLock() {
        return core.lock;
    }

    @Override
    public boolean offers(Library library, String name) {
        Namespace own = namespaceOf(library);
        synchronized (own.table) {
            return own.exports(own.table.names.find(name));
        }
    }

    /** This serves {@code dlsym}, whose caller would take a cancelled link for a name that is not there. */
    @Override
    public long resolve(Library library, String name, boolean skipOwn) {
        Supplier<Long> search = new Supplier<>() {
            @Override
            public Long get() {
                return search((SessionLibrary) library, name, skipOwn);
            }
        };
        return Pinning.isNeeded() ? Pinning.call(() -> Interrupts.outlast(search)) : Interrupts.outlast(search);
    }

    private static long search(SessionLibrary library, String name, boolean skipOwn) {
        Namespace own = library.namespace();
        Optional<MemorySegment> found = skipOwn ? Optional.empty() : findIn(library, name);
        if (found.isPresent()) {
            return found.get().address();
        }
        for (LinkUnit shared : own.units.sharedLibraries) {
            long address = shared.isLinked() ? shared.linkedImage().addressOf(name) : BatchUnit.UNDEFINED;
            if (address != BatchUnit.UNDEFINED) {
                return address;
            }
        }
        for (LinkOrder.Entry other : own.linkOrder.entries()) {
            found = other.lookup() instanceof SessionLibrary linked
                            && linked.namespace().has(name)
                    ? findIn(linked, name)
                    : other.isGone() ? Optional.empty() : ForeignLookups.ask(other, name);
            if (found.isPresent()) {
                return found.get().address();
            }
        }
        RuntimeUse use = own.settings.runtime();
        Supply supply = use == RuntimeUse.NONE ? null : own.format.runtime().find(name, use, true);
        if (supply != null && supply.library() instanceof SessionLibrary archives && name.equals(supply.adapter())) {
            return archives.findOrThrow(name).address();
        }
        return supply == null ? 0 : supply.address();
    }

    private static Optional<MemorySegment> findIn(SessionLibrary library, String name) {
        Optional<MemorySegment> known = library.namespace().found.get(name);
        if (known != null) {
            return known;
        }
        return library.namespace().isOpen()
                ? library.lookups().findDeclared(name, SymbolState.INITIALIZED, true)
                : Optional.empty();
    }

    @Override
    public void compileAhead(Library library) {
        if (hasUnmaterialized()) {
            var _ = session.linkings
                    .begin(namespaceOf(library), Request.forLibrary(Request.Goal.MATERIALIZED))
                    .link();
        }
        core.reader.restCompiler();
    }

    /** Seeking a program's batch twice would cost a program that is all objects for nothing. */
    private boolean hasUnmaterialized() {
        core.lock.lock();
        try {
            for (Namespace library : core.libraries) {

                for (LinkUnit unit : library.units.pending) {
                    if (unit.definitions() instanceof Intermediate) {
                        return true;
                    }
                }
            }
            return false;
        } finally {
            core.lock.unlock();
        }
    }

    @Override
    public boolean linksWhileRunning() {
        return session.lazyCodeIfAny() != null || session.hasReplaceable();
    }

    @Override
    public boolean hasReplaceable() {
        return session.hasReplaceable();
    }

    @Override
    public LibrarySettings settingsOf(Library library) {
        return namespaceOf(library).settings;
    }

    @Override
    public List<? extends BatchUnit> linkedUnits() {
        return Pinning.isNeeded() ? Pinning.call(this::listLinkedUnits) : listLinkedUnits();
    }

    @Override
    public Set<? extends BatchUnit> reachedFrom(BatchUnit unit) {
        core.lock.lock();
        try {
            return Node.reachedFrom(List.of((LinkUnit) unit));
        } finally {
            core.lock.unlock();
        }
    }

    private List<LinkUnit> listLinkedUnits() {
        List<LinkUnit> linked = new ArrayList<>();
        core.lock.lock();
        try {
            for (Namespace library : core.libraries) {
                for (LinkUnit unit : library.units.all) {
                    if (unit.isLinked()) {
                        linked.add(unit);
                    }
                }
            }
        } finally {
            core.lock.unlock();
        }
        return linked;
    }
}
