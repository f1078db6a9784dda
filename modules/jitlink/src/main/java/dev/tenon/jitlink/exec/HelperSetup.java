package dev.tenon.jitlink.exec;

import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.UnloadCleanups.Stage;
import dev.tenon.core.spi.Platform.PlatformUnit;
import dev.tenon.host.Executor;
import dev.tenon.jitlink.layout.ObjectImage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Connects Tenon's helpers in C to their session as they are linked: the hook of {@code dlsym}, what the C library's
 * {@code exit} is to do, and the cleanups that stop the session's code if Tenon's class loader goes first.
 */
public final class HelperSetup {
    // The values of enum exit_policy in unit.h.
    private static final long SHUTDOWN_HOOK_RUNS_HANDLERS = 0;
    private static final long EXIT_RUNS_HANDLERS = 1;
    private static final long HANDLERS_ARE_ABANDONED = 2;

    private final Execution execution;
    private @Nullable EmbeddedLookups lookups;
    private long exitPolicy = SHUTDOWN_HOOK_RUNS_HANDLERS;

    /** The address of the variable in jvm_state.c, while that is linked; otherwise 0. */
    private long exitPolicyAddress;

    /** A helper is freed when nothing refers to it, and is linked again when something does. */
    private final class ForgetAddress implements Runnable {
        private final long address;

        ForgetAddress(long address) {
            this.address = address;
        }

        @Override
        public void run() {
            synchronized (HelperSetup.this) {
                exitPolicyAddress = exitPolicyAddress == address ? 0 : exitPolicyAddress;
            }
        }
    }

    private record Call(Executor executor, long function) implements Runnable {
        @Override
        public void run() {
            executor.call(function, 0, 0, 0, 0);
        }
    }

    HelperSetup(Execution execution) {
        this.execution = execution;
    }

    /** Sets up these units of Tenon's helpers, which are about to start. May be repeated. */
    public void install(List<? extends PlatformUnit> units) {
        for (PlatformUnit helper : units) {
            BatchUnit unit = (BatchUnit) helper;
            for (int entry = 0; entry < unit.entries(); entry++) {
                if (unit.wins(entry) && unit.image() instanceof ObjectImage image) {
                    install(unit.nameOf(entry), image, image.addressOf(entry));
                }
            }
        }
    }

    private synchronized void install(String name, ObjectImage image, long address) {
        switch (name) {
            case "__tenon_lookup_hook" -> {
                lookups = lookups == null ? new EmbeddedLookups(execution) : lookups;
                execution.executor().putLong(address, lookups.hook());
            }
            case "__tenon_exit_policy" -> {
                image.beforeRelease(new ForgetAddress(address));
                exitPolicyAddress = address;
                setExitPolicy(exitPolicy);
            }
            case "__tenon_await_threads" -> callOnUnload(Stage.THREADS, image, address);
            case "__tenon_run_handlers" -> callOnUnload(Stage.DESTRUCTORS, image, address);
            case "__tenon_threads_pending" -> callOnUnload(Stage.DESTROYED, image, address);
            case "__tenon_forget_keys" -> callOnUnload(Stage.REGISTRATIONS, image, address);
            case "__tenon_before_release" -> image.beforeRelease(new Call(execution.executor(), address));
            default -> {}
        }
    }

    private void callOnUnload(Stage stage, ObjectImage image, long function) {
        image.reserveCleanup();
        image.cancelOnRelease(execution.executor().callOnUnload(stage, function));
    }

    /** See {@link dev.tenon.core.link.Linker#leaveExitToProcess}. It cannot take {@link #abandonDestructors} back. */
    public synchronized void leaveExitToProcess(boolean leave) {
        if (exitPolicy != HANDLERS_ARE_ABANDONED) {
            setExitPolicy(leave ? EXIT_RUNS_HANDLERS : SHUTDOWN_HOOK_RUNS_HANDLERS);
        }
    }

    /** See {@link dev.tenon.core.link.Linker#abandonDestructors}. */
    public synchronized void abandonDestructors() {
        setExitPolicy(HANDLERS_ARE_ABANDONED);
    }

    private void setExitPolicy(long policy) {
        exitPolicy = policy;
        if (exitPolicyAddress != 0) {
            execution.executor().putLong(exitPolicyAddress, policy);
        }
    }
}
