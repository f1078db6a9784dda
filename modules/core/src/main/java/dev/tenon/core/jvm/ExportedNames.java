package dev.tenon.core.jvm;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.Symbol;
import dev.tenon.core.SymbolState;
import dev.tenon.core.batch.Linkings;
import dev.tenon.core.batch.Request;
import dev.tenon.core.line.LinkLine;
import dev.tenon.core.line.NamedLibraries;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.symbols.AddedInput;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import dev.tenon.core.symbols.SymbolTable;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Chooses the names of one export, and links them. */
final class ExportedNames {
    static final String ON_LOAD = "JNI_OnLoad";
    static final String ON_UNLOAD = "JNI_OnUnload";

    private final Namespace library;
    private final SymbolTable table;
    private final ExportRequest request;
    private final Set<String> chosen = new LinkedHashSet<>();

    ExportedNames(Namespace library, ExportRequest request) {
        this.library = library;
        this.table = library.table;
        this.request = request;
        checkListed();
        chosen.addAll(request.listed);
        for (Symbol symbol : library.face.symbols()) {
            String name = symbol.name();
            // Native methods whose library has not been told of the JVM would crash.
            boolean isHook = name.equals(ON_LOAD) || name.equals(ON_UNLOAD);
            if (symbol.kind() != Symbol.Kind.INITIALIZER && !isVersioned(name) && (isHook || request.all)) {
                chosen.add(name);
            }
        }
        checkOneSupplier(ON_LOAD);
    }

    /** Whether the JVM will call some of them, and they may therefore remember classes. */
    boolean areJni() {
        for (String name : chosen) {
            if (name.equals(ON_LOAD) || name.startsWith("Java_")) {
                return true;
            }
        }
        return false;
    }

    /** Links them as one batch. Only then is it known which of an archive's names have no address to show. */
    Map<String, MemorySegment> link(Linkings linkings) {
        // A library with no name to show is there for its constructors, or for what it needs.
        Request wanted = request.all && chosen.isEmpty()
                ? Request.forLibrary(Request.Goal.INITIALIZED)
                : Request.forNames(Request.Goal.INITIALIZED, List.copyOf(chosen));
        linkings.linkAndStart(library, wanted);
        checkListed();
        List<String> shown = new ArrayList<>();
        for (String name : chosen) {
            if (request.listed.contains(name) || hasOneAddress(name)) {
                shown.add(name);
            }
        }
        return library.face.findAll(shown, SymbolState.INITIALIZED);
    }

    /**
     * The shared libraries that were added, if every name is wanted. {@code System.load} finds the names of a library's
     * dependencies too, and those may have the native methods.
     */
    List<String> sharedLibraries() {
        List<String> loaded = new ArrayList<>(0);
        library.lock.lock();
        try {
            for (LinkUnit shared : request.all ? library.units.sharedLibraries : List.<LinkUnit>of()) {
                boolean isWanted = shared.isLinked() && !shared.isDying() && !NamedLibraries.isNamed(shared.input);
                String name = isWanted ? shared.linkedImage().loadedAs() : null;
                if (name != null) {
                    loaded.add(name);
                }
            }
            return loaded;
        } finally {
            library.lock.unlock();
        }
    }

    private boolean isVersioned(String name) {
        char mark = library.format.hasPlatform() ? library.format.platform().versionMark() : 0;
        return mark != 0 && name.indexOf(mark) >= 0;
    }

    /** A thread-local has many, and a name in a section that was left out as unreachable has none. */
    private boolean hasOneAddress(String name) {
        library.lock.lock();
        try {
            int id = library.exportedId(name);
            LinkUnit unit = library.exports(id) ? table.definer(id) : null;
            return unit != null
                    && unit.isLinked()
                    && !unit.isDying()
                    && (unit.flags()[table.definerEntry(id)] & SymbolList.THREAD_LOCAL) == 0
                    && unit.linkedImage().addressOf(table.definerEntry(id)) != BatchUnit.UNDEFINED;
        } finally {
            library.lock.unlock();
        }
    }

    private void checkListed() {
        List<Problem> missing = new ArrayList<>(0);
        for (String name : request.listed) {
            if (library.face.state(name).isEmpty()) {
                String message = "cannot export '" + name + "': the library "
                        + (library.has(name) ? "hides it" : "has no such name");
                missing.add(Origin.of(library.name()).problem(Problem.Kind.UNDEFINED_SYMBOL, name, message));
            }
        }
        if (!missing.isEmpty()) {
            throw new LinkException(missing, null);
        }
    }

    /** Of two JNI libraries on one link line only the first would be started. An object's definition is meant to win. */
    private void checkOneSupplier(String name) {
        Set<AddedInput> suppliers = new LinkedHashSet<>();
        library.lock.lock();
        try {
            int id = table.names.find(name);
            LinkUnit winner = library.exports(id) ? table.definer(id) : null;
            if (!library.exports(id) || (winner != null && !winner.isMember() && !winner.isSharedLibrary())) {
                return;
            }
            suppliers.addAll(LinkLine.of(library).archives.inputsOffering(id));
            for (LinkUnit shared : library.units.sharedLibraries) {
                for (int entry = 0; !NamedLibraries.isNamed(shared.input) && entry < shared.ids().length; entry++) {
                    if (shared.ids()[entry] == id && SymbolList.isDefinition(shared.flags()[entry])) {
                        suppliers.add(shared.input);
                    }
                }
            }
        } finally {
            library.lock.unlock();
        }
        if (suppliers.size() > 1) {
            String message = "several inputs define " + name + ", and only one would be called: " + suppliers;
            String hint = "hint: add each to a library of its own, and export each of those";
            throw new LinkException(
                    List.of(Origin.of(library.name()).problem(Problem.Kind.DUPLICATE_SYMBOL, name, message, hint)),
                    null);
        }
    }
}
