package dev.tenon.platform.elf.runtime;

import dev.tenon.core.Problem;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.host.Arrival;
import dev.tenon.host.DynamicLoader;
import dev.tenon.host.DynamicLoader.SharedLibrary;
import dev.tenon.jitlink.exec.Execution;
import dev.tenon.jitlink.layout.LibraryImage;
import dev.tenon.platform.elf.read.SharedObject;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Decides which library each {@code DT_NEEDED} of a load stands for, and which files can be loaded as they are. The loader
 * has one list for the whole process, takes any library on it that has the name, and keeps one copy of each unique symbol.
 * Where that would mix libraries up, it gets an edited copy that leaves it no choice. Needs the loader's lock.
 */
final class LoadPlan implements AutoCloseable {
    private static final String CXX_LIBRARY = "libstdc++.so.6";
    private static final List<String> OPERATOR_NEW = List.of("_Znwm");

    private final Execution execution;
    private final DynamicLoader loader;
    private final DependencySearch search;
    private final SessionLibraries session;
    private final List<LibraryImage> earlier;
    private final boolean guest;
    private final Map<SharedImage, PlannedLibrary> line = new LinkedHashMap<>();
    private final Map<String, PlannedLibrary> byName = new HashMap<>();

    /** Those that are not loaded yet, in the order in which the loader will meet them. */
    private final List<PlannedLibrary> arriving = new ArrayList<>();

    private final List<SharedObject> alreadyRead = new ArrayList<>();
    private @Nullable PlannedLibrary ownCxx;

    /** The earlier libraries are those that the same link line has loaded before. */
    LoadPlan(Execution execution, List<Path> runPath, List<LibraryImage> earlier, SessionLibraries session) {
        this.execution = execution;
        this.earlier = earlier;
        this.session = session;
        loader = execution.executor().loader();
        search = new DependencySearch(execution.executor(), runPath);
        guest = execution.policy().unloadsUnits();
    }

    void make(List<SharedImage> images) {
        for (SharedImage image : images) {
            line.put(image, plan(image));
        }
        for (int i = 0; i < arriving.size(); i++) {
            PlannedLibrary asker = arriving.get(i);
            for (String name : asker.object().dependentLibraries()) {
                resolve(asker, name);
            }
        }
        chooseCopies();
        for (PlannedLibrary library : arriving) {
            library.writeCopy(loader);
        }
    }

    private PlannedLibrary plan(SharedImage image) {
        SharedObject object = (SharedObject) image.unit.definitions();
        alreadyRead.addAll(object.indirectLibraries());
        PlannedLibrary known = byName.get(image.path());
        if (known != null) {
            return known;
        } else if (image.copy == null && image.binding == SharedObject.Binding.SYSTEM) {
            openForGood(image.path());
        }
        if (image.copy == null && isLoaded(image.path())) {
            return loaded(image.path(), image.soname);
        }
        Path file = object.input().path();
        PlannedLibrary library = arrive(image.path(), image.soname, object);
        library.copy = image.copy;
        library.isOwn = file == null || !search.belongsToSystem(file, true);
        return library;
    }

    private PlannedLibrary arrive(String name, String soname, SharedObject object) {
        PlannedLibrary library = new PlannedLibrary(name, soname, object);
        byName.put(name, library);
        arriving.add(library);
        return library;
    }

    private PlannedLibrary loaded(String name, String soname) {
        byName.putIfAbsent(name, new PlannedLibrary(name, soname, null));
        return Objects.requireNonNull(byName.get(name));
    }

    private boolean isLoaded(String name) {
        try (SharedLibrary loaded = loader.openIfLoaded(name)) {
            return loaded != null;
        }
    }

    /** Loaded along with a guest, a part of the runtime would be bound to it, and keep it for good. */
    private void openForGood(String name) {
        if (guest && !isLoaded(name)) {
            var _ = loader.open(name);
        }
    }

    private void resolve(PlannedLibrary asker, String name) {
        if (execution.runtime().isSystemLibrary(name)) {
            resolveInRuntime(asker, name);
            return;
        }
        try (SharedLibrary namesake = loader.openIfLoaded(name)) {
            if (namesake != null && DependencySearch.belongsToJvm(loader.pathOf(namesake))) {
                asker.needs.add(loaded(name, name));
                return;
            }
            PlannedLibrary needed = choose(asker, name, namesake);
            if (needed == null) {
                asker.hasUnknownDependency = true;
                return;
            }
            asker.needs.add(needed);
            if (isMistaken(name, needed, namesake)) {
                asker.redirected.put(name, needed);
            }
        }
    }

    /** Null if only the loader can find it. */
    private @Nullable PlannedLibrary choose(PlannedLibrary asker, String name, @Nullable SharedLibrary namesake) {
        PlannedLibrary onLine = onLine(name);
        if (onLine != null) {
            return onLine;
        }
        Path own = search.findOwn(asker.object(), asker.inherited, name);
        SharedImage inSession = own == null ? session.withSoname(name) : session.copyOf(own);
        if (inSession != null) {
            return loaded(inSession.path(), inSession.soname);
        } else if (own != null) {
            return fileFor(asker, name, own);
        } else if (namesake != null && (!loader.isPrivate(namesake) || isLinkedAgainst(namesake))) {
            return loaded(loader.pathOf(namesake), name);
        }
        Path system = search.findInSystem(asker.object(), name);
        if (system == null && namesake != null) {
            throw asker.object()
                    .input()
                    .origin()
                    .error(
                            Problem.Kind.UNREADABLE_INPUT,
                            "needs " + name
                                    + ", which its search path does not have, and the one that is loaded is another session's",
                            "hint: add that library to this one too, or link against the library that has it");
        }
        return system == null ? null : fileFor(asker, name, system);
    }

    private @Nullable PlannedLibrary onLine(String name) {
        for (LibraryImage image : earlier) {
            if (image instanceof SharedImage shared && shared.soname.equals(name)) {
                return loaded(shared.path(), name);
            }
        }
        for (PlannedLibrary library : line.values()) {
            if (library.soname.equals(name)) {
                return library;
            }
        }
        return null;
    }

    /** Whether the link has bound a name of the line's libraries to this library of another session. */
    private boolean isLinkedAgainst(SharedLibrary foreign) {
        for (SharedImage image : line.keySet()) {
            BatchUnit unit = image.unit;
            for (int entry = 0; entry < unit.entries(); entry++) {
                if (unit.needsExport(entry) && foreign.find(unit.nameOf(entry)) == unit.addressOf(entry)) {
                    return true;
                }
            }
        }
        return false;
    }

    private @Nullable PlannedLibrary fileFor(PlannedLibrary asker, String soname, Path file) {
        for (PlannedLibrary library : arriving) {
            Path planned = library.object().input().path();
            if (planned != null && DependencySearch.real(planned).equals(DependencySearch.real(file))) {
                return library;
            }
        }
        String name = loader.nameOf(file);
        if (isLoaded(name)) {
            return loaded(name, soname);
        }
        SharedObject object = read(file);
        if (object == null) {
            return null;
        }
        PlannedLibrary library = arrive(name, soname, object);
        library.isOwn = !search.belongsToSystem(file, false);
        library.inherited = DependencySearch.inheritedFrom(asker.object(), asker.inherited);
        return library;
    }

    private @Nullable SharedObject read(Path file) {
        for (SharedObject object : alreadyRead) {
            if (file.equals(object.input().path())) {
                return object;
            }
        }
        return DependencySearch.read(file);
    }

    /** Whether the loader would not come to this library if it were asked for this name. */
    private boolean isMistaken(String name, PlannedLibrary needed, @Nullable SharedLibrary namesake) {
        if (namesake != null) {
            try (SharedLibrary wanted = needed.object == null ? loader.openIfLoaded(needed.name) : null) {
                return wanted == null || wanted.handle() != namesake.handle();
            }
        }
        for (PlannedLibrary library : arriving) {
            if (library.answersTo(name)) {
                return library != needed;
            }
        }
        // It has no soname, or another, so the loader searches. If it finds the file, that must be what is loaded.
        return needed.copy != null || name.contains("$") || !isFoundBySearch(name, needed);
    }

    private boolean isFoundBySearch(String name, PlannedLibrary needed) {
        Path file = needed.object == null ? null : needed.object.input().path();
        for (PlannedLibrary asker : arriving) {
            if (asker.needs.contains(needed)
                    && asker.object().dependentLibraries().contains(name)) {
                Path own = search.findOwn(asker.object(), asker.inherited, name);
                Path found = own != null ? own : search.findInSystem(asker.object(), name);
                if (found == null
                        || (file == null
                                ? !loader.nameOf(found).equals(needed.name) || loader.isCopy(needed.name)
                                : !DependencySearch.real(found).equals(DependencySearch.real(file)))) {
                    return false;
                }
            }
        }
        return true;
    }

    /** A library with its own {@code operator new} gets a C++ library that is bound to that, as it would if it came first. */
    private void resolveInRuntime(PlannedLibrary asker, String name) {
        openForGood(name);
        try (SharedLibrary shared = loader.openIfLoaded(name)) {
            if (shared == null) {
                return;
            } else if (ownCxx == null && guest && name.equals(CXX_LIBRARY) && replacesOperatorNew()) {
                SharedObject object = DependencySearch.read(Path.of(loader.pathOf(shared)));
                ownCxx = object == null ? null : arriveAsCopy(object.withoutFile());
            }
            if (ownCxx != null && name.equals(CXX_LIBRARY)) {
                asker.needs.add(ownCxx);
                asker.redirected.put(name, ownCxx);
            } else if (name.equals(CXX_LIBRARY)) {
                asker.needs.add(loaded(name, name));
            }
        }
    }

    private PlannedLibrary arriveAsCopy(SharedObject object) {
        DynamicLoader.LibraryCopy copy = loader.newCopy(object.soname());
        PlannedLibrary library = arrive(copy.name(), object.soname(), object);
        library.copy = copy;
        return library;
    }

    private boolean replacesOperatorNew() {
        for (PlannedLibrary library : line.values()) {
            if (library.object != null && library.object.definesAny(OPERATOR_NEW)) {
                return true;
            }
        }
        return false;
    }

    /** Whoever needs a copy that the loader cannot know by its soname must be told its path, and so is a copy too. */
    private void chooseCopies() {
        for (boolean changed = true; changed; ) {
            changed = false;
            for (PlannedLibrary library : arriving) {
                for (PlannedLibrary needed : library.needs) {
                    if (needed.copy != null && !needed.answersTo(needed.soname)) {
                        library.redirected.put(needed.soname, needed);
                    }
                }
                if (library.copy == null && needsCopy(library)) {
                    library.copy = loader.newCopyOfFile(library.name);
                    changed = true;
                }
            }
        }
    }

    private boolean needsCopy(PlannedLibrary library) {
        Path file = library.object().input().path();
        boolean isRebuilt =
                file != null && !library.name.equals(file.toAbsolutePath().toString());
        return !library.redirected.isEmpty()
                || !loader.canLoadInPlace(library.name)
                || (((guest && library.isOwn) || isRebuilt)
                        && !library.object().uniqueSymbols().isEmpty());
    }

    String pathOf(SharedImage image) {
        return Objects.requireNonNull(line.get(image)).path();
    }

    /** The dependencies that the loader is not to search for. They come after the libraries of the line. */
    List<String> unlistedPaths() {
        List<String> paths = new ArrayList<>();
        for (PlannedLibrary library : arriving) {
            if (!line.containsValue(library) && (library.isOwn || library.copy != null)) {
                paths.add(library.path());
            }
        }
        return paths;
    }

    List<Arrival> arrivals() {
        List<Arrival> arrivals = new ArrayList<>(arriving.size());
        for (PlannedLibrary library : arriving) {
            arrivals.add(library.toArrival(loader, guest));
        }
        return arrivals;
    }

    /** Tells that the loader has taken the copies. */
    void markLoaded() {
        arriving.clear();
    }

    @Override
    public void close() {
        for (int i = 0; i < arriving.size(); i++) {
            DynamicLoader.LibraryCopy copy = arriving.get(i).copy;
            if (copy != null) {
                copy.close();
            }
        }
    }
}
