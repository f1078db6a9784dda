package dev.tenon.core.kernel;

import dev.tenon.core.kernel.Unloader.Request;
import java.lang.foreign.SymbolLookup;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;

/** Spares what class loaders hold when a library or a session is closed, and finishes the close after them. */
final class SessionExports {
    private final LinkSession session;
    private final AtomicBoolean retryDue = new AtomicBoolean();
    private volatile boolean closePutOff;

    SessionExports(LinkSession session) {
        this.session = session;
    }

    /** Closes all that no class loader holds. */
    void closeSession() {
        List<SessionLibrary> unheld = new ArrayList<>();
        if (!findUnheld(unheld)) {
            session.unloader.close(new Request(List.of(), List.of(), true));
            return;
        }
        session.unloader.close(new Request(List.of(), unheld, false));
        closePutOff = true;
        session.reader.restCompiler();
        if (!findUnheld(unheld)) {
            retryDue.set(true); // The last export ended meanwhile.
            retry();
        }
    }

    /** Lists the user's libraries that no export can come to need, and says whether there is any export. */
    private boolean findUnheld(List<SessionLibrary> unheld) {
        session.lock(null);
        try {
            Set<SessionLibrary> held = new HashSet<>();
            for (SessionLibrary library : session.libraries) {
                if (library.exporter.isExported()) {
                    addWithLinkOrder(library, held);
                }
            }
            for (SessionLibrary library : session.libraries) {
                if (!held.contains(library) && !library.isRuntime) {
                    unheld.add(library);
                }
            }
            return !held.isEmpty();
        } finally {
            session.unlock();
        }
    }

    private void addWithLinkOrder(SessionLibrary library, Set<SessionLibrary> held) {
        if (library.session == session && held.add(library)) {
            for (SymbolLookup lookup : library.linkOrder) {
                if (lookup instanceof SessionLibrary other) {
                    addWithLinkOrder(other, held);
                }
            }
        }
    }

    boolean isClosePutOff() {
        return closePutOff;
    }

    void added(Class<?> caller) {
        session.upcalls.handOver(caller);
        session.exitHook.noteExport();
        session.reader.restCompiler(); // Its threads would hold Tenon's class loader.
    }

    /** A library has lost its last class loader. The next {@link #retry} goes on with a close that was put off. */
    void ended() {
        retryDue.set(true);
    }

    void retry() {
        if (closePutOff && retryDue.getAndSet(false)) {
            try {
                closeSession();
            } catch (IllegalStateException stillUsed) {
                retryDue.set(true);
            }
        }
    }
}
