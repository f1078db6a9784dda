package dev.tenon.core.line;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.input.InputExpander;
import dev.tenon.core.input.LibrarySearch;
import dev.tenon.core.link.Caller;
import dev.tenon.core.link.Limits;
import dev.tenon.core.spi.DependentLibraries;
import dev.tenon.core.support.Options.ForInput;
import dev.tenon.core.support.Options.InputFlag;
import dev.tenon.core.symbols.AddedInput;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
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
 * Needs the link lock.
 */
public final class NamedLibraries {
    private static final int MAX_DEPTH = 100;

    private final LinkLine line;
    private final Namespace library;
    private final Map<Path, AddedInput> byPath = new LinkedHashMap<>(0);
    private final Map<LinkUnit, List<AddedInput>> byNamer = new HashMap<>(0);
    /** The requests that no folder could satisfy, and that a later input still may. */
    private final Map<LinkUnit, List<Awaited>> awaited = new HashMap<>(0);

    /** The members whose requests have failed. */
    private final Map<LinkUnit, Unmet> unmet = new HashMap<>(0);

    private int depth;

    /** What went wrong, and in which turn of the link lock. */
    private record Unmet(List<Problem> problems, long turn) {}

    private record Awaited(String request, LinkException failure) {}

    /** Attached to each library that was asked for. */
    private static final class Namers {
        int count;
        boolean declared;
    }

    NamedLibraries(LinkLine line, Namespace library) {
        this.line = line;
        this.library = library;
    }

    /** Whether an input is here because another asked for it. Users have no handle with which to close it. */
    public static boolean isNamed(AddedInput input) {
        return input.attached(Namers.class) != null;
    }

    private static Namers namersOf(AddedInput input) {
        return Objects.requireNonNull(input.attached(Namers.class));
    }

    public Collection<AddedInput> all() {
        return byPath.values();
    }

    /** The libraries that a unit has asked for and got. */
    public List<AddedInput> by(LinkUnit unit) {
        return byNamer.isEmpty() ? List.of() : byNamer.getOrDefault(unit, List.of());
    }

    /** Finds, reads and searches what a unit that has been declared asks for. Returns the problems. */
    public List<Problem> attach(LinkUnit unit) {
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

    /** The same for a member, whose problems are only those of a link that needs it. That link asks again. */
    void attachForLater(LinkUnit member) {
        List<Problem> problems = attach(member);
        if (!problems.isEmpty()) {
            unmet.put(member, new Unmet(problems, library.lock.turn()));
        }
    }

    private List<Problem> attach(LinkUnit unit, List<String> requests) {
        List<Problem> problems = new ArrayList<>();
        List<AddedInput> named = new ArrayList<>();
        byNamer.put(unit, named);
        for (String request : requests) {
            try {
                Optional<String> chosen = isExcluded(request) ? Optional.empty() : choose(unit, request);
                AddedInput input = chosen.isPresent() ? open(unit, chosen.get()) : null;
                if (input != null && !named.contains(input)) {
                    named.add(input);
                    namersOf(input).count++;
                    line.archives.searchFor(unit, input);
                }
            } catch (LinkException failure) {
                problems.addAll(failure.problems());
            }
        }
        return problems;
    }

    private boolean isExcluded(String request) {
        for (String excluded : library.demands.excludedLibraries()) {
            if (excluded.isEmpty()
                    || mayMean(
                            request,
                            library.format
                                    .platform()
                                    .libraryFileNames(excluded, false)
                                    .getFirst())) {
                return true;
            }
        }
        return false;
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
        ForInput options = unit.input.options.forDependentLibrary();
        Path file = find(unit, name, options);
        if (file == null) {
            return null;
        }
        Path key = Caller.current().resolve(file).toAbsolutePath().normalize();
        AddedInput known = byPath.get(key);
        if (known != null && !known.isClosed()) {
            return known;
        }
        InputExpander read = new InputExpander(library.format);
        AddedInput input = new AddedInput(library, file.toString(), options, read.files(), inheritedFrom(unit.input));
        Namers namers = new Namers();
        input.attach(namers);
        // Known before it is declared, since its own objects may name it.
        byPath.put(key, input);
        // It stays if a link that needed it fails, for as long as its namer does.
        List<LinkUnit> outer = library.session.arrivals.recordIn(null);
        try {
            read.file(file, options);
            line.declareNamed(input, read.pieces(), unit);
            namers.declared = true;
            return input;
        } finally {
            library.session.arrivals.recordIn(outer);
            if (!namers.declared) {
                remove(input);
                byPath.remove(key);
            }
        }
    }

    private @Nullable Path find(LinkUnit unit, String name, ForInput options) {
        try {
            return new LibrarySearch(library.format)
                    .findDependentLibrary(unit.origin(), name, options.has(InputFlag.STATIC));
        } catch (LinkException missing) {
            if (!library.format.platform().findsDependentsOnLine()) {
                throw missing;
            }
            awaited.putIfAbsent(unit, new ArrayList<>());
            Objects.requireNonNull(awaited.get(unit)).add(new Awaited(name, missing));
            return null;
        }
    }

    private static List<AddedInput.Observer> inheritedFrom(AddedInput namer) {
        List<AddedInput.Observer> inherited = new ArrayList<>(0);
        for (AddedInput.Observer observer : namer.observers) {
            if (observer.isInherited()) {
                inherited.add(observer);
            }
        }
        return inherited;
    }

    /** Adds the problems of what a unit asks for and is still without, now that it is to be linked. */
    public void reportMissing(LinkUnit unit, List<Problem> problems) {
        Unmet failed = unmet.isEmpty() ? null : unmet.get(unit);
        if (failed != null && failed.turn() != library.lock.turn()) {
            detach(unit);
            unmet.put(unit, failed); // In case asking again throws.
            attachForLater(unit);
            unmet.remove(unit, failed);
            failed = unmet.get(unit);
        }
        if (failed != null) {
            problems.addAll(failed.problems());
        }
        List<Awaited> requests = awaited.isEmpty() ? null : awaited.get(unit);
        for (int i = 0; requests != null && i < requests.size(); i++) {
            String request = requests.get(i).request();
            if (!isExcluded(request) && !isOnLine(request)) {
                problems.addAll(requests.get(i).failure().problems());
            }
        }
    }

    private boolean isOnLine(String request) {
        for (AddedInput input : line.inputs()) {
            if (mayMean(request, input.name())) {
                return true;
            }
        }
        return false;
    }

    /** Whether a request could have found this file, had its folder been searched. */
    private boolean mayMean(String request, String file) {
        String wanted = file.substring(Math.max(file.lastIndexOf('/'), file.lastIndexOf(File.separatorChar)) + 1);
        for (String path : library.format.platform().libraryFileNames(request, false)) {
            String name = path.substring(path.lastIndexOf('/') + 1);
            if (library.format.platform().ignoresLetterCase() ? name.equalsIgnoreCase(wanted) : name.equals(wanted)) {
                return true;
            }
        }
        return false;
    }

    /** Forgets what a unit has asked for. */
    public void detach(LinkUnit unit) {
        if (!byNamer.isEmpty() || !unmet.isEmpty()) {
            awaited.remove(unit);
            unmet.remove(unit);
            List<AddedInput> named = byNamer.remove(unit);
            for (int i = 0; named != null && i < named.size(); i++) {
                namersOf(named.get(i)).count--;
            }
        }
    }

    /** Removes the libraries that nothing names any more, unless some of their code is linked. */
    void sweep() {
        for (boolean again = !byPath.isEmpty(); again; ) {
            again = false;
            for (Path key : List.copyOf(byPath.keySet())) {
                AddedInput input = byPath.get(key);
                if (input != null && (input.isClosed() || isUnused(input))) {
                    remove(input);
                    byPath.remove(key);
                    again = true;
                }
            }
        }
    }

    private boolean isUnused(AddedInput input) {
        return input.isOpen() && namersOf(input).count == 0 && !line.hasLinkedUnits(input);
    }

    private void remove(AddedInput input) {
        if (!input.isClosed()) {
            for (LinkUnit unit : line.unitsOf(input)) {
                line.roster.expel(unit);
            }
            line.remove(input);
            input.closeFiles();
        }
    }
}
