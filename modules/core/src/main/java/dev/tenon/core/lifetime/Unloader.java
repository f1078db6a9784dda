package dev.tenon.core.lifetime;

import dev.tenon.core.LinkException;
import dev.tenon.core.NativeCrashException;
import dev.tenon.core.line.LinkLine;
import dev.tenon.core.support.Task;
import dev.tenon.core.symbols.AddedInput;
import dev.tenon.core.symbols.CloseUnderWay;
import dev.tenon.core.symbols.Namespace;
import dev.tenon.core.symbols.SessionCore;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The one way to close anything of a session. A close is refused with nothing done, or else it runs to its end. */
public final class Unloader {
    public final PostponedCloses postponed;

    private final SessionCore session;
    private final DeferredFrees frees;
    /** Guarded by the link lock. */
    private final List<Closing> underWay = new ArrayList<>();

    /** Owned by the thread that closes the session. */
    private final Task closingSession = new Task("the close of", "the session");

    private volatile boolean sessionOpen = true;
    /** Its last library has closed. Written under the link lock. */
    private volatile boolean sessionEnded;
    /** Whether some library's close may be owed. */
    private volatile boolean closesOwed;
    /** How many threads are in Tenon's own helpers on the session's behalf. Guarded by the Progress. */
    private int helperUsers;

    public Unloader(SessionCore session) {
        this.session = session;
        postponed = new PostponedCloses(session.progress);
        frees = new DeferredFrees(session);
    }

    /** Makes a new library one of the session's. The C runtime may still need one while the session closes. */
    public void register(Namespace library) {
        library.lockToChange();
        try {
            if (library.isRuntime ? sessionEnded : !sessionOpen) {
                throw new IllegalStateException("the session is closed");
            }
            library.attach(new LibraryLife(library, postponed));
            session.libraries.add(library);
        } finally {
            library.lock.unlock();
        }
    }

    /** False from the moment at which the session's close can no longer be refused. */
    public boolean isSessionOpen() {
        return sessionOpen;
    }

    public boolean hasSessionEnded() {
        return sessionEnded;
    }

    /**
     * Closes what is asked for, and what is in a cycle with it.
     *
     * @param patient whether to wait if another thread is closing the same thing, and not to refuse
     * @throws Refusal if it is needed or in use
     */
    public void close(CloseRequest request, boolean patient) {
        while (true) {
            CloseUnderWay earlier;
            Closing closing = null;
            session.lock.refuseReentry();
            session.lock.lockOrStartOver();
            try {
                earlier = earlierClose(request);
                closing = earlier == null ? claim(request, List.of()) : null;
            } finally {
                session.lock.unlock();
            }
            if (closing != null) {
                closing.carryOn();
            }
            if (earlier == null || earlier.isOnThisThread() || !join((Closing) earlier, patient)) {
                break;
            }
        }
        if (closesOwed) {
            closeThoseOwed();
        }
    }

    /** Leaves the close of a library to the session's next, since its user is unlikely to try again. Allocates nothing. */
    public void oweClose(Namespace library) {
        LibraryLife.of(library).closeOwed = true;
        closesOwed = true;
    }

    private void closeThoseOwed() {
        List<Namespace> owed = new ArrayList<>();
        session.lock.lock();
        try {
            for (Namespace library : session.libraries) {
                if (LibraryLife.of(library).closeOwed) {
                    owed.add(library);
                }
            }
            closesOwed = false;
        } finally {
            session.lock.unlock();
        }
        for (int i = 0; i < owed.size(); i++) {
            try {
                LibraryLife.of(owed.get(i)).closeOwed = false;
                owed.get(i).face.close();
            } catch (Refusal | LinkException _) {
                // The first attempt would have ended so too, and its caller has gone.
            }
        }
    }

    /** The close that has taken the very thing that is asked for, or one that was cut short and has to end first. */
    private @Nullable CloseUnderWay earlierClose(CloseRequest request) {
        for (int i = 0; i < underWay.size(); i++) {
            if (!underWay.get(i).isRunning()) {
                return underWay.get(i);
            }
        }
        if (request.libraries().size() == 1) {
            return LibraryLife.of(request.libraries().getFirst()).close;
        }
        return request.inputs().isEmpty() ? null : request.inputs().getFirst().closeUnderWay();
    }

    /** Sees another thread's close to its end. Returns false if that is waiting for this thread, and so includes it. */
    private boolean join(Closing earlier, boolean patient) {
        if (!patient && earlier.isRunning()) {
            throw Refusal.busy("it", "its destructors are still running");
        }
        return earlier.tryToFinish();
    }

    /** Null if there is nothing to close. Needs the link lock. */
    private @Nullable Closing claim(CloseRequest request, List<AddedInput> helpers) {
        synchronized (session.progress) {
            ClosingSet set = new ClosingSet(session, request);
            Claim.take(set, helpers);
            if (set.isEmpty()) {
                return null;
            }
            Closing closing = new Closing(session, set, frees, underWay);
            underWay.add(closing);
            boolean begun = false;
            try {
                closing.begin();
                begun = true;
            } finally {
                if (!begun) {
                    underWay.removeLast();
                }
            }
            return closing;
        }
    }

    /** Sees other threads' closes in a library to their end, and says whether there were any. No lock may be held. */
    public boolean finishClosesIn(Namespace library) {
        List<Closing> others = new ArrayList<>(0);
        session.lock.lock();
        try {
            for (Closing closing : underWay) {
                if (!closing.isOnThisThread() && closing.touches(library)) {
                    others.add(closing);
                }
            }
        } finally {
            session.lock.unlock();
        }
        boolean any = false;
        for (Closing closing : others) {
            any |= closing.tryToFinish();
        }
        return any;
    }

    /**
     * Closes the users' libraries, and then the C runtime's, which their destructors may still need.
     *
     * @param patient see {@link #close}
     * @throws Refusal if it is needed or in use
     */
    public void closeSession(boolean patient) {
        session.lock.refuseReentry();
        if (closingSession.isOnThisThread()) {
            return;
        } else if (patient) {
            session.progress.claim(closingSession);
        } else if (!session.progress.tryClaim(closingSession)) {
            throw Refusal.busy("the session", "its destructors are still running");
        }
        try {
            RuntimeException failure = null;
            for (boolean more = true; more; ) {
                try {
                    more = closeMore();
                } catch (LinkException | NativeCrashException stopFailed) {
                    failure = failure == null ? stopFailed : failure;
                }
            }
            if (failure != null) {
                throw failure;
            }
        } finally {
            session.progress.finish(closingSession);
        }
    }

    /** Takes one step of the session's close, and says whether there may be another. */
    private boolean closeMore() {
        Closing closing = null;
        Closing earlier;
        boolean usersFirst = sessionOpen;
        session.lock.lock();
        try {
            earlier = (Closing) earlierClose(CloseRequest.ofUnits(List.of()));
            if (earlier == null && usersFirst) {
                closing = claimUsersLibraries();
            } else if (earlier == null && session.libraries.isEmpty()) {
                sessionEnded = true;
                return false;
            } else if (earlier == null) {
                closing = claimRuntime();
            }
        } finally {
            session.lock.unlock();
        }
        if (closing != null) {
            closing.carryOn();
        } else if (earlier != null) {
            earlier.run();
        } else if (!usersFirst) {
            Idleness.pause();
        }
        return true;
    }

    private @Nullable Closing claimUsersLibraries() {
        if (!underWay.isEmpty()) {
            throw Refusal.busy("the session", "a unit is still running its destructors");
        }
        List<Namespace> libraries = new ArrayList<>();
        List<AddedInput> helpers = new ArrayList<>();
        for (Namespace library : session.libraries) {
            if (library.isRuntime) {
                helpers.addAll(LinkLine.of(library).inputs());
            } else {
                libraries.add(library);
            }
        }
        Closing closing = claim(CloseRequest.ofLibraries(libraries), helpers);
        sessionOpen = false;
        return closing;
    }

    /** Null while a helper is in use. Only what began before the session closed can use one, so that soon ends. */
    private @Nullable Closing claimRuntime() {
        synchronized (session.progress) {
            try {
                return helperUsers > 0 || !underWay.isEmpty()
                        ? null
                        : claim(CloseRequest.ofLibraries(new ArrayList<>(session.libraries)), List.of());
            } catch (Refusal _) {
                return null;
            }
        }
    }

    /** Runs something that calls Tenon's helpers. A close of the session waits for it before it frees them. */
    public <T> T usingHelpers(Supplier<T> action) {
        synchronized (session.progress) {
            if (!sessionOpen) {
                throw new IllegalStateException("the session is closed");
            }
            helperUsers++;
        }
        try {
            return action.get();
        } finally {
            synchronized (session.progress) {
                helperUsers--;
            }
        }
    }

    /** The JVM is exiting. Other threads may be in the code until the end, so nothing is unmapped from now on. */
    void keepMemory() {
        frees.keepMemory();
    }

    SessionCore session() {
        return session;
    }

    public boolean keepsMemory() {
        return frees.keepsMemory();
    }
}
