package dev.tenon.core.jvm;

import dev.tenon.core.lifetime.CloseRequest;
import dev.tenon.core.lifetime.LibraryOrder;
import dev.tenon.core.lifetime.Node;
import dev.tenon.core.lifetime.Unloader;
import dev.tenon.core.symbols.Namespace;
import dev.tenon.core.symbols.SessionCore;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Spares what class loaders hold when a library or a session is closed, and finishes the close after the last has gone. */
public final class SessionExports {
    final SessionCore session;
    final Unloader unloader;

    private final HookRegistration exitHook;
    private final Supplier<Upcalls> upcalls;
    /** The libraries that class loaders hold. Guarded by the link lock. */
    private final Set<Namespace> exported = new HashSet<>();
    /** The session's close, if that has been put off. */
    private volatile @Nullable Runnable closeDue;

    public SessionExports(
            SessionCore session, Unloader unloader, HookRegistration exitHook, Supplier<Upcalls> upcalls) {
        this.session = session;
        this.unloader = unloader;
        this.exitHook = exitHook;
        this.upcalls = upcalls;
    }

    public boolean isClosePutOff() {
        return closeDue != null;
    }

    /**
     * If any library is exported, closes those that no export can come to need, and returns true.
     *
     * @param close what to run again when an export has ended
     */
    public boolean putsOffClose(Runnable close, boolean patient) {
        for (List<Namespace> unheld = unheld(); unheld != null; unheld = unheld()) {
            if (closeDue != null && unheld.isEmpty()) {
                return true;
            }
            unloader.close(CloseRequest.ofLibraries(unheld), patient);
            closeDue = close;
            session.reader.restCompiler();
            if (!unheld.isEmpty() && unheld.stream().anyMatch(library -> !library.isClosed())) {
                return true; // This thread is in the destructors of one.
            }
        }
        return false;
    }

    /** The user's libraries that no export can come to need; or null if there is no export. */
    private @Nullable List<Namespace> unheld() {
        session.lock.refuseReentry();
        session.lock.lock();
        try {
            if (exported.isEmpty()) {
                return null;
            }
            Set<Namespace> held = new HashSet<>(LibraryOrder.reachedFrom(exported));
            held.addAll(Node.librariesReachedFrom(held));
            List<Namespace> unheld = new ArrayList<>();
            for (Namespace library : session.libraries) {
                if (!library.isRuntime && !held.contains(library)) {
                    unheld.add(library);
                }
            }
            return unheld;
        } finally {
            session.lock.unlock();
        }
    }

    /** Needs the link lock. */
    void setExported(Namespace library, boolean isExported) {
        if (isExported) {
            exported.add(library);
        } else {
            exported.remove(library);
        }
    }

    void added(Class<?> caller) {
        upcalls.get().handOver(caller);
        exitHook.noteExport();
    }

    /** A library has lost its last class loader. */
    void ended() {
        Runnable close = closeDue;
        if (close != null) {
            unloader.postponed.closeWhenAllowed(close);
        }
    }
}
