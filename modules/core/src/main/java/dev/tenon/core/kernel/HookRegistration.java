package dev.tenon.core.kernel;

import dev.tenon.core.link.Loaders;
import dev.tenon.core.link.UnloadCleanups;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a session has a shutdown hook. One that has exported code does without: an application's own hooks may
 * still call that code, so its destructors are left to the process's exit, as those of a JNI library are. Only if they
 * might call Java, which is fatal by then, does the hook stay.
 */
final class HookRegistration {
    private final LinkSession session;
    private final ExitHook task;
    private @Nullable Thread hook;
    private long clause = UnloadCleanups.NONE;
    private boolean wanted;
    private boolean exported;
    private Need need = Need.NOTHING;

    /** What the session's destructors may need to be there still. */
    enum Need {
        NOTHING,
        /** For the user's upcalls. The hook does not hold Tenon, and they return zero if that has gone. */
        JVM,
        /** For a lazy function's first call, which nothing can stand in for. The hook holds Tenon. */
        TENON
    }

    HookRegistration(LinkSession session) {
        this.session = session;
        this.task = new ExitHook(session);
    }

    synchronized void install() {
        wanted = true;
        add(task);
    }

    synchronized void noteExport() {
        if (!exported) {
            exported = true;
            reconsider();
        }
    }

    synchronized void require(Need more) {
        if (more.compareTo(need) > 0) {
            need = more;
            reconsider();
        }
    }

    synchronized void remove() {
        wanted = false;
        withdraw();
    }

    private void reconsider() {
        if (wanted && exported && withdraw()) {
            session.services.linker().leaveExitToProcess(need == Need.NOTHING);
            if (need != Need.NOTHING) {
                add(need == Need.JVM ? Loaders.weakly(task) : task);
            }
        }
    }

    private void add(Runnable action) {
        Thread thread = Loaders.thread("tenon-exit", action);
        try {
            Runtime.getRuntime().addShutdownHook(thread);
        } catch (IllegalStateException shuttingDown) {
            return; // Then only closing the session runs its destructors.
        }
        hook = thread;
        if (exported && UnloadCleanups.isEnabled()) {
            clause = UnloadCleanups.register(
                    UnloadCleanups.Stage.HOOKS,
                    Loaders.method(Runtime.class, "removeShutdownHook", Thread.class),
                    Runtime.getRuntime(),
                    thread);
        }
    }

    /** Returns false if it is too late. */
    private boolean withdraw() {
        try {
            if (hook != null) {
                Runtime.getRuntime().removeShutdownHook(hook);
                UnloadCleanups.cancel(clause);
                hook = null;
            }
            return true;
        } catch (IllegalStateException shuttingDown) {
            return false;
        }
    }
}
