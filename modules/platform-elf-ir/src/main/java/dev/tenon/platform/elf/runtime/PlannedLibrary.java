package dev.tenon.platform.elf.runtime;

import dev.tenon.host.Arrival;
import dev.tenon.host.Arrival.Trait;
import dev.tenon.host.DynamicLoader;
import dev.tenon.host.DynamicLoader.LibraryCopy;
import dev.tenon.host.DynamicLoader.SharedLibrary;
import dev.tenon.platform.elf.read.SharedObject;
import dev.tenon.platform.elf.read.SharedObjectEditor;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One library of a {@link LoadPlan}: either one that is loaded already, or one that the load will bring. */
final class PlannedLibrary {
    /** What the loader knows it by, or will. */
    String name;

    final String soname;

    /** Null if it is loaded already. */
    final @Nullable SharedObject object;

    /** What each of its {@code DT_NEEDED} stands for, as far as that is known. */
    final Set<PlannedLibrary> needs = new LinkedHashSet<>();

    /** Those of them for which the loader would take another library. */
    final Map<String, PlannedLibrary> redirected = new HashMap<>(0);

    /** The folders that the libraries above it pass on. */
    List<String> inherited = List.of();

    boolean isOwn;
    boolean hasUnknownDependency;

    @Nullable
    LibraryCopy copy;

    PlannedLibrary(String name, String soname, @Nullable SharedObject object) {
        this.name = name;
        this.soname = soname;
        this.object = object;
    }

    SharedObject object() {
        return Objects.requireNonNull(object);
    }

    /** What to ask the loader for during this load. */
    String path() {
        return copy == null ? name : copy.path();
    }

    /** Whether the loader would take it for this name, wherever it lies. */
    boolean answersTo(String needed) {
        return object != null && object.soname().equals(needed);
    }

    void writeCopy(DynamicLoader loader) {
        if (copy == null) {
            return;
        }
        SharedObjectEditor editor = new SharedObjectEditor(object());
        if (!object().uniqueSymbols().isEmpty()) {
            editor.weakenUniqueSymbols(uniqueNamesFromDependencies(loader));
        }
        Map<String, String> paths = new HashMap<>();
        for (Map.Entry<String, PlannedLibrary> need : redirected.entrySet()) {
            paths.put(need.getKey(), need.getValue().path());
        }
        editor.replaceNeeded(paths);
        if (!DependencySearch.runPathOf(object()).equals(object().runPath())) {
            editor.replaceRunPath(DependencySearch.runPathOf(object()));
        }
        if (object().input().path() == null) {
            editor.nameLocalFunctions();
        }
        List<LibraryCopy.Piece> pieces = new ArrayList<>();
        for (SharedObjectEditor.Piece piece : editor.pieces()) {
            pieces.add(new LibraryCopy.Piece(piece.offset(), piece.bytes()));
        }
        copy.write(pieces);
    }

    /** A dependency that is not bound to this copy goes on using its own definition, so the copy must use that too. */
    private Set<String> uniqueNamesFromDependencies(DynamicLoader loader) {
        Set<String> own = object().uniqueNames();
        Set<String> supplied = new HashSet<>();
        List<PlannedLibrary> all = new ArrayList<>(needs);
        for (int i = 0; i < all.size(); i++) {
            PlannedLibrary needed = all.get(i);
            for (PlannedLibrary next : needed.needs) {
                if (!all.contains(next)) {
                    all.add(next);
                }
            }
            if (needed.object == null) {
                addThoseIn(loader, needed.name, own, supplied);
            } else if (needed.copy == null) {
                supplied.addAll(needed.object.uniqueNames());
            }
        }
        return supplied;
    }

    private static void addThoseIn(DynamicLoader loader, String library, Set<String> names, Set<String> found) {
        try (SharedLibrary loaded = loader.openIfLoaded(library)) {
            for (String name : loaded == null ? Set.<String>of() : names) {
                if (Objects.requireNonNull(loaded).find(name) != 0) {
                    found.add(name);
                }
            }
        }
    }

    /** A program that owns the process unloads nothing, and has no JVM to spare. */
    Arrival toArrival(DynamicLoader loader, boolean guest) {
        SharedObject library = object();
        Set<Trait> traits = EnumSet.noneOf(Trait.class);
        List<String> threadFunctions = new ArrayList<>();
        addIf(traits, Trait.RESOLVER, library.hasResolverForLater());
        if (guest) {
            addIf(traits, Trait.OWN, isOwn || copy != null);
            addIf(traits, Trait.PERMANENT, library.isPermanent());
            addIf(traits, Trait.EXECUTABLE_STACK, library.asksForExecutableStack());
            addIf(traits, Trait.STATIC_TLS, library.needsStaticTls());
            addIf(traits, Trait.ALLOCATOR, library.definesAny(DynamicLoader.ALLOCATOR));
            addIf(traits, Trait.UNKNOWN_DEPENDENCY, hasUnknownDependency);
            threadFunctions.addAll(library.importsAmong(loader.threadFunctions()));
        }
        List<String> needed = new ArrayList<>();
        for (PlannedLibrary need : needs) {
            needed.add(need.name);
        }
        Path file = library.input().path();
        return new Arrival(
                name,
                library.input().origin().toString(),
                copy,
                file,
                soname,
                needed,
                threadFunctions,
                library.extent(),
                library.threadLocalsSize(),
                traits);
    }

    private static void addIf(Set<Trait> traits, Trait trait, boolean holds) {
        if (holds) {
            traits.add(trait);
        }
    }
}
