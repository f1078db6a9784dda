package dev.tenon.core.kernel;

import static dev.tenon.core.link.SymbolList.START_STOP;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.SymbolList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One search for a batch: the units that were asked for, the eager units of each library touched, and all that they
 * reach. A member that is extracted on the way may change earlier answers; the search is then {@link #isStale}.
 */
final class BatchBuilder {
    final Map<SessionLibrary, List<LinkUnit>> byLibrary = new LinkedHashMap<>();
    /** The units that are not objects yet. Their references are followed as far as they are known. */
    final List<LinkUnit> unproduced = new ArrayList<>(0);

    /** The names that are referred to, not weakly, and that nothing has. */
    final List<Generation.Missing> missing = new ArrayList<>(0);

    /** The replacements, by other threads, of units that the batch needs. */
    final List<Progress.Task> replacements = new ArrayList<>(0);

    /** Of each unit that has been followed. */
    final List<References> references = new ArrayList<>();

    final long visit;

    private final LinkSession session;
    private final ImportResolver imports;
    private final Laziness laziness;
    private final List<LinkUnit> units = new ArrayList<>();
    private final List<Problem> problems = new ArrayList<>(0);
    private LinkUnit[] plain = LinkUnit.NO_UNITS;
    private int[] otherEntries = {};
    private @Nullable Throwable firstCause;
    private long admissionsAtStart;
    private boolean hasUndefined;
    private boolean outdated;

    BatchBuilder(LinkSession session, ForeignAnswers answers, List<Runnable> undo, Laziness laziness) {
        this.laziness = laziness;
        this.session = session;
        this.visit = session.nextSerial();
        this.imports = new ImportResolver(this, answers, undo);
    }

    /** Takes a library's eager units into the batch. */
    List<LinkUnit> touch(SessionLibrary library) {
        List<LinkUnit> share = byLibrary.get(library);
        if (share == null) {
            share = new ArrayList<>();
            byLibrary.put(library, share);
            library.archives.settle();
            if (!library.units.pendingEager.isEmpty()) {
                for (LinkUnit unit : List.copyOf(library.units.pendingEager)) {
                    // A unit that looks names up while it is produced does not wait for itself.
                    if (!Thread.currentThread().equals(unit.busyThread()) && !laziness.defers(unit)) {
                        include(unit);
                    }
                }
            }
            if (!library.units.awaitingCalls.isEmpty() && !laziness.holdsIn(library)) {
                for (LinkUnit unit : List.copyOf(library.units.awaitingCalls)) {
                    include(unit);
                }
            }
        }
        return share;
    }

    /** Takes in what a reference to a definition needs: its unit, or stubs for a lazy function. Returns which. */
    LinkUnit reach(LinkUnit definer, int entry) {
        LinkUnit needed = definer;
        if (definer.fronts != null && definer.visit != visit && definer.isFunction(entry) && laziness.defers(definer)) {
            definer.fronts.extend(definer);
            needed = Objects.requireNonNull(definer.library.table.definer(definer.ids[entry]));
        }
        include(needed);
        return needed;
    }

    void include(LinkUnit unit) {
        if (unit.visit != visit) {
            unit.visit = visit;
            unit.tally = -1;
            List<LinkUnit> share = touch(unit.library);
            if (!unit.isLinked()) {
                share.add(unit);
                units.add(unit);
            }
        }
    }

    /** Follows every reference of the units that are in the batch so far. */
    void complete() {
        admissionsAtStart = session.admissions();
        for (SessionLibrary library : laziness.ending()) {
            if (!library.closed) {
                touch(library);
            }
        }
        for (int next = 0; next < units.size(); next++) {
            LinkUnit unit = units.get(next);
            outdated |= Compilation.forgetIfOutdated(unit);
            // A unit that failed to be produced gets another chance once the inputs have changed.
            if (unit.defect != null && (!unit.productionFailed || unit.failedIn == session.generation())) {
                problems.addAll(unit.defect.problems());
                firstCause = firstCause == null ? unit.defect.getCause() : firstCause;
                if (ResolvedBatch.isConflict(unit.defect)) {
                    follow(unit); // It is still linked as a trial, to report the remaining problems.
                }
                continue;
            }
            if (unit.needsProducing()) {
                unproduced.add(unit);
            }
            if (unit.fronts instanceof Replaceable replaceable) {
                prepareVersion(unit, replaceable);
            }
            unit.library.namedLibraries.reportAwaited(unit, problems);
            follow(unit);
            for (LinkUnit companion : unit.companions()) {
                include(companion);
            }
        }
    }

    /** Compiling may change a version's names, so it gets its stubs, and is checked, only afterwards. */
    private void prepareVersion(LinkUnit version, Replaceable replaceable) {
        if (replaceable.isChangingElsewhere()) {
            replacements.add(replaceable.turn);
        } else if (!version.needsProducing()) {
            replaceable.prepare(version, problems);
        }
    }

    private void follow(LinkUnit unit) {
        SymbolTable table = unit.library.table;
        if (otherEntries.length < unit.ids.length) {
            otherEntries = new int[2 * unit.ids.length];
            plain = new LinkUnit[otherEntries.length];
        }
        int plainCount = 0;
        int otherCount = 0;
        // A unit's tally is the number of the last one that was found to need it.
        int number = references.size();
        unit.tally = number;
        for (int entry = 0; entry < unit.ids.length; entry++) {
            if (!unit.refers(entry)) {
                continue;
            }
            LinkUnit definer = table.definer(unit.ids[entry]);
            if (definer == null || !definer.isPlainDefiner()) {
                otherEntries[otherCount++] = entry;
                follow(unit, entry, definer);
            } else if (definer.visit != visit || definer.tally != number) {
                include(definer);
                definer.tally = number;
                plain[plainCount++] = definer;
            }
        }
        LinkUnit[] needed = new LinkUnit[plainCount];
        System.arraycopy(plain, 0, needed, 0, plainCount);
        references.add(new References(unit, needed, Arrays.copyOf(otherEntries, otherCount)));
    }

    private void follow(LinkUnit unit, int entry, @Nullable LinkUnit definer) {
        SymbolTable table = unit.library.table;
        int id = unit.ids[entry];
        if (definer == null || definer.isSharedLibrary()) {
            if (!imports.resolve(unit, entry)) {
                hasUndefined |= !(unit.definitions() instanceof Synthetic);
                missing.add(new Generation.Missing(unit.library, table.names.get(id)));
                for (Substitutes.Substitute other : unit.library.substitutes.of(id)) {
                    missing.add(new Generation.Missing(unit.library, table.names.get(other.id)));
                }
            }
            return;
        }
        reach(definer, table.definerEntry(id));
        if (unit.library.format.hasForeignConvention() && (unit.flags[entry] & SymbolList.SUBSTITUTE) == 0) {
            report(Conventions.check(unit, entry, definer, table.definerEntry(id)));
        }
        if (table.get(id, SymbolTable.SCATTERED) != 0 && definer.binding(table.definerEntry(id)) == START_STOP) {
            problems.add(unit.library.explainer().scattered(unit, id, definer));
        }
    }

    void report(@Nullable Problem problem) {
        if (problem != null) {
            problems.add(problem);
        }
    }

    boolean isStale() {
        return laziness.isEndedBy(byLibrary) || outdated || session.admissions() != admissionsAtStart;
    }

    boolean hasUndefined() {
        return hasUndefined;
    }

    List<LinkUnit> units() {
        return units;
    }

    /** What is known to be wrong before anything is laid out; or null. */
    @Nullable
    LinkException failure() {
        return problems.isEmpty() ? null : new LinkException(problems, firstCause);
    }
}
