package dev.tenon.platform.elf.link;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.SymbolList;
import dev.tenon.host.DynamicLoader;
import dev.tenon.host.DynamicLoader.Export;
import dev.tenon.host.DynamicLoader.LoadedGroup;
import dev.tenon.host.DynamicLoader.SharedLibrary;
import dev.tenon.host.DynamicLoader.TlsQuery;
import dev.tenon.platform.elf.read.SharedObject;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Loads a part's shared libraries, so that they bind to the program's names as they would natively. */
final class SharedLibraries {
    private final LinkContext context;
    private final Batch.Part part;
    private final LibraryState library;
    private final List<SharedImage> images = new ArrayList<>(0);
    private final Map<String, Batch.Definition> imports = new LinkedHashMap<>(0);

    SharedLibraries(LinkContext context, Batch.Part part, LibraryState library) {
        this.context = context;
        this.part = part;
        this.library = library;
    }

    void add(BatchUnit unit) {
        images.add(new SharedImage(unit, context.host().loader(), library));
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
        try (SharedLibrary resident = context.host().loader().openIfLoaded(image.path())) {
            if (resident != null) {
                String name = image.unit.nameOf(entry);
                String shown = context.host().demangle(name);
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

    void load(@Nullable ThreadLocals threadLocals, @Nullable Runnable relocateAgain) {
        List<TlsQuery> queries = threadLocals == null ? List.of() : threadLocals.queries();
        if (images.isEmpty() && queries.isEmpty()) {
            return;
        }
        Set<String> paths = new LinkedHashSet<>();
        List<Export> exports = exports(paths, threadLocals);
        paths.addAll(library.loadedPaths());
        for (SharedImage image : images) {
            paths.add(image.path());
        }
        if (threadLocals != null && !queries.isEmpty()) {
            for (SharedImage owner : threadLocals.foreignOwners()) {
                paths.add(owner.path());
            }
            paths.addAll(context.runtime().openedLibraries());
        }
        Binder binder = new Binder(threadLocals, relocateAgain);
        boolean callsBack = !imports.isEmpty();
        LoadedGroup group = context.host()
                .loader()
                .load(new DynamicLoader.Request(
                        List.copyOf(paths),
                        exports,
                        queries,
                        part.settings().runPath(),
                        false,
                        callsBack ? binder : null));
        try {
            if (!callsBack) {
                binder.accept(group);
            }
        } finally {
            for (SharedImage image : images) {
                image.loaded();
            }
            if (images.isEmpty()) {
                group.close();
            }
        }
    }

    /** A thread-local has no address; the block that holds it has the name, and joins the libraries. */
    private List<Export> exports(Set<String> paths, @Nullable ThreadLocals threadLocals) {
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
                    && target.unit().image() instanceof ElfImage image
                    && image.part.threadLocals != null) {
                paths.add(image.part.threadLocals.path());
                if (threadLocals != null) {
                    threadLocals.markExported();
                }
            }
        }
        return exports;
    }

    private final class Binder implements Consumer<LoadedGroup> {
        private final @Nullable ThreadLocals threadLocals;
        private final @Nullable Runnable relocateAgain;

        Binder(@Nullable ThreadLocals threadLocals, @Nullable Runnable relocateAgain) {
            this.threadLocals = threadLocals;
            this.relocateAgain = relocateAgain;
        }

        @Override
        public void accept(LoadedGroup loaded) {
            SharedImage.Group group = new SharedImage.Group(loaded, images.size());
            for (SharedImage image : images) {
                image.bind(group);
            }
            if (threadLocals != null) {
                threadLocals.takeAnswers(loaded);
            }
            if (relocateAgain != null) {
                relocateAgain.run();
            }
        }
    }

    void abandon() {
        for (SharedImage image : images) {
            image.unload();
        }
    }
}
