package dev.tenon.core.lto;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.batch.Transaction;
import dev.tenon.core.input.Synthetic;
import dev.tenon.core.line.LinkLine;
import dev.tenon.core.link.Compiler;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Intermediate;
import dev.tenon.core.link.Names;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.support.Progress;
import dev.tenon.core.support.Task;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import dev.tenon.core.symbols.SymbolTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Optimizes one library's modules in a batch as one. The first of them then stands for the whole object, and the others
 * for nothing. That is so only while the batch is being linked, and for good once it is: a batch that fails leaves each
 * unit with its own module.
 */
final class Merges {
    private final Namespace library;
    private final Task task;
    /** What has been compiled since the library's last link. */
    private final Map<Compiler.Job, Definitions> results = new ConcurrentHashMap<>();

    private Merges(Namespace library) {
        this.library = library;
        this.task = new Task("compiling the modules of", library.name());
    }

    /** Needs the link lock. */
    static Merges of(Namespace library) {
        Merges merges = library.attached(Merges.class);
        if (merges == null) {
            merges = new Merges(library);
            library.attach(merges);
        }
        return merges;
    }

    /**
     * Whether a unit is compiled with others. Within one module, a name that is wrapped or overridden would be bound without
     * the linker.
     */
    static boolean takes(LinkUnit unit) {
        Compiler.Settings settings = unit.library.format.reader.compilerSettings;
        return settings.together()
                && !settings.mayChangeNames()
                && Inlining.moduleOf(unit) == null
                && unit.indirection() == null
                && !Compilation.isTiered(unit)
                && unit.library.settings.wrapped().isEmpty()
                && !losesStrongDefinition(unit);
    }

    private static boolean losesStrongDefinition(LinkUnit unit) {
        for (int entry = 0; entry < unit.ids().length; entry++) {
            if (unit.binding(entry) == SymbolList.STRONG
                    && (unit.flags()[entry] & SymbolList.VAGUE) == 0
                    && unit.library.table.definer(unit.ids()[entry]) != unit) {
                return true;
            }
        }
        return false;
    }

    /** Plans for these units, whose references have been resolved. Needs the link lock. */
    Merge plan(List<LinkUnit> units, boolean cancellable) {
        units.sort(LinkUnit.LINK_ORDER);
        List<Compiler.Module> modules = new ArrayList<>();
        List<Set<String>> overridden = new ArrayList<>();
        for (LinkUnit unit : units) {
            modules.add(((Intermediate) unit.definitions()).module());
            overridden.add(Compilation.overriddenIn(unit));
        }
        return new Merge(
                units,
                new Compiler.Job(
                        modules, Inlining.modulesOf(Inlining.helpersOf(units)), visibleOutside(units), overridden),
                cancellable);
    }

    private Set<String> visibleOutside(List<LinkUnit> units) {
        SymbolTable table = library.table;
        Map<Integer, Integer> ownMentions = new HashMap<>();
        Set<String> keep = new TreeSet<>();
        for (LinkUnit unit : units) {
            keep.addAll(unit.directives().kept());
            for (int id : unit.ids()) {
                ownMentions.put(id, ownMentions.getOrDefault(id, 0) + 1);
            }
        }
        // Unless the library is linked once and for all, a later batch may use even its hidden names.
        boolean mayBeUsedLater = library.session.program() == null && library.settings.gcRoots() == null;
        keep.addAll(Objects.requireNonNullElse(library.settings.gcRoots(), List.of()));
        boolean mayBeLookedUp = !library.linkOrder.dependents().isEmpty() || usesLoader();
        for (LinkUnit unit : units) {
            for (int entry = 0; entry < unit.ids().length; entry++) {
                int id = unit.ids()[entry];
                if (unit.defines(entry)
                        && ((mayBeUsedLater || (mayBeLookedUp && !table.isHidden(id)))
                                || table.mentions(id) > ownMentions.getOrDefault(id, 0)
                                || library.format.runtime().mayUse(unit.nameOf(entry)))) {
                    keep.add(unit.nameOf(entry));
                }
            }
        }
        return keep;
    }

    private boolean usesLoader() {
        for (String name : library.format.runtime().loaderFunctions()) {
            int id = library.table.names.find(name);
            if (id != Names.ABSENT && library.table.get(id, SymbolTable.STRONG_REFERENCES) > 0) {
                return true;
            }
        }
        return false;
    }

    /** Some units, and how they are compiled together. */
    final class Merge implements Runnable {
        private final List<LinkUnit> units;
        private final Compiler.Job job;
        private final boolean cancellable;

        private Merge(List<LinkUnit> units, Compiler.Job job, boolean cancellable) {
            this.units = List.copyOf(units);
            this.job = job;
            this.cancellable = cancellable;
        }

        /** Compiles them, or waits for the thread that is compiling some of the library's. */
        @Override
        public void run() {
            Progress progress = library.session.progress;
            if (!progress.tryClaim(task)) {
                progress.await(task);
                return;
            }
            try {
                if (!results.containsKey(job)) {
                    results.put(job, Compilation.compile(library, job, cancellable));
                }
            } finally {
                progress.finish(task);
            }
        }

        /** Puts the object in the modules' place, and says so; or else it has yet to be compiled. */
        boolean apply(Transaction link) {
            Definitions object = results.get(job);
            if (object == null) {
                return false;
            }
            List<Definitions> originals = new ArrayList<>();
            List<Definitions> replacements = new ArrayList<>();
            for (LinkUnit unit : units) {
                originals.add(unit.definitions());
                replacements.add(replacements.isEmpty() ? object : Synthetic.addresses(Map.of()));
            }
            link.atEndOfTurn(() -> revertTo(originals));
            // In a ring, so that they are linked and closed together.
            for (int i = 0; i < units.size(); i++) {
                LinkUnit unit = units.get(i);
                unit.setPartner(
                        new LinkUnit.Partner(units.get((i + 1) % units.size()), i == 0 ? job.origin() : unit.origin()));
            }
            List<Problem> conflicts = LinkLine.of(library).resolver.redeclare(units, replacements);
            if (!conflicts.isEmpty()) {
                throw new LinkException(conflicts, null);
            }
            return true;
        }

        /** Does nothing once the units are linked. */
        private void revertTo(List<Definitions> originals) {
            if (units.getFirst().isLinked()) {
                results.clear();
                return;
            }
            for (LinkUnit unit : units) {
                unit.setPartner(null);
            }
            LinkLine.of(library).resolver.redeclare(units, originals);
        }
    }
}
