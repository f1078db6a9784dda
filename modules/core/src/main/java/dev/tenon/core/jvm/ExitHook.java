package dev.tenon.core.jvm;

import dev.tenon.core.lifetime.ExitStop;
import dev.tenon.core.lifetime.Unloader;
import dev.tenon.core.link.Host;
import dev.tenon.core.support.Pinning;
import java.util.ArrayList;
import java.util.List;

/**
 * Has a session's destructors run when the JVM shuts down: after the application's own hooks, which may still call the code,
 * and while upcalls still work. The C library would run them only after the JVM has gone.
 */
final class ExitHook implements Runnable {
    /** The sessions of a JVM that is shutting down. They stop together, since one may use another's code. */
    private static final List<Unloader> EXITING = new ArrayList<>();

    private final Host host;
    private final Unloader unloader;

    ExitHook(Host host, Unloader unloader) {
        this.host = host;
        this.unloader = unloader;
    }

    @Override
    public void run() {
        synchronized (EXITING) {
            EXITING.add(unloader);
        }
        host.afterShutdownHooks(ExitHook::stopAll);
    }

    private static void stopAll() {
        List<Unloader> sessions;
        synchronized (EXITING) {
            sessions = List.copyOf(EXITING);
            EXITING.clear();
        }
        Pinning.run(() -> ExitStop.stop(sessions));
    }
}
