package dev.tenon.core.kernel;

import dev.tenon.core.Library;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Host;
import dev.tenon.core.link.LibrarySettings;
import dev.tenon.core.link.LibrarySettings.RuntimeUse;
import dev.tenon.core.link.Linker;
import dev.tenon.core.link.ObjectPlatform.Supply;
import dev.tenon.core.link.SessionContext;
import dev.tenon.core.link.SessionContext.Program;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/** A session as its platforms see it. */
final class PlatformView implements SessionContext {
    private final LinkSession session;

    PlatformView(LinkSession session) {
        this.session = session;
    }

    @Override
    public Host host() {
        return session.host;
    }

    @Override
    public Linker linker() {
        return session.services.linker();
    }

    @Override
    public @Nullable Program program() {
        return session.program();
    }

    @Override
    public Library newRuntimeLibrary() {
        return session.register(new SessionLibrary(session, "the C runtime", Options.forLibrary(), true));
    }

    @Override
    public Lock linkLock() {
        return session.linkLock;
    }

    @Override
    public boolean offers(Library library, String name) {
        SessionLibrary own = (SessionLibrary) library;
        synchronized (own.table) {
            return own.exports(own.table.names.find(name));
        }
    }

    @Override
    public long resolve(Library library, String name, boolean skipOwn) {
        SessionLibrary own = (SessionLibrary) library;
        Optional<MemorySegment> found = skipOwn || own.closed || !own.has(name) ? Optional.empty() : own.find(name);
        if (found.isPresent()) {
            return found.get().address();
        }
        for (LinkUnit shared : own.units.sharedLibraries) {
            long address = shared.isLinked() ? shared.linkedImage().addressOf(name) : BatchUnit.UNDEFINED;
            if (address != BatchUnit.UNDEFINED) {
                return address;
            }
        }
        for (SymbolLookup lookup : own.linkOrder) {
            found = lookup instanceof SessionLibrary other && other.closed ? Optional.empty() : lookup.find(name);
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

    @Override
    public void compileAhead(Library library) {
        if (session.hasIntermediate) {
            new Linking((SessionLibrary) library, Linking.Goal.PRODUCED).linkEverything();
        }
        session.reader.restCompiler();
    }

    @Override
    public boolean linksWhileRunning() {
        return session.hasLazy || session.hasReplaceable;
    }

    @Override
    public LibrarySettings settingsOf(Library library) {
        return ((SessionLibrary) library).settings;
    }

    @Override
    public List<? extends BatchUnit> linkedUnits() {
        List<LinkUnit> linked = new ArrayList<>();
        session.lockToRead();
        try {
            for (SessionLibrary one : session.libraries) {
                for (LinkUnit unit : one.units.all) {
                    if (unit.isLinked()) {
                        linked.add(unit);
                    }
                }
            }
        } finally {
            session.unlock();
        }
        return linked;
    }
}
