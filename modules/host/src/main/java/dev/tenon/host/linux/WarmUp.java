package dev.tenon.host.linux;

import dev.tenon.core.LinkException;
import dev.tenon.core.link.SecondCore;
import dev.tenon.host.common.ProcessHost;

/** A JVM's first downcall takes longer than reading most inputs, so another core makes it meanwhile. */
final class WarmUp implements Runnable {
    private static volatile boolean taken;

    private WarmUp() {}

    static void takeOnce() {
        if (!taken) {
            taken = true;
            SecondCore.offerOnce(new WarmUp());
        }
    }

    @Override
    public void run() {
        try {
            ProcessHost.checkNativeAccess();
            CLibraryCheck.checkEarly();
            var _ = Syscalls.PAGE;
        } catch (LinkException | LinkageError leftToTheFirstLink) {
            // That meets it too, unless there is none and Tenon's class loader has been closed.
        }
    }
}
