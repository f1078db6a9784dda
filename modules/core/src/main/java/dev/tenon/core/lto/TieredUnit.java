package dev.tenon.core.lto;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.batch.Linkings;
import dev.tenon.core.batch.Request;
import dev.tenon.core.lifetime.Dependencies;
import dev.tenon.core.lifetime.Node;
import dev.tenon.core.lifetime.StartGroup;
import dev.tenon.core.line.LinkLine;
import dev.tenon.core.link.Compiler;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Names;
import dev.tenon.core.link.Origin;
import dev.tenon.core.symbols.LinkOrder;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A module that was compiled quickly, and may yet be optimized. Its unit stays what it is, with all of its names and data. The
 * optimized version is a second unit of the same input, which has only code, and to which the first one's functions then jump.
 * The compiler's {@code tiers.h} says how.
 */
final class TieredUnit implements BooleanSupplier {
    /** The words of the quick version's state. */
    private static final int BUDGET = 0;

    private static final int SLOT_COUNT = 1;
    private static final int FIRST_SLOT = 2;

    final LinkUnit unit;

    private final Namespace library;
    private final String prefix;

    /** Until it has been used for the last time. */
    private @Nullable Source source;

    private long state;
    private @Nullable LinkUnit optimized;
    private boolean isJoined;

    /** What a look at a unit has found. */
    enum Heat {
        COLD,
        HOT,
        GONE
    }

    /** Numbers a library's tiered units. Counting in each library makes a second run find its keys in the cache. */
    private static final class Count {
        long next;
    }

    /** What both versions are compiled from, and the prefix of the names that join them. */
    record Source(Compiler.Module module, String prefix) {
        Compiler.Job quickJob() {
            return new Compiler.Job(
                    List.of(module), List.of(), null, List.of(), false, new Compiler.Tier(prefix, null));
        }
    }

    TieredUnit(LinkUnit unit, Source source) {
        this.unit = unit;
        this.source = source;
        library = unit.library;
        prefix = source.prefix();
    }

    Compiler.Job quickJob() {
        return Objects.requireNonNull(source).quickJob();
    }

    /** Needs the link lock. */
    static Source number(Namespace library, Compiler.Module module) {
        Count count = library.attached(Count.class);
        if (count == null) {
            count = new Count();
            library.attach(count);
        }
        return new Source(
                module, "tenon.tier.".concat(Long.toString(count.next++)).concat("."));
    }

    /**
     * Whether a library's modules can be tiered. The optimized version is linked later, and finds everything by name. So no
     * name may come to mean something else, or be left out meanwhile. Needs the link lock.
     */
    static boolean mayBeIn(Namespace library) {
        if (library.format.reader.compilerSettings.optimization() == 0
                || library.session.program() != null
                || library.settings.shadowing()
                || library.settings.gcRoots() != null
                || !library.settings.wrapped().isEmpty()) {
            return false;
        }
        for (LinkOrder.Entry searched : library.linkOrder.entries()) {
            Namespace other = searched.local();
            if (other != null && other.settings.shadowing()) {
                return false;
            }
        }
        return true;
    }

    /** Whether optimizing has lost its point. */
    @Override
    public boolean getAsBoolean() {
        return !unit.isOpen();
    }

    /** Needs the link lock, which keeps the unit's memory. */
    Heat heat() {
        if (!unit.isOpen() || library.session.host.hasCrashed()) {
            return Heat.GONE;
        } else if (!unit.isLinked()) {
            return Heat.COLD;
        }
        state = state == 0 ? addressOf(unit, "state") : state;
        return state == 0 ? Heat.GONE : read(state, BUDGET) < 0 ? Heat.HOT : Heat.COLD;
    }

    /** Zero if the unit has no such name, as when a plugin has replaced its object. */
    private long addressOf(LinkUnit definer, String name) {
        int id = library.table.names.find(prefix.concat(name));
        return id == Names.ABSENT || library.table.definer(id) != definer
                ? 0
                : definer.addressOf(library.table.definerEntry(id));
    }

    private long read(long words, long index) {
        MemorySegment word = MemorySegment.ofArray(new long[1]);
        library.session.host.copy(MemorySegment.ofAddress(words + index * Long.BYTES), word, Long.BYTES);
        return word.get(JAVA_LONG, 0);
    }

    /** Compiles the optimized version, with no lock held. Null if the unit has closed. */
    @Nullable
    Definitions compileOptimized() {
        List<Compiler.Module> modules = List.of(Objects.requireNonNull(source).module());
        source = null;
        Compiler.Job job;
        library.lock.lock();
        try {
            if (!unit.isOpen()) {
                return null;
            }
            List<Compiler.Module> helpers = Inlining.modulesOf(Inlining.helpersOf(List.of(unit)));
            job = new Compiler.Job(
                    modules,
                    helpers,
                    null,
                    List.of(Compilation.overriddenIn(unit)),
                    false,
                    new Compiler.Tier(prefix, this));
        } finally {
            library.lock.unlock();
        }
        return Compilation.compile(library, job, true);
    }

    /** Links the optimized version, and leads the calls there. If that fails, nothing has changed. */
    void switchTo(Definitions object, Linkings linkings) {
        try {
            LinkUnit version = declare(object);
            List<StartGroup> groups =
                    linkings.begin(library, Request.inBackground(version)).link();
            List<StartGroup> others = new ArrayList<>(groups);
            StartGroup own = Node.of(version).group();
            if (!own.hasInitializers()) {
                others.remove(own);
            }
            if (!others.isEmpty()) {
                linkings.starter.start(others); // Of archives' members that only the optimized code needs.
            }
            library.lock.lock();
            try {
                // A unit that is starting cannot close. Under the lock no close sees that, and it has nothing to run.
                linkings.starter.startAlone(List.of(own));
                if (unit.isOpen() && version.isOpen()) {
                    fillSlots(version);
                }
            } catch (LinkException failure) {
                own.abandon(); // Or initializing the library would fail with it.
                throw failure;
            } finally {
                library.lock.unlock();
            }
        } finally {
            withdrawUnlessLinked();
        }
    }

    private LinkUnit declare(Definitions object) {
        library.lockToChange();
        try {
            unit.input.checkOpen();
            Origin origin = Origin.of(unit.name() + " (optimized)");
            LinkUnit version = new LinkUnit(unit.input, origin, object, unit.position, unit.searchesFrom);
            version.attach(this);
            optimized = version;
            List<Problem> conflicts = LinkLine.of(library).roster.admit(version, false, null);
            if (!conflicts.isEmpty()) {
                throw new LinkException(conflicts, null);
            }
            LinkLine.of(library).archives.objectAdded();
            return version;
        } finally {
            library.lock.unlock();
        }
    }

    /**
     * Comes in the turn in which the optimized version may have been linked. That must hold back no close that the quick one
     * does not, and must stay for as long as other units use an inline function of the quick one. May be repeated.
     */
    void join() {
        LinkUnit version = optimized;
        if (version != null && version.isLinked() && !isJoined) {
            Dependencies.loosen(version);
            Dependencies.keep(unit, version);
            isJoined = true;
        }
    }

    /** One word at a time, so that no thread sees half an address. The versions may be mixed at will. */
    private void fillSlots(LinkUnit version) {
        long entries = addressOf(version, "entries");
        long count = entries == 0 ? 0 : read(entries, 0);
        if (count == 0 || count != read(state, SLOT_COUNT)) {
            throw version.origin().error(Problem.Kind.UNIT_FAILED, "does not have the functions of the first version");
        }
        VarHandle.fullFence();
        for (long slot = 0; slot < count; slot++) {
            MemorySegment entry = MemorySegment.ofArray(new long[] {read(entries, 1 + slot)});
            library.session.host.copy(
                    entry, MemorySegment.ofAddress(state + (FIRST_SLOT + slot) * Long.BYTES), Long.BYTES);
        }
    }

    private void withdrawUnlessLinked() {
        library.lock.lock();
        try {
            LinkUnit version = optimized;
            if (version != null && version.life() == null && version.isOpen()) {
                LinkLine line = LinkLine.of(library);
                line.roster.expel(version);
                line.roster.recover();
                line.roster.dropUnreachedMembers();
            }
        } finally {
            library.lock.unlock();
        }
    }
}
