package dev.tenon.core.lifetime;

import dev.tenon.core.link.Host;
import dev.tenon.core.symbols.AddedInput;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import dev.tenon.core.symbols.SessionCore;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Frees closed units, now or once nothing can call them any more. A thread that has yet to run a thread-local's destructor
 * needs its unit whole, with all that the unit reaches. So does closed code that has borrowed an address. A shared library
 * that the system would not unload needs the memory of what it reaches. Units that none of these reach finish at once.
 */
final class DeferredFrees {
    private final SessionCore session;
    private final Host host;

    // Guarded by the link lock.
    /** The callers that need the units that they reach whole, with their shared libraries loaded. */
    private final List<Caller> needingCode = new ArrayList<>(0);
    /** Those that need only their memory. */
    private final List<Caller> needingMemory = new ArrayList<>(0);
    /** The units that have left their libraries, and have to wait. */
    private final List<LinkUnit> waiting = new ArrayList<>(0);

    private volatile boolean keepsMemory;

    /** Something that may yet call closed units: either a unit that the system holds on to, or a borrower. */
    private record Caller(
            @Nullable LinkUnit awaited, @Nullable Loan loan, Set<LinkUnit> reaches) {
        boolean mayCall() {
            return awaited != null
                    ? Remains.isAwaited(awaited)
                    : Objects.requireNonNull(loan).isOutstanding();
        }
    }

    /** Holds once all these callers are done, these loans are back, and these units are freed. */
    private record Idle(List<Caller> callers, List<Loan> loans, List<LinkUnit> units) implements BooleanSupplier {
        @Override
        public boolean getAsBoolean() {
            for (Caller caller : callers) {
                if (caller.mayCall()) {
                    return false;
                }
            }
            for (Loan loan : loans) {
                if (loan.isOutstanding()) {
                    return false;
                }
            }
            for (LinkUnit unit : units) {
                if (Node.of(unit).stage != Node.Stage.FREED) {
                    return false;
                }
            }
            return true;
        }
    }

    DeferredFrees(SessionCore session) {
        this.session = session;
        host = session.host;
    }

    void keepMemory() {
        keepsMemory = true;
    }

    boolean keepsMemory() {
        return keepsMemory;
    }

    /** Needs the link lock. */
    Release plan(List<LinkUnit> dying, Stopper stopper) {
        int known = needingCode.size();
        noteAwaited(dying, false, needingCode);
        keepNeighboursMapped(needingCode.subList(known, needingCode.size()), dying);
        noteBorrowers(dying);
        List<Caller> callers = keepsMemory ? List.of() : reaching(dying, needingCode);
        List<LinkUnit> held = reachedBy(callers, dying);
        return new Release(without(dying, held), held, callers, stopper);
    }

    /** The units that threads may call after these have closed. Needs the link lock. */
    Set<LinkUnit> calledLater(List<LinkUnit> closing) {
        List<LinkUnit> linked = new ArrayList<>(closing);
        linked.removeIf(unit -> !unit.isLinked());
        List<Caller> callers = new ArrayList<>(needingCode);
        noteAwaited(linked, false, callers);
        List<LinkUnit> roots = new ArrayList<>();
        for (Caller caller : callers) {
            if (caller.awaited() != null && caller.mayCall()) {
                roots.addAll(caller.reaches());
            }
        }
        return Node.reachedFrom(roots);
    }

    /** A thread-local may hold a pointer into any unit of its library. Those stop as usual, but their memory stays. */
    private void keepNeighboursMapped(List<Caller> threads, List<LinkUnit> dying) {
        if (threads.isEmpty()) {
            return;
        }
        Map<Namespace, List<LinkUnit>> byLibrary = new HashMap<>();
        dying.forEach(unit ->
                byLibrary.computeIfAbsent(unit.library, _ -> new ArrayList<>()).add(unit));
        Map<Namespace, Set<LinkUnit>> reaches = new HashMap<>();
        for (Caller thread : threads) {
            Namespace library = Objects.requireNonNull(thread.awaited()).library;
            Set<LinkUnit> neighbours =
                    reaches.computeIfAbsent(library, _ -> Node.reachedFrom(byLibrary.getOrDefault(library, List.of())));
            needingMemory.add(new Caller(thread.awaited(), null, neighbours));
        }
    }

    /** The freeing of some units. If it is cut short, it can be run again. */
    final class Release {
        private final List<LinkUnit> free;
        /** Those that {@link #callers} need whole. */
        private final List<LinkUnit> held;

        private final List<Caller> callers;
        private final Stopper stopper;
        private final List<LinkUnit> suspects = new ArrayList<>(0);
        private @Nullable List<When> releases;

        private Release(List<LinkUnit> free, List<LinkUnit> held, List<Caller> callers, Stopper stopper) {
            this.free = free;
            this.held = held;
            this.callers = callers;
            this.stopper = stopper;
        }

        /** Returns the units that closed earlier, and have lost a user by this. No lock may be held. */
        List<LinkUnit> run() {
            if (releases == null) {
                // That may run code, so it comes while the edges still keep what the units need.
                stopper.finish(free, keepsMemory);
                for (int i = 0; i < held.size(); i++) {
                    Remains.retire(held.get(i));
                }
            }
            session.lock.lock();
            try {
                releases = releases == null ? releases() : releases;
                cutOut(free);
                cutOut(held);
            } finally {
                session.lock.unlock();
            }
            while (!keepsMemory && !releases.isEmpty()) {
                releases.getLast().run();
                releases.removeLast();
            }
            return suspects;
        }

        /** In reverse order. Only now is it known which shared libraries have stayed. */
        private List<When> releases() {
            noteAwaited(free, true, needingMemory);
            noteAwaited(free, false, needingMemory);
            List<When> all = new ArrayList<>(3);
            if (!held.isEmpty()) {
                noteAwaited(held, true, needingMemory);
                When memory = new When(reaching(held, needingMemory), new Free(held));
                all.add(new When(callers, new FinishThen(held, memory)));
            }
            List<Caller> libraries = reaching(free, needingMemory);
            List<LinkUnit> mapped = reachedBy(libraries, free);
            if (!mapped.isEmpty()) {
                all.add(new When(libraries, new Free(mapped)));
            }
            all.add(new When(List.of(), new Free(without(free, mapped))));
            if (!held.isEmpty() || !mapped.isEmpty()) {
                waiting.removeIf(unit -> Node.of(unit).stage == Node.Stage.FREED);
                waiting.addAll(held);
                waiting.addAll(mapped);
            }
            return all;
        }

        private void cutOut(List<LinkUnit> units) {
            for (int i = 0; i < units.size(); i++) {
                Dependencies.cut(units.get(i), suspects);
                units.get(i).library.units.all.remove(units.get(i));
            }
        }
    }

    /**
     * Runs and forgets these actions once all of a closed library or input has been freed. No lock may be held.
     *
     * @param input null for the whole library
     */
    void whenFreed(Namespace library, @Nullable AddedInput input, List<Runnable> actions) {
        if (actions.isEmpty() || keepsMemory) {
            return;
        }
        List<LinkUnit> left = new ArrayList<>();
        List<Loan> loans;
        session.lock.lock();
        try {
            left.addAll(waiting);
            left.addAll(input == null ? library.units.all : input.units);
            left.removeIf(
                    unit -> !unit.isLinked() || unit.library != library || (input != null && unit.input != input));
            synchronized (session.progress) {
                loans = input == null ? List.copyOf(LibraryLife.of(library).loans) : List.of();
            }
        } finally {
            session.lock.unlock();
        }
        while (!actions.isEmpty()) {
            host.releaseWhen(new Idle(List.of(), loans, left), actions.getLast());
            actions.removeLast();
        }
    }

    private static void noteAwaited(List<LinkUnit> dying, boolean sharedLibraries, List<Caller> callers) {
        for (LinkUnit unit : dying) {
            if (unit.isSharedLibrary() == sharedLibraries && Remains.isAwaited(unit)) {
                callers.add(new Caller(unit, null, Node.reachedFrom(mayRun(unit, dying))));
            }
        }
    }

    /** A thread often starts in a runtime's member, which has been handed a pointer to the code that it is to run. */
    private static List<LinkUnit> mayRun(LinkUnit awaited, List<LinkUnit> dying) {
        return Remains.isRunByThread(awaited)
                ? dying.stream().filter(unit -> unit.library == awaited.library).toList()
                : List.of(awaited);
    }

    private void noteBorrowers(List<LinkUnit> dying) {
        synchronized (session.progress) {
            Namespace searched = null;
            for (LinkUnit unit : dying) {
                for (Loan loan : unit.library == searched ? Set.<Loan>of() : LibraryLife.of(unit.library).loans) {
                    if (loan.lender != null && Node.of(loan.lender).stage == Node.Stage.FREEING) {
                        needingCode.add(new Caller(null, loan, Node.reachedFrom(List.of(loan.lender))));
                    }
                }
                searched = unit.library;
            }
        }
    }

    /** Those of these callers that reach any of these units. It forgets the callers that are done. */
    private static List<Caller> reaching(List<LinkUnit> units, List<Caller> callers) {
        if (callers.isEmpty()) {
            return List.of();
        }
        callers.removeIf(caller -> !caller.mayCall());
        Set<LinkUnit> all = new HashSet<>(units);
        List<Caller> reaching = new ArrayList<>(0);
        for (Caller caller : callers) {
            boolean fewer = caller.reaches().size() < all.size();
            if (!Collections.disjoint(fewer ? all : caller.reaches(), fewer ? caller.reaches() : all)) {
                reaching.add(caller);
            }
        }
        return reaching;
    }

    private static List<LinkUnit> reachedBy(List<Caller> callers, List<LinkUnit> units) {
        if (callers.isEmpty()) {
            return List.of();
        }
        Set<LinkUnit> reached = new HashSet<>();
        callers.forEach(caller -> reached.addAll(caller.reaches()));
        return units.stream().filter(reached::contains).toList();
    }

    private static List<LinkUnit> without(List<LinkUnit> units, List<LinkUnit> some) {
        if (some.isEmpty()) {
            return units;
        }
        List<LinkUnit> rest = new ArrayList<>(units);
        rest.removeAll(new HashSet<>(some));
        return rest;
    }

    private final class When implements Runnable {
        private final List<Caller> callers;
        private final Runnable action;

        When(List<Caller> callers, Runnable action) {
            this.callers = callers;
            this.action = action;
        }

        @Override
        public void run() {
            host.releaseWhen(new Idle(callers, List.of(), List.of()), action);
        }
    }

    private record FinishThen(List<LinkUnit> units, Runnable next) implements Runnable {
        @Override
        public void run() {
            new Stopper().finish(units, false);
            next.run();
        }
    }

    private record Free(List<LinkUnit> units) implements Runnable {
        @Override
        public void run() {
            for (int i = 0; i < units.size(); i++) {
                Node node = Node.of(units.get(i));
                if (node.stage != Node.Stage.FREED) {
                    node.stage = Node.Stage.FREED;
                    Remains.release(node.unit);
                }
                for (int loan = 0; loan < node.loans.size(); loan++) {
                    node.loans.get(loan).giveBack();
                }
            }
        }
    }
}
