package dev.tenon.core.kernel;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Compiler;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Intermediate;
import dev.tenon.core.link.Names;
import dev.tenon.core.link.SymbolList;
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
    private final SessionLibrary library;
    private final Progress.Task task;
    /** What has been compiled since the library's last link. */
    private final Map<Compiler.Job, Definitions> results = new ConcurrentHashMap<>();

    Merges(SessionLibrary library) {
        this.library = library;
        this.task = new Progress.Task("compiling the modules of", library.name());
    }

    /** Whether this unit is compiled with others. Within one module, a name that is wrapped or overridden would be bound without the linker. */
    boolean takes(LinkUnit unit) {
        return library.session.reader.compilerSettings.together()
                && !library.session.reader.compilerSettings.mayChangeNames()
                && unit.inlinable == null
                && unit.fronts == null
                && library.settings.wrapped().isEmpty()
                && !losesStrongDefinition(unit);
    }

    private static boolean losesStrongDefinition(LinkUnit unit) {
        for (int entry = 0; entry < unit.ids.length; entry++) {
            if (unit.binding(entry) == SymbolList.STRONG
                    && (unit.flags[entry] & SymbolList.VAGUE) == 0
                    && unit.library.table.definer(unit.ids[entry]) != unit) {
                return true;
            }
        }
        return false;
    }

    /** Plans for these units, whose references have been resolved. Needs the link lock. */
    Merge plan(List<LinkUnit> units) {
        units.sort(LinkUnit.LINK_ORDER);
        List<Compiler.Module> modules = new ArrayList<>();
        List<Set<String>> overridden = new ArrayList<>();
        for (LinkUnit unit : units) {
            modules.add(((Intermediate) unit.definitions()).module());
            overridden.add(new TreeSet<>());
            for (int entry = 0; entry < unit.ids.length; entry++) {
                if (unit.binding(entry) > SymbolList.START_STOP && !unit.wins(entry)) {
                    overridden.getLast().add(unit.nameOf(entry));
                }
            }
        }
        return new Merge(
                units,
                new Compiler.Job(
                        modules,
                        Compilation.modulesOf(Compilation.helpersOf(units)),
                        visibleOutside(units),
                        overridden));
    }

    private Set<String> visibleOutside(List<LinkUnit> units) {
        SymbolTable table = library.table;
        Map<Integer, Integer> ownMentions = new HashMap<>();
        Set<String> keep = new TreeSet<>();
        for (LinkUnit unit : units) {
            keep.addAll(unit.directives.kept());
            for (int id : unit.ids) {
                ownMentions.put(id, ownMentions.getOrDefault(id, 0) + 1);
            }
        }
        // Unless the library is linked once and for all, a later batch may use even its hidden names.
        boolean mayBeUsedLater = library.session.program() == null && library.settings.gcRoots() == null;
        keep.addAll(Objects.requireNonNullElse(library.settings.gcRoots(), List.of()));
        boolean mayBeLookedUp = !library.linkedFrom.isEmpty() || usesLoader();
        for (LinkUnit unit : units) {
            for (int entry = 0; entry < unit.ids.length; entry++) {
                int id = unit.ids[entry];
                if (unit.binding(entry) > SymbolList.START_STOP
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
    final class Merge implements Linking.Errand {
        private final List<LinkUnit> units;
        private final Compiler.Job job;
        private final List<Definitions> originals = new ArrayList<>();

        private Merge(List<LinkUnit> units, Compiler.Job job) {
            this.units = List.copyOf(units);
            this.job = job;
        }

        @Override
        public void run(long generation) {
            Progress progress = library.session.progress;
            synchronized (progress) {
                if (task.owner != null) {
                    progress.await(task);
                    return;
                }
                task.owner = Thread.currentThread();
            }
            try {
                if (!results.containsKey(job)) {
                    results.put(job, library.compile(job));
                }
            } finally {
                progress.finish(task);
            }
        }

        /** Puts the object in the modules' place, and says so; or else it has yet to be compiled. */
        boolean apply() {
            Definitions object = results.get(job);
            if (object == null) {
                return false;
            }
            List<Definitions> replacements = new ArrayList<>();
            for (LinkUnit unit : units) {
                originals.add(unit.definitions());
                replacements.add(replacements.isEmpty() ? object : Synthetic.addresses(Map.of()));
            }
            // In a ring, so that they are linked and closed together.
            for (int i = 0; i < units.size(); i++) {
                units.get(i).mergedWith = units.get((i + 1) % units.size());
            }
            units.getFirst().mergedOrigin = job.origin();
            List<Problem> conflicts = library.resolver.redeclare(units, replacements);
            if (!conflicts.isEmpty()) {
                revert();
                throw new LinkException(conflicts, null);
            }
            return true;
        }

        /** Does nothing once the units are linked. */
        void revert() {
            if (units.getFirst().isLinked()) {
                results.clear();
                return;
            }
            for (LinkUnit unit : units) {
                unit.mergedWith = null;
                unit.mergedOrigin = null;
            }
            library.resolver.redeclare(units, originals);
        }
    }
}
