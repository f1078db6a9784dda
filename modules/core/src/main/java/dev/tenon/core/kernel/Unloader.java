package dev.tenon.core.kernel;

import dev.tenon.core.link.Hooks;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/** Closes: checks for dependents, closes the scopes, takes the names away, runs the destructors, and frees. */
final class Unloader {

    private final LinkSession session;
    private final Graveyard graveyard;
    /** Libraries whose arena closed while they were leased or needed. */
    private final Set<SessionLibrary> abandoned = ConcurrentHashMap.newKeySet();

    private int closesUnderWay;
    private boolean overlapped;

    /** What to close. Versions are old ones of a replaceable unit, which stays. */
    record Request(
            List<AddedInput> inputs, List<SessionLibrary> libraries, boolean wholeSession, List<LinkUnit> versions) {
        Request(List<AddedInput> inputs, List<SessionLibrary> libraries, boolean wholeSession) {
            this(inputs, libraries, wholeSession, List.of());
        }

        static Request of(List<LinkUnit> versions) {
            return new Request(List.of(), List.of(), false, versions);
        }
    }

    private record FinishLater(List<LinkUnit> dying) implements Runnable {
        @Override
        public void run() {
            new Stopper().finish(dying, false);
        }
    }

    Unloader(LinkSession session) {
        this.session = session;
        this.graveyard = new Graveyard(session.host);
    }

    void close(Request request) {
        Lock againstExit = session.stopping.readLock();
        againstExit.lock();
        try {
            closeNow(request);
        } finally {
            againstExit.unlock();
        }
    }

    private void closeNow(Request request) {
        List<SessionLibrary> libraries = new ArrayList<>();
        Set<AddedInput> inputs = new LinkedHashSet<>();
        Stopper stopper = new Stopper();
        CloseRound round;
        try {
            if (session.hasLazy) {
                stopWhileOpen(request, stopper);
            }
            round = begin(request, libraries, inputs, stopper);
        } finally {
            stopper.letGo();
        }
        if (round == null) {
            return;
        }
        try (Hooks hooks = session.hooks()) {
            while (round != null) {
                Events events = new Events(hooks);
                stopper.stop(round.stopping());
                stopper.announceUnloading(round.stopping(), events);
                round = release(round, stopper);
            }
        }
        for (AddedInput input : inputs) {
            input.unmap();
            releaseSupplier(input);
            for (long key : input.lazyKeys) {
                session.lazyCalls.forget(key);
            }
        }
        end(request, libraries, stopper);
        retryAbandoned();
        stopper.throwIfFailed();
    }

    /** Closed code that the system may yet call can still reach what a plugin supplied. */
    private void releaseSupplier(AddedInput input) {
        Hooks.Owner plugin = input.supplier();
        if (plugin != null && !session.isExiting()) {
            Graveyard.Idle idle;
            session.lock(null);
            try {
                idle = graveyard.allDone();
            } finally {
                session.unlock();
            }
            session.host.releaseWhen(idle, plugin::release);
        }
    }

    /** Adds the open libraries that a request takes to the list, and returns its inputs. */
    private List<AddedInput> inputsOf(Request request, List<SessionLibrary> libraries) {
        List<AddedInput> asked = new ArrayList<>(request.inputs());
        for (SessionLibrary library : request.wholeSession() ? session.libraries : request.libraries()) {
            if (!library.closed) {
                libraries.add(library);
                asked.addAll(library.inputs);
            }
        }
        return asked;
    }

    /** A destructor may call a lazy function, which can be linked only while the names are there, and have its own. */
    private void stopWhileOpen(Request request, Stopper stopper) {
        for (List<LinkUnit> started = startedUnits(request, stopper);
                !started.isEmpty();
                started = startedUnits(request, stopper)) {
            stopper.stop(started);
        }
    }

    /** Refuses as {@link #begin} would, or else returns the units that have yet to be stopped. */
    private List<LinkUnit> startedUnits(Request request, Stopper stopper) {
        session.lock(null);
        try {
            List<SessionLibrary> libraries = new ArrayList<>();
            List<AddedInput> asked = inputsOf(request, libraries);
            libraries.removeIf(library -> library.isRuntime); // What is linked meanwhile needs those.
            asked.removeIf(input -> input.library.isRuntime);
            List<LinkUnit> started = new ArrayList<>();
            synchronized (session.progress) {
                ClosingSet closing = new ClosingSet(session, asked, request.versions());
                claim(request, libraries, closing, stopper);
                for (AddedInput input : closing.inputs) {
                    input.stopping = true;
                }
                for (LinkUnit unit : closing.units) {
                    stopper.hold(unit);
                    if (!unit.deinitialized && unit.startGroup != null && unit.startGroup.begun) {
                        started.add(unit);
                    }
                }
                for (LinkUnit unit : new Collector(session, closing.units, List.of()).dying) {
                    unit.doomed = unit.input.stopping;
                }
            }
            return started;
        } finally {
            session.unlock();
        }
    }

    /** Refuses, or else takes the names away. Null if there is nothing to close. */
    private @Nullable CloseRound begin(
            Request request, List<SessionLibrary> libraries, Set<AddedInput> inputs, Stopper stopper) {
        session.lock(null);
        try {
            List<AddedInput> asked = inputsOf(request, libraries);
            CloseRound round;
            synchronized (session.progress) {
                ClosingSet closing = new ClosingSet(session, asked, request.versions());
                if (session.isClosed()
                        || (closing.inputs.isEmpty()
                                && closing.units.isEmpty()
                                && libraries.isEmpty()
                                && !request.wholeSession())) {
                    return null;
                }
                claim(request, libraries, closing, stopper);
                inputs.addAll(closing.inputs);
                markClosed(request, libraries, closing);
                round = CloseRound.collect(session, closing.units, List.of());
            }
            overlapped |= closesUnderWay++ > 0;
            round.withdrawNames(session, inputs);
            return round;
        } finally {
            session.unlock();
        }
    }

    private void claim(Request request, List<SessionLibrary> libraries, ClosingSet closing, Stopper stopper) {
        if (request.wholeSession() && closesUnderWay > 0) {
            throw new Idleness.InUse("cannot close the session: a unit is still running its destructors");
        }
        Idleness.claim(libraries, closing, stopper);
    }

    private void markClosed(Request request, List<SessionLibrary> libraries, ClosingSet closing) {
        if (request.wholeSession()) {
            session.markClosed();
        }
        for (SessionLibrary library : libraries) {
            library.closed = true;
            library.unstarted.clear();
            library.unsettled.clear();
        }
        for (AddedInput input : closing.inputs) {
            input.closed = true;
            input.library.inputs.remove(input);
            input.library.line.repeated.closed(input);
        }
        for (LinkUnit unit : closing.units) {
            unit.closed = true;
        }
    }

    /** Frees what has stopped, and returns what that has left unused, if anything. */
    private @Nullable CloseRound release(CloseRound round, Stopper stopper) {
        Graveyard.Idle threads;
        session.lock(null);
        try {
            threads = graveyard.threadsDoneWith(round.dying());
        } finally {
            session.unlock();
        }
        // Finishing may run code, and so is done while what the units need is still held, if it can be done now.
        boolean now = threads.awaited().isEmpty() || session.isExiting();
        stopper.finish(now ? round.dying() : List.of(), session.isExiting());
        Runnable finishLater = new FinishLater(now ? List.of() : round.dying());

        Runnable free;
        CloseRound next = null;
        session.lock(null);
        try {
            free = graveyard.bury(round.dying(), threads, finishLater);
            for (LinkUnit unit : round.stopping()) {
                unit.stopped = true;
                if (!unit.isLinked()) {
                    unit.library.units.all.remove(unit);
                } else if (!unit.dying) {
                    Dependencies.loosen(unit);
                }
                stopper.announceRemoval(unit);
            }
            List<LinkUnit> suspects = new ArrayList<>();
            for (LinkUnit unit : round.dying()) {
                Dependencies.cut(unit, suspects);
                unit.library.units.all.remove(unit);
            }
            // Two closes at once each saw the other's units as users.
            if (overlapped) {
                suspects.addAll(round.stopping());
                synchronized (session.progress) {
                    next = CloseRound.collect(
                            session,
                            List.of(),
                            suspects.stream().filter(LinkUnit::isLinked).toList());
                }
                next.withdrawNames(session, Set.of());
            }
        } finally {
            session.unlock();
        }
        if (!session.isExiting()) {
            free.run();
        }
        return next == null || next.dying().isEmpty() ? null : next;
    }

    private void end(Request request, List<SessionLibrary> libraries, Stopper stopper) {
        session.lock(null);
        try {
            overlapped &= --closesUnderWay > 0;
            for (SessionLibrary library : libraries.reversed()) {
                stopper.tearDown(library);
                session.forget(library);
            }
        } finally {
            session.unlock();
        }
        if (request.wholeSession()) {
            session.leaveHost();
        }
    }

    /** Closes a library whose arena has closed, now or as soon as that is allowed. */
    void abandon(SessionLibrary library) {
        try {
            library.close();
        } catch (IllegalStateException stillUsed) {
            abandoned.add(library);
        }
        retryAbandoned(); // The last use may have ended since.
    }

    void retryAbandoned() {
        session.exports.retry();
        if (abandoned.isEmpty()) {
            return;
        }
        for (SessionLibrary library : List.copyOf(abandoned)) {
            if (abandoned.remove(library)) {
                try {
                    library.close();
                } catch (IllegalStateException stillUsed) {
                    abandoned.add(library);
                }
            }
        }
    }
}
