package dev.tenon.core.input;

import static dev.tenon.core.link.SymbolList.REFERENCE;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Archive;
import dev.tenon.core.link.Caller;
import dev.tenon.core.link.Compiler;
import dev.tenon.core.link.Contents;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.Intermediate;
import dev.tenon.core.link.LibraryRules.Repeats;
import dev.tenon.core.link.Limits;
import dev.tenon.core.link.NameList;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.Script;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.support.Options;
import dev.tenon.core.support.Options.ForInput;
import dev.tenon.core.support.Options.InputFlag;
import java.nio.ByteBuffer;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads one input down to the objects and archives that it stands for. It holds no lock, and changes no library. */
public final class InputExpander {
    private static final int MAX_SCRIPT_DEPTH = 16;
    private static final int MAX_SCRIPT_FOLDERS = 256;
    private static final int MAX_SCRIPT_REPEATS = 100;
    private static final int MAX_SCRIPT_PROBLEMS = 100;

    private final LibraryFormat library;
    private final InputReader reader;
    private final LibrarySearch search;
    private final List<Piece> pieces = new ArrayList<>(1);
    private final List<Problem> problems = new ArrayList<>(0);
    private final Map<Path, Integer> timesNamed = new HashMap<>(0);
    private @Nullable Throwable firstCause;
    private int depth;
    private int requests;
    private int folders;
    private boolean beyondLimit;

    private final List<FileInUse> files = new ArrayList<>(0);
    private @Nullable Object identity;
    private InputReader.@Nullable Shortcut shortcut;

    public InputExpander(LibraryFormat library) {
        this.library = library;
        this.reader = library.reader;
        this.search = new LibrarySearch(library);
    }

    /** For the input itself, if it is text, and not for what a script names. */
    public void useShortcut(InputReader.@Nullable Shortcut chosen) {
        shortcut = chosen;
    }

    /** What was read. Throws all the problems that were met. */
    public List<Piece> pieces() {
        if (!problems.isEmpty()) {
            throw new LinkException(problems, firstCause);
        }
        return pieces;
    }

    /** The files that stay open for as long as the pieces are in use. The caller closes them. */
    public List<FileInUse> files() {
        return files;
    }

    /** Equal for one file until that changes, if the native linker takes such a file only once; otherwise null. */
    public @Nullable Object identity() {
        return identity;
    }

    public void file(Path file, ForInput options) {
        try {
            input(reader.open(file, files), options);
        } catch (LinkException e) {
            record(e);
        }
    }

    public void input(Input input, ForInput options) {
        try {
            Contents contents = reader.read(input, depth == 0 ? shortcut : null);
            if (contents instanceof Definitions definitions) {
                object(input, library.adapt(definitions, input.origin()), options);
            } else if (contents instanceof Archive archive) {
                archive(input.origin(), archive, options);
            } else {
                script(input, (Script) contents, options);
                return;
            }
            if (depth == 0 && !pieces.isEmpty()) {
                identity = identityOf(input, pieces.getLast().format(), contents instanceof Archive);
            }
        } catch (LinkException e) {
            record(e);
        } catch (InternalError _) {
            record(FileInUse.truncated(input.origin()));
        }
    }

    private @Nullable Object identityOf(Input input, String format, boolean isArchive) {
        Path path = input.path();
        if (path == null || format.isEmpty() || library.settings.shadowing()) {
            return null;
        }
        Repeats repeats = library.platforms.linking(format, input.origin()).repeats();
        if (repeats == Repeats.COUNT || (repeats == Repeats.COUNT_FOR_OBJECTS && !isArchive)) {
            return null;
        }
        BasicFileAttributes file = FileInUse.attributesOf(input.origin(), path);
        Object key =
                Objects.requireNonNullElse(file.fileKey(), path.toAbsolutePath().normalize());
        return List.of(key, file.lastModifiedTime(), file.size());
    }

    private void record(LinkException e) {
        problems.addAll(e.problems());
        firstCause = firstCause == null ? e.getCause() : firstCause;
    }

    private void object(Input input, Definitions definitions, ForInput options) {
        Path path = input.path();
        if (path != null && definitions.isSharedLibrary()) {
            files.add(new FileInUse(input.origin(), path, FileInUse.attributesOf(input.origin(), path), null));
        }
        if (options.has(InputFlag.AS_MEMBER) && !definitions.isSharedLibrary()) {
            archive(input.origin(), new LoneMember(input), options);
        } else {
            pieces.add(Piece.of(input.origin(), withFinalNames(definitions), options));
        }
    }

    /** Names are resolved as inputs are added, so those that compiling may change must be known by then. */
    private Definitions withFinalNames(Definitions definitions) {
        if (definitions instanceof Intermediate module && reader.compilerSettings.mayChangeNames()) {
            Compiler.Job job = Compiler.Job.of(module.module(), List.of());
            return library.adapt(reader.compile(job), job.origin());
        }
        return definitions;
    }

    private record LoneMember(Input object) implements Archive {
        @Override
        public @Nullable Index index() {
            return null;
        }

        @Override
        public long[] members() {
            return new long[1];
        }

        @Override
        public Input member(long key) {
            return object;
        }
    }

    private void archive(Origin origin, Archive archive, ForInput options) {
        Archive.Index index = archive.index();
        if (options.has(InputFlag.WHOLE_ARCHIVE)) {
            AllMembers all = AllMembers.of(archive, reader);
            for (int member = 0; member < all.keys.length; member++) {
                Definitions object = objectIn(all, member);
                if (object != null) {
                    pieces.add(Piece.of(all.input(member).origin(), withFinalNames(object), options));
                }
            }
            return;
        }
        if (options.has(InputFlag.OBJECTIVE_C)) {
            objectiveCMembers(archive, options);
        }
        if (index == null || index.names().count() == 0) {
            buildIndex(origin, archive, options);
        } else {
            String format = reader.objectFormatOf(archive);
            Archive.Index declared = library.platforms.linking(format, origin).declaredIndex(index);
            pieces.add(new Piece(origin, format, archive, declared, options));
        }
    }

    /** Those with classes come first, as they do in lld. */
    private void objectiveCMembers(Archive archive, ForInput options) {
        List<Piece> categories = new ArrayList<>();
        AllMembers all = AllMembers.of(archive, reader);
        for (int member = 0; member < all.keys.length; member++) {
            Definitions object = objectIn(all, member);
            if (object != null && object.objectiveC() != Definitions.ObjectiveC.NONE) {
                (object.objectiveC() == Definitions.ObjectiveC.CLASSES ? pieces : categories)
                        .add(Piece.of(all.input(member).origin(), object, options));
            }
        }
        pieces.addAll(categories);
    }

    private @Nullable Definitions objectIn(AllMembers all, int member) {
        Origin origin = all.input(member).origin();
        try {
            Definitions object = all.object(member);
            return object == null ? null : library.adapt(object, origin);
        } catch (LinkException e) {
            record(e);
            return null;
        }
    }

    private void buildIndex(Origin origin, Archive archive, ForInput options) {
        NameList names = new NameList(ByteBuffer.allocate(0), 0);
        long[] members = new long[16];
        String format = "";
        AllMembers all = AllMembers.of(archive, reader);
        for (int member = 0; member < all.keys.length; member++) {
            Definitions object = objectIn(all, member);
            if (object == null) {
                continue;
            }
            format = format.isEmpty() ? object.format() : format;
            SymbolList symbols = object.symbols();
            for (int entry = 0; entry < symbols.count(); entry++) {
                if ((symbols.flags(entry) & SymbolList.BINDING) > SymbolList.START_STOP) {
                    members = names.count() < members.length ? members : Arrays.copyOf(members, 2 * members.length);
                    members[names.add(symbols.names(), entry)] = all.keys[member];
                }
            }
        }
        pieces.add(new Piece(origin, format, archive, new Archive.Index(names, members), options));
    }

    private void script(Input script, Script contents, ForInput options) {
        Origin origin = script.origin();
        requests += contents.requests().size();
        if (depth == MAX_SCRIPT_DEPTH) {
            throw exceeded(origin, "names itself, or linker scripts nest too deeply", MAX_SCRIPT_DEPTH);
        } else if (requests > Limits.SCRIPT_NAMES) {
            beyondLimit = true;
            throw Limits.tooManyScriptNames(origin);
        }
        depth++;
        Map<Integer, Options.Group> groups = new HashMap<>();
        for (Script.Request request : contents.requests()) {
            if (request.group() > 0 && !groups.containsKey(request.group())) {
                groups.put(request.group(), new Options.Group());
            }
            if (!beyondLimit && problems.size() < MAX_SCRIPT_PROBLEMS) {
                request(script, request, options.inScript(request.asNeeded(), groups.get(request.group())));
            }
        }
        depth--;
    }

    private LinkException exceeded(Origin script, String what, int limit) {
        beyondLimit = true;
        return Limits.exceeded(script, what, limit);
    }

    private void request(Input script, Script.Request request, ForInput options) {
        Origin origin = script.origin();
        try {
            switch (request.kind()) {
                case FILE -> named(origin, fileInScript(script, request.name()), options);
                case LIBRARY -> {
                    Path file = search.findLibrary(origin, request.name(), options.has(InputFlag.STATIC));
                    if (file != null) {
                        named(origin, file, options);
                    }
                }
                case SEARCH_FOLDER -> {
                    if (++folders > MAX_SCRIPT_FOLDERS) {
                        throw exceeded(origin, "linker scripts add too many folders", MAX_SCRIPT_FOLDERS);
                    }
                    search.addFolder(Path.of(request.name()));
                }
                case REFERENCE -> pieces.add(Piece.of(origin, new Synthetic.Requirement(request.name()), options));
            }
        } catch (LinkException e) {
            record(e);
        } catch (InvalidPathException e) {
            record(origin.notAFileName(e));
        }
    }

    /** Each mention reads the file anew, so a few short scripts could multiply that without end. */
    private void named(Origin script, Path file, ForInput options) {
        Path key = Caller.current().resolve(file).toAbsolutePath().normalize();
        int times = timesNamed.getOrDefault(key, 0) + 1;
        timesNamed.put(key, times);
        if (times > MAX_SCRIPT_REPEATS) {
            throw exceeded(script, "linker scripts name " + file + " too often", MAX_SCRIPT_REPEATS);
        }
        file(file, options);
    }

    /**
     * A relative name is tried beside the script, then in the current folder, then along the search path. A device or a
     * pipe is passed over: it may never end.
     */
    private Path fileInScript(Input script, String name) {
        Path plain = Path.of(name);
        Path beside =
                script.path() == null ? plain : Path.of(script.origin().file()).resolveSibling(plain);
        if (InputReader.isFile(beside)) {
            return beside;
        }
        return InputReader.isFile(plain) ? plain : search.findFile(script.origin(), name);
    }
}
