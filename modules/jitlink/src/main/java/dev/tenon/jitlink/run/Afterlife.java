package dev.tenon.jitlink.run;

import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.UnloadCleanups.Stage;
import dev.tenon.core.spi.Platform.PlatformUnit;
import dev.tenon.host.NativeHost;
import dev.tenon.host.NativeMemory;
import dev.tenon.jitlink.link.ObjectImage;
import java.util.List;

/** Sets Tenon's helpers up to stop a session's code when no Java can: after the JVM, or after Tenon's class loader. */
public final class Afterlife {
    private final NativeHost host;
    /** Where the variable of jvm_state.c is, once that is linked. */
    private long hookless;

    private boolean leftToProcess;

    /** A helper goes when nothing refers to it, and is linked again when something does. */
    private final class Forget implements Runnable {
        private final long address;

        Forget(long address) {
            this.address = address;
        }

        @Override
        public void run() {
            synchronized (Afterlife.this) {
                hookless = hookless == address ? 0 : hookless;
            }
        }
    }

    private record Call(NativeHost host, long function) implements Runnable {
        @Override
        public void run() {
            host.call(function, 0, 0, 0, 0);
        }
    }

    Afterlife(NativeHost host) {
        this.host = host;
    }

    /** Takes note of the names that matter among these units of Tenon's helpers. */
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
            case "__tenon_hookless" -> {
                hookless = address;
                image.beforeRelease(new Forget(address));
                leaveExitToProcess(leftToProcess);
            }
            case "__tenon_await_threads" -> image.revokeOnRelease(host.bequeathCall(Stage.THREADS, address));
            case "__tenon_run_handlers" -> image.revokeOnRelease(host.bequeathCall(Stage.DESTRUCTORS, address));
            case "__tenon_threads_pending" -> image.revokeOnRelease(host.bequeathCall(Stage.DESTROYED, address));
            case "__tenon_before_release" -> image.beforeRelease(new Call(host, address));
            default -> {}
        }
    }

    public synchronized void leaveExitToProcess(boolean leave) {
        leftToProcess = leave;
        if (hookless != 0) {
            NativeMemory.putLong(hookless, leave ? 1 : 0);
        }
    }
}
