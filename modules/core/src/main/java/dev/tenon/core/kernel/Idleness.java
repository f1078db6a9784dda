package dev.tenon.core.kernel;

import dev.tenon.core.Problem;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Whether code is out of use, so that it may close; and waiting until it is. */
final class Idleness {
    private static final long MAX_PAUSE_NANOS = 10_000_000;

    private Idleness() {}

    /** A refusal that waiting may cure. */
    static final class InUse extends IllegalStateException {
        private static final long serialVersionUID = 1;

        InUse(String message) {
            super(Problem.printable(message));
        }
    }

    /** Polls, since an arena cannot say when its last call has returned. */
    static boolean whenIdle(Runnable close, Duration timeout) throws InterruptedException {
        long allowed = TimeUnit.NANOSECONDS.convert(timeout);
        long start = System.nanoTime();
        for (long pause = 50_000; ; pause = Math.min(2 * pause, MAX_PAUSE_NANOS)) {
            try {
                close.run();
                return true;
            } catch (InUse busy) {
                long left = allowed - (System.nanoTime() - start);
                if (left <= 0) {
                    return false;
                }
                Thread.sleep(Duration.ofNanos(Math.min(pause, left)));
            }
        }
    }

    /** Refuses, or else closes the scopes, so that no call can begin. */
    static void claim(List<SessionLibrary> libraries, ClosingSet closing, Stopper stopper) {
        check(libraries, closing, stopper);
        closeScopes(closing.inputs);
        closeDataScopes(closing.units);
    }

    private static void check(List<SessionLibrary> libraries, ClosingSet closing, Stopper stopper) {

        for (SessionLibrary library : libraries) {
            if (library.leases.any()) {
                throw new InUse("cannot close library " + library + ": it is leased");
            }
        }
        for (AddedInput input : closing.inputs) {
            if (input.exports > 0) {
                throw new IllegalStateException(
                        Problem.printable("cannot close " + input + ": it is exported to a class loader"));
            }
            if (input.leases.any() || input.library.leases.any()) {
                throw new InUse("cannot close " + input + ": it is leased");
            }
            if (input.handedOut && input.library.hasLiveArena()) {
                throw new InUse("cannot close " + input + ": its addresses live until the library's arena closes");
            }
        }
        for (LinkUnit unit : closing.units) {
            if (unit.stopper != null && unit.stopper != stopper) {
                throw new InUse("cannot close " + unit.name() + ": it is still running its destructors");
            } else if (unit.busyThread() != null || unit.input.leases.any() || unit.library.leases.any()) {
                throw new InUse("cannot close " + unit.name() + ": it is being produced or started, or is leased");
            }
        }
    }

    /** Later inputs first, since they are the likelier callers. A call under way makes its scope refuse. */
    private static void closeScopes(Set<AddedInput> inputs) {
        for (AddedInput input : new ArrayList<>(inputs).reversed()) {
            close(input, input.scope);
            input.scope = null;
        }
    }

    private static void closeDataScopes(List<LinkUnit> units) {
        for (LinkUnit unit : units) {
            if (unit.dataScope != null) {
                close(unit.input, unit.dataScope);
                unit.dataScope = null;
            }
        }
    }

    private static void close(AddedInput input, @Nullable Arena scope) {
        for (String name : input.cachedNames) {
            input.library.found.remove(name);
        }
        input.cachedNames.clear();
        if (scope != null) {
            try {
                scope.close();
            } catch (IllegalStateException e) {
                throw new InUse("cannot close " + input + ": a call into it is under way");
            }
        }
    }
}
