package dev.tenon.core.lifetime;

import dev.tenon.core.NativeCrashException;
import dev.tenon.core.symbols.LinkUnit;

/** What a close asks of a unit's image. An executor that has crashed has taken its part along, so none of this fails for that. */
final class Remains {
    private Remains() {}

    static boolean isAwaited(LinkUnit unit) {
        try {
            return unit.linkedImage().isAwaited();
        } catch (NativeCrashException _) {
            return false;
        }
    }

    static boolean isRunByThread(LinkUnit unit) {
        try {
            return unit.linkedImage().isRunByThread();
        } catch (NativeCrashException _) {
            return false;
        }
    }

    static void retire(LinkUnit unit) {
        try {
            unit.linkedImage().retire();
        } catch (NativeCrashException _) {
            // No thread is left to retire.
        }
    }

    static void release(LinkUnit unit) {
        try {
            unit.linkedImage().release();
        } catch (NativeCrashException _) {
            // The JVM's views of its memory go with the session.
        }
    }
}
