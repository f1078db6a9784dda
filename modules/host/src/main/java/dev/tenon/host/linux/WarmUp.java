package dev.tenon.host.linux;

import dev.tenon.core.LinkException;
import dev.tenon.core.link.SecondCore;
import dev.tenon.host.NativeMemory;
import dev.tenon.host.common.ProcessHost;
import java.lang.foreign.Arena;
import java.util.concurrent.atomic.AtomicBoolean;

/** A JVM's first downcall takes longer than reading most inputs, so another core makes it meanwhile. */
final class WarmUp implements Runnable {
    private static final AtomicBoolean TAKEN = new AtomicBoolean();

    private WarmUp() {}

    static void takeOnce() {
        if (!TAKEN.getAndSet(true)) {
            SecondCore.offer(new WarmUp());
        }
    }

    @Override
    public void run() {
        try (Arena arena = Arena.ofConfined()) {
            ProcessHost.checkNativeAccess();
            CLibraryCheck.checkEarly();
            var _ = NativeMemory.getLong(arena.allocateFrom("a first word").address()) + Syscalls.PAGE;
        } catch (LinkException | LinkageError leftToTheFirstLink) {
            // That meets it too, unless there is none and Tenon's class loader has been closed.
        }
    }
}
