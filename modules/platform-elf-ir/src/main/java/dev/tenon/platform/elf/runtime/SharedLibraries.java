package dev.tenon.platform.elf.runtime;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Image;
import dev.tenon.core.link.LibrarySettings.RuntimeUse;
import dev.tenon.core.link.SymbolList;
import dev.tenon.host.Arrival;
import dev.tenon.host.DynamicLoader;
import dev.tenon.host.DynamicLoader.Export;
import dev.tenon.host.DynamicLoader.LoadedGroup;
import dev.tenon.host.DynamicLoader.SharedLibrary;
import dev.tenon.host.DynamicLoader.TlsAddress;
import dev.tenon.host.DynamicLoader.TlsQuery;
import dev.tenon.jitlink.exec.Execution;
import dev.tenon.jitlink.layout.LibraryImage;
import dev.tenon.jitlink.layout.LibraryState;
import dev.tenon.jitlink.layout.ObjectImage;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.relocate.LinkErrors;
import dev.tenon.platform.elf.link.ThreadLocals;
import dev.tenon.platform.elf.read.SharedObject;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Loads a part's shared libraries, so that they bind to the program's names as they would natively. */
final class SharedLibraries {
    private final Execution execution;
    private final Batch.Part part;
    private final LibraryState library;
    private final SessionLibraries session;
    private final ArrayList<SharedImage> images = new ArrayList<>(0);
    private final List<Batch.Definition> undefined = new ArrayList<>(0);
    private final Map<String, Batch.Definition> imports = new LinkedHashMap<>(0);
    private boolean mayHaveCalledProgram;

    SharedLibraries(Execution execution, Batch.Part part, LibraryState library, SessionLibraries session) {
        this.session = session;
        this.execution = execution;
        this.part = part;
        this.library = library;
    }

    void add(BatchUnit unit) {
        images.ensureCapacity(images.size() + 1);
        images.add(new SharedImage(unit, execution, library, session));
        unit.setImage(images.getLast());
    }

    boolean haveConstructors() {
        for (SharedImage image : images) {
            if (image.binding == SharedObject.Binding.OPEN) {
                return true;
            }
        }
        return false;
    }

    /** Finds the program's names that the libraries use, and says whether there are any. */
    boolean findExports() {
        for (SharedImage image : images) {
            if (library.loadedPaths().contains(image.path())) {
                continue; // Named twice.
            }
            if (image.isBoundToAnotherProgram()) {
                throw alreadyLoaded(image, "", "is loaded already, and bound to the names of other linked code");
            }
            for (int entry = 0; image.binding != SharedObject.Binding.SYSTEM && entry < image.unit.entries(); entry++) {
                if (image.unit.needsExport(entry)) {
                    imports.putIfAbsent(image.unit.nameOf(entry), new Batch.Definition(image.unit, entry));
                    checkCanBind(image, entry);
                }
            }
        }
        return !imports.isEmpty();
    }

    private void checkCanBind(SharedImage image, int entry) {
        if (image.callsProgram()) {
            return;
        }
        try (SharedLibrary resident =
                image.copy != null ? null : execution.executor().loader().openIfLoaded(image.path())) {
            if (resident != null) {
                String name = image.unit.nameOf(entry);
                String shown = execution.executor().demangle(name);
                throw alreadyLoaded(
                        image, name, "is loaded already, so it cannot be bound to this library's '" + shown + "'");
            }
        }
        image.markCallsProgram();
    }

    private static LinkException alreadyLoaded(SharedImage image, String name, String message) {
        String hint = "hint: add it as bytes, which loads a copy of its own";
        return new LinkException(
                List.of(image.unit.origin().problem(Problem.Kind.ALREADY_BOUND, name, message, hint)), null);
    }

    /** Finds the names that the libraries need and nothing has, and says whether there are any. */
    boolean findUndefined(boolean trial) {
        for (SharedImage image : images) {
            BatchUnit unit = image.unit;
            SharedObject object = (SharedObject) unit.definitions();
            List<Integer> loose = object.looseReferences();
            Set<Integer> forLater = null;
            for (int entry : image.binding == SharedObject.Binding.OPEN ? loose : List.<Integer>of()) {
                String name = unit.nameOf(entry);
                boolean inLink = unit.needsExport(entry)
                        || (unit.targetOf(entry) != null && (unit.flagsOf(entry) & SymbolList.HIDDEN) == 0);
                if (!inLink
                        && execution.executor().loader().globalAddress(name) == 0
                        && execution.runtime().find(name, RuntimeUse.FULL, true) == null) {
                    // GNU ld refuses a program whose library lacks a function, and dlopen does not. A trial is a check.
                    forLater = forLater == null ? object.referencesForLater() : forLater;
                    if (trial || execution.policy().actsAsExecutable() || !forLater.contains(entry)) {
                        undefined.add(new Batch.Definition(unit, entry));
                    }
                }
            }
        }
        return !undefined.isEmpty();
    }

    void reportUndefined(LinkErrors errors) {
        for (Batch.Definition reference : undefined) {
            errors.undefined(
                    reference.unit(),
                    reference.entry(),
                    reference.unit().origin().place());
        }
    }

    void load(
            @Nullable PartLink link,
            @Nullable ThreadLocals threadLocals,
            boolean callsBack,
            @Nullable Runnable relocateAgain) {
        List<TlsQuery> queries = threadLocals == null ? List.of() : threadLocals.queries();
        if (images.isEmpty() && queries.isEmpty()) {
            return;
        }
        Binder binder = new Binder(link, threadLocals, callsBack, relocateAgain);
        SequencedSet<String> paths = new LinkedHashSet<>();
        List<Export> exports = exports(paths, link);
        addEarlierSuppliers(paths);
        LoadedGroup group;
        synchronized (execution.executor().loader().lock()) {
            try (LoadPlan plan = new LoadPlan(execution, part.settings().runPath(), library.loaded, session)) {
                plan.make(images);
                group = execution.executor().loader().load(request(plan, paths, exports, binder, queries));
                plan.markLoaded();
            }
            try {
                for (SharedImage image : images) {
                    image.loaded();
                }
            } catch (RuntimeException | Error e) {
                group.close();
                throw e;
            }
        }
        try (group) { // Each library is held by itself, and so can go by itself.
            if (!callsBack) {
                binder.accept(group);
            }
        } finally {
            for (SharedImage image : images) {
                image.leaveGroup();
            }
        }
    }

    private DynamicLoader.Request request(
            LoadPlan plan, SequencedSet<String> paths, List<Export> exports, Binder binder, List<TlsQuery> queries) {
        List<Arrival> arrivals = plan.arrivals();
        String unwinder = Unwinders.chooseFor(execution, images, arrivals);
        if (unwinder != null && !execution.policy().actsAsExecutable()) {
            Unwinders.putFirst(execution, unwinder, images, paths);
        }
        for (SharedImage image : images) {
            paths.add(plan.pathOf(image));
        }
        if (unwinder != null) {
            paths.add(unwinder); // Where cc has it: after the line, and before what that needs.
        }
        paths.addAll(plan.unlistedPaths());
        ThreadLocals threadLocals = binder.threadLocals;
        if (threadLocals != null && !queries.isEmpty()) {
            for (LibraryImage owner : threadLocals.foreignOwners()) {
                paths.add(
                        owner instanceof SharedImage image && images.contains(image)
                                ? plan.pathOf(image)
                                : owner.path());
            }
            paths.addAll(execution.runtime().openedLibraries());
        }
        return new DynamicLoader.Request(
                List.copyOf(paths),
                exports,
                queries,
                part.settings().runPath(),
                false,
                arrivals,
                execution.policy().unloadsUnits(),
                binder.beforeConstructors ? binder : null);
    }

    /** Libraries of earlier batches that these are bound to. Listing any other would keep it from being unloaded. */
    private void addEarlierSuppliers(Set<String> paths) {
        Set<@Nullable Image> suppliers = new HashSet<>();
        for (SharedImage image : library.loaded.isEmpty() ? List.<SharedImage>of() : images) {
            for (int entry = 0; entry < image.unit.entries(); entry++) {
                Batch.Definition target = image.unit.targetOf(entry);
                if (target != null) {
                    suppliers.add(target.unit().image());
                }
            }
        }
        for (LibraryImage earlier : library.loaded) {
            if (suppliers.contains(earlier)) {
                paths.add(earlier.path());
            }
        }
    }

    /** A thread-local has no address; the block that holds it has the name, and joins the libraries. */
    private List<Export> exports(Set<String> paths, @Nullable PartLink link) {
        List<Export> exports = new ArrayList<>();
        for (Map.Entry<String, Batch.Definition> wanted : imports.entrySet()) {
            BatchUnit unit = wanted.getValue().unit();
            int entry = wanted.getValue().entry();
            long address = unit.addressOf(entry);
            Batch.Definition target = unit.targetOf(entry);
            if (BatchUnit.isAddress(address)) {
                boolean function = (unit.flagsOf(entry) & SymbolList.FUNCTION) != 0;
                long size = target == null ? 0 : target.unit().sizeOf(target.entry());
                exports.add(new Export(wanted.getKey(), address, size, function));
            } else if (target != null
                    && target.unit().image() instanceof ObjectImage image
                    && image.part().threadLocals != null) {
                paths.add(image.part().threadLocals.path());
                if (link != null) {
                    link.threadLocals.markExported();
                }
            }
        }
        return exports;
    }

    private final class Binder implements Consumer<LoadedGroup> {
        private final @Nullable PartLink link;
        private final @Nullable ThreadLocals threadLocals;
        private final boolean beforeConstructors;
        private final @Nullable Runnable relocateAgain;

        Binder(
                @Nullable PartLink link,
                @Nullable ThreadLocals threadLocals,
                boolean beforeConstructors,
                @Nullable Runnable relocateAgain) {
            this.threadLocals = threadLocals;
            this.link = link;
            this.beforeConstructors = beforeConstructors;
            this.relocateAgain = relocateAgain;
        }

        @Override
        public void accept(LoadedGroup loaded) {
            mayHaveCalledProgram |= beforeConstructors;
            for (SharedImage image : images) {
                image.bind(loaded);
            }
            if (threadLocals != null) {
                List<TlsAddress> answers = new ArrayList<>();
                for (int query = 0, count = threadLocals.queries().size(); query < count; query++) {
                    answers.add(loaded.threadLocal(query));
                }
                threadLocals.takeAnswers(answers);
            }
            if (relocateAgain != null) {
                relocateAgain.run();
            }
            if (link != null && beforeConstructors) {
                execution.lifecycle().takeEarlySteps(link.linked);
            }
        }
    }

    boolean mayHaveCalledProgram() {
        return mayHaveCalledProgram;
    }

    void abandon() {
        for (int i = 0; i < images.size(); i++) {
            images.get(i).unload();
        }
    }
}
