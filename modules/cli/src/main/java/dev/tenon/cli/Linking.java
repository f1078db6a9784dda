package dev.tenon.cli;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.Session;
import dev.tenon.core.link.Caller;
import dev.tenon.core.spi.DependentLibraries;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns a link line into a library, going on after a problem so that all of them are reported at once. */
final class Linking {
    private static final int MAX_FAILED_INPUTS = 1000;

    private final LinkLine line;
    private final CompilerFolders compiler;
    private final IdentityHashMap<Input, SourceCompiler.Compiled> objects = new IdentityHashMap<>();
    private final List<WatchedFile> watched = new ArrayList<>();
    private final long began = System.currentTimeMillis();
    private final Set<Problem> problems = new LinkedHashSet<>();
    private int failedInputs;

    /** Compiles the sources, while the process is not yet given to the program. */
    Linking(LinkLine line) {
        this.line = line;
        List<String> failures = new ArrayList<>();
        for (Input input : line.inputs()) {
            if (input instanceof Input.Source source) {
                try {
                    objects.put(source, SourceCompiler.compile(source, line));
                } catch (CommandException e) {
                    failures.addAll(e.messages());
                }
            }
        }
        if (!failures.isEmpty()) {
            throw new CommandException(failures);
        }
        compiler = CompilerFolders.of(line);
    }

    /** Returns a new library that has every input, or throws a {@link LinkException}. */
    Library addTo(Session session) {
        problems.clear();
        failedInputs = 0;
        // Natively crt1.o refers to main ahead of every input, and -u counts from the start wherever it stands.
        List<String> roots = new ArrayList<>(line.required());
        roots.addFirst("main");
        Library library = session.newLibrary(line.programName(), libraryOptions(roots));
        for (String root : roots) {
            library.require(root);
        }
        for (Input input : line.inputs()) {
            addOrRecord(library, input, line.allowDuplicates());
            if (failedInputs == MAX_FAILED_INPUTS) {
                throw new LinkException(List.copyOf(problems), null);
            }
        }
        if (problems.isEmpty()) {
            addCompilersRuntime(library);
        }
        if (problems.isEmpty()) {
            return library;
        }
        // After an input that could not be added, undefined names would only be its echo.
        if (onlyDuplicates(problems)) {
            try {
                library.check();
            } catch (LinkException e) {
                problems.addAll(e.problems());
            }
        }
        throw new LinkException(List.copyOf(problems), null);
    }

    /** Adds the inputs plainly, for what the session learns of them. A pipe can be read only once, and is left out. */
    void surveyIn(Session session) {
        Library library = session.newLibrary(line.programName(), libraryOptions(List.of()));
        library.require("main");
        for (String root : line.required()) {
            library.require(root);
        }
        for (Input input : line.inputs()) {
            if (!(input instanceof Input.File file) || Files.isRegularFile(Path.of(file.path()))) {
                addOnce(library, input.withoutOption(InputOption.LAZY), objects.get(input), true);
            }
        }
    }

    private void addCompilersRuntime(Library library) {
        List<InputOption> openMp = line.openMp();
        if (openMp != null) {
            String name = OpenMpRuntime.neededBy(library, compiler.isClang());
            addOrRecord(library, new Input.NamedLibrary(name, openMp), line.allowDuplicates());
        }
        Path helpers = line.defaultLibraries() ? compiler.helpers() : null;
        if (helpers != null) {
            library.add(helpers);
        }
    }

    private LibraryOption[] libraryOptions(List<String> roots) {
        List<Path> searchPath = new ArrayList<>(line.searchPath());
        String libraryPath = Caller.current().environment().get("LIBRARY_PATH");
        if (libraryPath != null && !libraryPath.isEmpty()) {
            searchPath.addAll(LinkerParser.splitFolders(libraryPath));
        }
        searchPath.addAll(compiler.folders());
        List<LibraryOption> options = new ArrayList<>(List.of(
                LibraryOption.MINIMAL_C_RUNTIME,
                LibraryOption.searchPath(searchPath),
                LibraryOption.runPath(line.runPath()),
                LibraryOption.wrap(line.wrapped())));
        Path firstFile = fileAfterLeadingLibraries();
        if (firstFile != null) {
            options.add(LibraryOption.formatOf(firstFile));
        }
        if (line.gcSections()) {
            options.add(LibraryOption.gcSections(roots));
        }
        if (line.lowAddresses()) {
            options.add(LibraryOption.LOW_ADDRESSES);
        }
        if (!line.dependentLibraries()) {
            options.add(LibraryOption.dependentLibraries(new PassOver()));
        }
        return options.toArray(new LibraryOption[0]);
    }

    /** What a leading {@code -l} means depends on the format of the first file. */
    private @Nullable Path fileAfterLeadingLibraries() {
        boolean leading = false;
        for (Input input : line.inputs()) {
            if (input instanceof Input.File file) {
                return leading ? Path.of(file.path()) : null;
            }
            leading |= input instanceof Input.NamedLibrary;
        }
        return null;
    }

    private void addOrRecord(Library library, Input input, boolean allowDuplicates) {
        try {
            add(library, input, allowDuplicates);
        } catch (LinkException e) {
            problems.addAll(e.problems());
            failedInputs += onlyDuplicates(e.problems()) ? 0 : 1;
            if (!allowDuplicates && onlyDuplicates(e.problems())) {
                addOrRecord(library, input, true); // or its other names would be reported as undefined
            }
        }
    }

    private void add(Library library, Input input, boolean allowDuplicates) {
        if (line.watch() && WatchedFile.canBe(input)) {
            addWatched(library, input, allowDuplicates);
        } else {
            addOnce(library, input, objects.get(input), allowDuplicates);
        }
    }

    private static void addOnce(
            Library library, Input input, SourceCompiler.@Nullable Compiled compiled, boolean allowDuplicates) {
        if (input instanceof Input.File(String path, List<InputOption> options)) {
            library.add(Path.of(path), toArray(options, allowDuplicates));
        } else if (input instanceof Input.NamedLibrary(String name, List<InputOption> options)) {
            library.addLibrary(name, toArray(options, allowDuplicates));
        } else if (input instanceof Input.Source source) {
            byte[] object = Objects.requireNonNull(compiled).bytes();
            library.add(source.path(), object, toArray(source.options(), allowDuplicates));
        } else if (input instanceof Input.Address(String name, long value)) {
            library.define(name, MemorySegment.ofAddress(value));
        } else if (input instanceof Input.Alias(String name, String target, long offset)) {
            library.alias(name, target, offset);
        }
    }

    private void addWatched(Library library, Input input, boolean allowDuplicates) {
        WatchedFile file = new WatchedFile(input, line, began);
        // An object's compiler may have counted on what its own functions do, down to the registers that they change.
        List<InputOption> options = input instanceof Input.Source ? List.of(InputOption.SWITCH_OWN_CALLS) : List.of();
        file.addTo(library, objects.get(input), toArray(options, allowDuplicates));
        watched.add(file);
    }

    List<WatchedFile> watched() {
        return watched;
    }

    private static InputOption[] toArray(List<InputOption> options, boolean allowDuplicates) {
        List<InputOption> all = new ArrayList<>(options);
        if (allowDuplicates) {
            all.add(InputOption.ALLOW_DUPLICATES);
        }
        return all.toArray(new InputOption[0]);
    }

    private static boolean onlyDuplicates(Iterable<Problem> found) {
        for (Problem problem : found) {
            if (problem.kind() != Problem.Kind.DUPLICATE_SYMBOL) {
                return false;
            }
        }
        return true;
    }

    private static final class PassOver implements DependentLibraries {
        @Override
        public Optional<String> choose(String library, String askedBy) {
            return Optional.empty();
        }
    }
}
