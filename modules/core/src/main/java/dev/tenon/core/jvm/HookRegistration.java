package dev.tenon.core.jvm;

import dev.tenon.core.lifetime.Unloader;
import dev.tenon.core.link.Loaders;
import dev.tenon.core.link.UnloadCleanups;
import dev.tenon.core.symbols.SessionCore;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a session has a shutdown hook. A hook keeps Tenon's class loader, so a session that has exported code does
 * without, and leaves its destructors to the process's exit as a JNI library does. Only if they might call Java, which is
 * too late by then, does the hook stay.
 */
public final class HookRegistration {
    private final SessionCore session;
    private final ExitHook task;
    private @Nullable Thread hook;
    private long cleanup = UnloadCleanups.NONE;
    private boolean wanted;
    private boolean exported;
    private Need need = Need.NOTHING;

    /** What the session's destructors may need to be there still. */
    public enum Need {
        NOTHING,
        /** For the user's upcalls. The hook does not hold Tenon, and they return zero if that has gone. */
        JVM,
        /** For a lazy function's first call, which nothing can stand in for. The hook holds Tenon. */
        TENON
    }

    public HookRegistration(SessionCore session, Unloader unloader) {
        this.session = session;
        this.task = new ExitHook(session.host, unloader);
    }

    public synchronized void install() {
        wanted = true;
        add(task);
    }

    synchronized void noteExport() {
        if (!exported) {
            exported = true;
            reconsider();
        }
    }

    public synchronized void require(Need more) {
        if (more.compareTo(need) > 0) {
            need = more;
            reconsider();
        }
    }

    public synchronized void remove() {
        wanted = false;
        withdraw();
    }

    private void reconsider() {
        if (wanted && exported && withdraw()) {
            session.platforms.linker().leaveExitToProcess(need == Need.NOTHING);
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
            task.run(); // That only arranges for later, so a session that a hook opens can be used.
            return;
        }
        hook = thread;
        if (exported && UnloadCleanups.isEnabled()) {
            cleanup = UnloadCleanups.register(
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
                UnloadCleanups.cancel(cleanup);
                hook = null;
            }
            return true;
        } catch (IllegalStateException shuttingDown) {
            return false;
        }
    }
}
