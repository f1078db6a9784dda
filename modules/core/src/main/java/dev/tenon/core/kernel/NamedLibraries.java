package dev.tenon.core.kernel;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.kernel.InputExpander.Piece;
import dev.tenon.core.kernel.Options.ForInput;
import dev.tenon.core.link.Limits;
import dev.tenon.core.spi.DependentLibraries;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The libraries that one library's inputs ask for themselves. Each is read once, has no place of its own on the link
 * line, and is searched right after each unit that names it. It stays while a unit names it or some of it is linked.
 */
final class NamedLibraries {
    private static final int MAX_DEPTH = 100;

    private final SessionLibrary library;
    private final Map<Path, AddedInput> byPath = new LinkedHashMap<>(0);
    /** The requests that no folder could satisfy, and that a later input still may. */
    private final Map<LinkUnit, List<Awaited>> awaited = new HashMap<>(0);

    private int depth;

    private record Awaited(String request, LinkException failure) {}

    NamedLibraries(SessionLibrary library) {
        this.library = library;
    }

    /** Finds, reads and searches what a unit that has been declared asks for. Returns the problems. */
    List<Problem> attach(LinkUnit unit) {
        List<String> requests =
                unit.isSharedLibrary() ? List.of() : unit.definitions().dependentLibraries();
        if (requests.isEmpty()) {
            return List.of();
        }
        try {
            depth++;
            Limits.checkDependentLibraries(unit.origin(), requests.size());
            if (depth > MAX_DEPTH) {
                throw Limits.exceeded(unit.origin(), "dependent libraries nest too deeply", MAX_DEPTH);
            }
            return attach(unit, requests);
        } catch (LinkException refusal) {
            return refusal.problems();
        } finally {
            depth--;
        }
    }

    private List<Problem> attach(LinkUnit unit, List<String> requests) {
        List<Problem> problems = new ArrayList<>();
        unit.named = new ArrayList<>();
        for (String request : requests) {
            try {
                Optional<String> chosen = library.demands.excludes(request) ? Optional.empty() : choose(unit, request);
                AddedInput input = chosen.isPresent() ? open(unit, chosen.get()) : null;
                if (input != null && !unit.named.contains(input)) {
                    input.namers++;
                    unit.named.add(input);
                    library.archives.searchFor(unit, input);
                }
            } catch (LinkException failure) {
                problems.addAll(failure.problems());
            }
        }
        return problems;
    }

    private Optional<String> choose(LinkUnit unit, String request) {
        DependentLibraries policy = library.settings.dependentLibraries();
        try {
            return policy == null ? Optional.of(request) : policy.choose(request, unit.name());
        } catch (RuntimeException refusal) {
            throw unit.origin()
                    .error(Problem.Kind.UNIT_FAILED, "may not use library '" + request + "': " + refusal, refusal);
        }
    }

    private @Nullable AddedInput open(LinkUnit unit, String name) {
        InputExpander read = new InputExpander(library);
        ForInput options = unit.input.options.forDependentLibrary();
        Path file;
        try {
            file = read.findDependentLibrary(unit.origin(), name, options);
        } catch (LinkException missing) {
            if (!library.format.platform().findsDependentsOnLine()) {
                throw missing;
            }
            awaited.putIfAbsent(unit, new ArrayList<>());
            Objects.requireNonNull(awaited.get(unit)).add(new Awaited(name, missing));
            return null;
        }
        if (file == null) {
            return null;
        }
        Path key = file.toAbsolutePath().normalize();
        AddedInput known = byPath.get(key);
        if (known != null && !known.closed) {
            return known;
        }
        AddedInput input = new AddedInput(library, file.toString(), options);
        read.file(file, options);
        input.adopt(read.files);
        // Known before it is declared, since its own objects may name it.
        byPath.put(key, input);
        library.inputs.add(input);
        List<LinkUnit> outer = library.session.recordAdmissionsIn(null);
        try {
            List<Piece> pieces = read.pieces();
            library.line.declareNamed(input, pieces, unit);
            return input;
        } catch (LinkException failure) {
            byPath.remove(key);
            remove(input);
            throw failure;
        } finally {
            library.session.recordAdmissionsIn(outer);
        }
    }

    /** Adds the problems of what a unit asks for and is still without, now that it is to be linked. */
    void reportAwaited(LinkUnit unit, List<Problem> problems) {
        List<Awaited> requests = awaited.isEmpty() ? null : awaited.get(unit);
        for (int i = 0; requests != null && i < requests.size(); i++) {
            String request = requests.get(i).request();
            if (!library.demands.excludes(request) && !isOnLine(request)) {
                problems.addAll(requests.get(i).failure().problems());
            }
        }
    }

    private boolean isOnLine(String request) {
        for (AddedInput input : library.inputs) {
            if (mayMean(request, input.name())) {
                return true;
            }
        }
        return false;
    }

    /** Whether a request could have found this file, had its folder been searched. */
    boolean mayMean(String request, String file) {
        String wanted = file.substring(Math.max(file.lastIndexOf('/'), file.lastIndexOf(File.separatorChar)) + 1);
        for (String path : library.format.platform().libraryFileNames(request, false)) {
            String name = path.substring(path.lastIndexOf('/') + 1);
            if (library.format.platform().ignoresLetterCase() ? name.equalsIgnoreCase(wanted) : name.equals(wanted)) {
                return true;
            }
        }
        return false;
    }

    /** Notes that a unit has left. */
    void detach(LinkUnit unit) {
        awaited.remove(unit);
        for (AddedInput input : unit.named) {
            input.namers--;
        }
        unit.named = List.of();
    }

    /** Removes the libraries that nothing names any more, unless some of their code is linked. */
    void sweep() {
        for (boolean again = !byPath.isEmpty(); again; ) {
            again = false;
            for (Path key : List.copyOf(byPath.keySet())) {
                AddedInput input = byPath.get(key);
                if (input != null && (input.closed || (input.namers == 0 && !input.hasLinkedUnits()))) {
                    byPath.remove(key);
                    remove(input);
                    again = true;
                }
            }
        }
    }

    private void remove(AddedInput input) {
        if (input.closed) {
            return;
        }
        input.closed = true;
        library.inputs.remove(input);
        for (LinkUnit unit : input.allUnits()) {
            library.units.expel(unit);
        }
        for (ArchiveInput archive : input.archives) {
            library.archives.remove(archive);
        }
        input.unmap();
    }
}
