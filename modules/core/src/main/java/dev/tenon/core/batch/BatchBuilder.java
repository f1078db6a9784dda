package dev.tenon.core.batch;

import static dev.tenon.core.link.SymbolList.START_STOP;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.input.Promised;
import dev.tenon.core.input.Synthetic;
import dev.tenon.core.lifetime.LibraryOrder;
import dev.tenon.core.lifetime.References;
import dev.tenon.core.line.LinkLine;
import dev.tenon.core.line.NamedLibraries;
import dev.tenon.core.link.Names;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.symbols.AddedInput;
import dev.tenon.core.symbols.CloseUnderWay;
import dev.tenon.core.symbols.Explainer;
import dev.tenon.core.symbols.Indirection;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import dev.tenon.core.symbols.SessionCore;
import dev.tenon.core.symbols.Substitutes.Substitute;
import dev.tenon.core.symbols.SymbolTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One search for a batch: the units that were asked for, the eager units of each library that it touches, and all that these
 * refer to. Needs the link lock.
 */
final class BatchBuilder implements ImportResolver.Batching {
    final Map<Namespace, List<LinkUnit>> byLibrary = new LinkedHashMap<>();
    /** What each unit refers to, kept so that recording its edges need not resolve that again. */
    final List<References> references = new ArrayList<>();
    /** The units that were asked for, linked or not. */
    final List<LinkUnit> roots = new ArrayList<>();

    final Deferral deferral;

    private final Namespace library;
    private final SessionCore session;
    private final Request request;
    private final Transaction link;
    private final ForeignAnswers answers;
    private final Materializer compiler;
    private final ImportResolver imports;
    private final long visit;

    private final List<LinkUnit> units = new ArrayList<>();
    /** The units that are not objects yet. Their references are followed as far as they are known. */
    private final List<LinkUnit> unmaterialized = new ArrayList<>(0);
    /** The names that are referred to, not weakly, and that nothing has. */
    private final List<Generators.Missing> missing = new ArrayList<>(0);

    private final List<Problem> problems = new ArrayList<>(0);
    private final List<Runnable> work = new ArrayList<>(0);
    private @Nullable Throwable firstCause;
    /** Another thread's change to a unit that the batch needs. Nothing that has been found counts until that has ended. */
    private @Nullable Runnable wait;

    private LinkUnit[] plain = LinkUnit.NONE;
    private int[] otherEntries = {};
    private long arrivalsAtStart;
    private boolean hasUndefined;
    private boolean reachesClosing;
    private boolean outdated;

    BatchBuilder(
            Namespace library,
            Request request,
            Transaction link,
            ForeignAnswers answers,
            Deferral deferral,
            Materializer compiler) {
        this.library = library;
        this.session = library.session;
        this.request = request;
        this.link = link;
        this.answers = answers;
        this.deferral = deferral;
        this.compiler = compiler;
        visit = session.lock.nextSerial();
        imports = new ImportResolver(this, answers, link);
    }

    /** Finds the roots, and follows every reference from there. */
    void seek() {
        LinkUnit wanted = request.unit();
        if (wanted == null) {
            library.checkOpen();
        } else if (wanted.isClosed()) {
            throw new IllegalStateException(Problem.printable(wanted.name()) + " is closed");
        } else {
            roots.add(wanted);
        }
        LinkLine.of(library).archives.settle();
        if (request.names() == null) {
            findWholeLibrary();
        } else {
            findNames(request.names());
        }
        for (LinkUnit root : roots) {
            include(root);
        }
        arrivalsAtStart = session.arrivals.count();
        for (Namespace other : deferral.librariesToTouch()) {
            if (other.isOpen()) {
                touch(other);
            }
        }
        for (int next = 0; next < units.size(); next++) {
            examine(units.get(next));
        }
    }

    private void findNames(List<String> names) {
        // Every member first, since one may displace a weak definition of another name.
        for (String name : names) {
            int id = library.exportedId(name);
            if (library.exports(id)) {
                LinkLine.of(library).archives.demand(id);
            }
        }
        for (String name : names) {
            int id = library.exportedId(name);
            LinkUnit root = library.exports(id) ? library.table.definer(id) : library.units.withInitializerSymbol(name);
            if (root != null) {
                roots.add(library.exports(id) ? reach(root, library.table.definerEntry(id)) : root);
            } else if (library.exports(id)) {
                throw new Explainer(library).staleIndex(id);
            }
        }
    }

    private void findWholeLibrary() {
        for (LinkUnit unit : library.units.pending) {
            if (!unit.isSharedLibrary() && (unit.isEager() || !deferral.defers(unit)) && isFreeToJoin(unit)) {
                roots.add(unit);
            }
        }
        for (Namespace reached : LibraryOrder.reachedFrom(List.of(library)).reversed()) {
            if (reached.isOpen()) {
                touch(reached);
                for (LinkUnit unit : List.copyOf(reached.units.pendingEager)) {
                    if (deferral.defers(unit) && isFreeToJoin(unit)) {
                        include(unit);
                    }
                }
            }
        }
    }

    /** For a unit that nothing refers to. One that looks names up while it is produced does not wait for itself. */
    private static boolean isFreeToJoin(LinkUnit unit) {
        return unit.isOpen() && !Thread.currentThread().equals(unit.busyThread());
    }

    /** Takes a library's eager units into the batch, and returns the library's share of it. */
    private List<LinkUnit> touch(Namespace touched) {
        List<LinkUnit> share = byLibrary.get(touched);
        if (share == null) {
            share = new ArrayList<>();
            byLibrary.put(touched, share);
            LinkLine.of(touched).archives.settle();
            if (!touched.units.pendingEager.isEmpty() && !request.inBackground()) {
                for (LinkUnit unit : List.copyOf(touched.units.pendingEager)) {
                    if (isFreeToJoin(unit) && !deferral.defers(unit)) {
                        include(unit);
                    }
                }
            }
            for (LinkUnit unit : deferral.overdueIn(touched)) {
                if (unit.isOpen()) {
                    include(unit);
                }
            }
        }
        return share;
    }

    @Override
    public LinkUnit reach(LinkUnit definer, int entry) {
        boolean deferred = definer.indirection() != null
                && definer.visit != visit
                && definer.isFunction(entry)
                && deferral.defers(definer);
        LinkUnit needed = deferred ? deferral.standInFor(definer, entry) : definer;
        include(needed);
        return needed;
    }

    @Override
    public void include(LinkUnit unit) {
        if (unit.visit == visit) {
            return;
        }
        unit.visit = visit;
        unit.tally = -1;
        CloseUnderWay close = unit.closeUnderWay();
        if (close != null) {
            reachesClosing = true;
            wait = wait == null && !isAwaitedBy(close) ? close : wait;
        }
        List<LinkUnit> share = touch(unit.library);
        if (!unit.isLinked()) {
            share.add(unit);
            units.add(unit);
        }
    }

    /** Whether a close's destructors may be waiting for this link, which must then not wait for them. */
    private boolean isAwaitedBy(CloseUnderWay close) {
        LinkUnit called = request.fromNativeCode() ? request.unit() : null;
        Indirection stubs = called == null ? null : called.indirection();
        return close.isOnThisThread()
                || (called != null && close.equals(called.closeUnderWay()))
                || (stubs != null && close.mayCall(stubs.stubUnits()));
    }

    private void examine(LinkUnit unit) {
        outdated |= compiler.refresh(unit, link);
        LinkException defect = unit.defect();
        if (defect != null) {
            problems.addAll(defect.problems());
            firstCause = firstCause == null ? defect.getCause() : firstCause;
            if (ResolvedBatch.isConflict(defect)) {
                follow(unit, List.of()); // It is still linked as a trial, to report the remaining problems.
            }
            return;
        }
        if (unit.isUnmaterialized()) {
            unmaterialized.add(unit);
        }
        Indirection stubs = unit.indirection();
        Runnable change = stubs == null ? null : stubs.beforeLinking(unit, problems);
        wait = wait == null ? change : wait;
        NamedLibraries named = LinkLine.of(unit.library).named;
        named.reportMissing(unit, problems);
        List<LinkUnit> companions = companionsOf(unit, named.by(unit));
        follow(unit, companions);
        for (int i = 0; i < companions.size(); i++) {
            include(companions.get(i));
        }
    }

    /** The units that one needs without referring to them: its stubs or body, its partner, and the objects that it names. */
    private static List<LinkUnit> companionsOf(LinkUnit unit, List<AddedInput> named) {
        Indirection stubs = unit.indirection();
        Indirection standsFor = unit.standsFor();
        LinkUnit.Partner partner = unit.partner();
        if (stubs == null && standsFor == null && partner == null && named.isEmpty()) {
            return List.of();
        }
        List<LinkUnit> companions = new ArrayList<>(stubs == null ? List.of() : stubs.stubUnits());
        LinkUnit body = standsFor == null ? null : standsFor.neededBody();
        if (body != null) {
            companions.add(body);
        }
        if (partner != null) {
            companions.add(partner.unit());
        }
        for (AddedInput input : named) {
            for (LinkUnit other : input.units) {
                if (!other.isDormant() && !other.isClosed()) {
                    companions.add(other);
                }
            }
        }
        return companions;
    }

    private void follow(LinkUnit unit, List<LinkUnit> companions) {
        SymbolTable table = unit.library.table;
        int[] ids = unit.ids();
        if (otherEntries.length < ids.length) {
            plain = new LinkUnit[2 * ids.length];
            otherEntries = new int[plain.length];
        }
        int plainCount = 0;
        int otherCount = 0;
        // A unit's tally is the number of the last one that was found to need it.
        int number = references.size();
        unit.tally = number;
        for (int entry = 0; entry < ids.length; entry++) {
            if (!unit.refers(entry)) {
                continue;
            }
            LinkUnit definer = table.definer(ids[entry]);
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
        references.add(new References(unit, needed, Arrays.copyOf(otherEntries, otherCount), companions));
    }

    private void follow(LinkUnit unit, int entry, @Nullable LinkUnit definer) {
        SymbolTable table = unit.library.table;
        int id = unit.ids()[entry];
        if (definer == null || definer.isSharedLibrary()) {
            if (!imports.resolve(unit, entry)) {
                noteMissing(unit, id);
            }
            return;
        }
        reach(definer, table.definerEntry(id));
        if (unit.library.format.hasForeignConvention() && !unit.has(entry, SymbolList.SUBSTITUTE)) {
            report(Conventions.check(unit, entry, definer, table.definerEntry(id)));
        }
        if (table.get(id, SymbolTable.SCATTERED) != 0 && definer.binding(table.definerEntry(id)) == START_STOP) {
            problems.add(new Explainer(unit.library).scattered(unit, id, definer));
        }
    }

    private void noteMissing(LinkUnit unit, int id) {
        Names names = unit.library.table.names;
        hasUndefined |= !(unit.definitions() instanceof Synthetic);
        missing.add(new Generators.Missing(unit.library, names.get(id)));
        for (Substitute other : LinkLine.of(unit.library).resolver.substitutes().of(id)) {
            missing.add(new Generators.Missing(unit.library, names.get(other.id)));
        }
    }

    @Override
    public void report(@Nullable Problem problem) {
        if (problem != null) {
            problems.add(problem);
        }
    }

    /** False if something that happened during the search may have changed its earlier answers. */
    boolean isSettled() {
        boolean stale = deferral.reconsider(byLibrary) || outdated || session.arrivals.count() != arrivalsAtStart;
        return wait != null || !stale;
    }

    /** Finds the work that makes objects of all units. False if objects were put in place instead, changing the batch. */
    boolean planMaterializing() {
        if (unmaterialized.isEmpty() || wait != null || answers.hasQuestions()) {
            return true;
        }
        List<LinkUnit> toCompile = new ArrayList<>();
        for (LinkUnit unit : unmaterialized) {
            if (unit.definitions() instanceof Promised promised) {
                work.add(new Production(unit, promised));
            } else {
                toCompile.add(unit);
            }
        }
        boolean last = work.isEmpty() && problems.isEmpty();
        work.addAll(toCompile.isEmpty() ? List.of() : compiler.plan(toCompile, last, !request.fromNativeCode(), link));
        return !last || !work.isEmpty();
    }

    /** What must be done, with no lock held, before the batch can be linked. It is then sought again. */
    List<Runnable> pendingWork(Generators generators) {
        if (wait != null) {
            return List.of(wait);
        } else if (answers.hasQuestions()) {
            return List.of(answers); // Even in a link that will fail, or their names would be reported as undefined.
        } else if (!problems.isEmpty()) {
            return List.of();
        }
        return work.isEmpty() && generators.wants(missing) ? List.of(generators) : work;
    }

    boolean hasUndefined() {
        return hasUndefined;
    }

    /** Whether it needs a unit whose destructors are running. */
    boolean reachesClosing() {
        return reachesClosing;
    }

    /** Those that are not linked yet. */
    List<LinkUnit> units() {
        return units;
    }

    /** What is known to be wrong before anything is laid out; or null. */
    @Nullable
    LinkException failure() {
        return problems.isEmpty() ? null : new LinkException(problems, firstCause);
    }
}
