package dev.tenon.core.input;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Archive;
import dev.tenon.core.link.Caller;
import dev.tenon.core.link.Compiler;
import dev.tenon.core.link.Contents;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.HeapCopies;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.InputFormat;
import dev.tenon.core.link.Intermediate;
import dev.tenon.core.link.KeptNames;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.Slice;
import dev.tenon.core.link.SourceText;
import dev.tenon.core.support.Providers;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.URL;
import java.net.URLConnection;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Gets an input's bytes, and has the format that recognizes them read them. */
public final class InputReader {
    /** A smaller file is copied sooner than it is mapped and unmapped. */
    private static final int WORTH_MAPPING = 128 << 10;

    /**
     * An interrupt closes a channel, and if it comes during {@code map} the JDK loses the mapping. A thread that nobody
     * interrupts costs more than the mapping, so only a process that is known to have interrupts uses one.
     */
    private static volatile boolean sawInterrupt;

    public final Compiler.Settings compilerSettings;

    private final List<InputFormat> formats;
    private final KeptArchives kept;
    private @Nullable Compiler compiler;
    private KeptPrograms.@Nullable Loan borrowed;

    /** Turns text into an object with no bitcode between; or returns null, to have it parsed. */
    public interface Shortcut {
        @Nullable
        Definitions compile(Compiler.Module text);
    }

    public InputReader(Compiler.Settings compilerSettings) {
        this(compilerSettings, new KeptArchives(0));
    }

    public InputReader(Compiler.Settings compilerSettings, KeptArchives kept) {
        this.kept = kept;
        this.formats = Providers.loadFromSeveral(InputFormat.class);
        this.compilerSettings = compilerSettings;
    }

    synchronized Compiler compiler() {
        if (compiler == null) {
            Caller.current().checkIsOwnProcess(); // LLVM and its plugins read files and variables by themselves.
            List<Compiler> compilers = Providers.load(Compiler.class);
            if (compilers.isEmpty()) {
                throw Providers.absent("a compiler for LLVM IR", "tenon-platform-elf-ir");
            }
            compilers.getFirst().open(compilerSettings);
            compiler = compilers.getFirst();
        }
        return compiler;
    }

    /** The table of names that is kept for the program of this name, if any are kept. It is the caller's until {@link #close}. */
    public synchronized @Nullable KeptNames borrowNames(String program) {
        if (kept.programs == null || borrowed != null) {
            return null;
        }
        borrowed = kept.programs.borrow(program);
        return borrowed.names();
    }

    /** For when the session has ended. */
    public synchronized void close() {
        if (borrowed != null) {
            borrowed.giveBack();
            borrowed = null;
        }
    }

    public synchronized void restCompiler() {
        if (compiler != null) {
            compiler.rest();
        }
    }

    public synchronized void closeCompiler() {
        if (compiler != null) {
            compiler.close();
        }
    }

    /** IR has been added. With a cache it may need no compiler, and in this process there is nothing to start. */
    void prepareCompiler() {
        if (compilerSettings.cacheFolder() == null
                && !compilerSettings.inProcess()
                && Caller.current().isOwnProcess()) {
            compiler().prepare();
        }
    }

    /** What a compiler produces is read like any other input. */
    public Definitions compile(Compiler.Job job) {
        byte[] object = compiler().compile(job);
        return readObject(Input.of(job.origin(), object));
    }

    /** The same for a tiered module's quick version. Null if the module cannot be tiered. */
    public @Nullable Definitions compileQuickly(Compiler.Job job) {
        byte[] object = compiler().compile(job);
        return object.length == 0 ? null : readObject(Input.of(job.origin(), object));
    }

    public Compiler.@Nullable Compiled compileText(Compiler.Job job) {
        return compiler().compileText(job);
    }

    /** Opens a file. If it is mapped, it is added to the list. */
    public Input open(Path name, List<FileInUse> mapped) {
        Origin origin = Origin.of(name.toString());
        Path file = Caller.current().resolve(name);
        if (!file.getFileSystem().equals(FileSystems.getDefault())) {
            return new Input(origin, Input.read(origin, file).bytes(), null);
        }
        if (file.toFile().length() < WORTH_MAPPING) {
            return Input.read(origin, file);
        }
        Map<String, Object> stamp = kept.stampOf(file);
        KeptArchive known = kept.find(origin, file, stamp);
        if (known != null) {
            mapped.add(known.hold());
            return known.input;
        }
        Input inPlace = map(origin, file, mapped);
        if (inPlace != null && stamp != null) {
            keepIfArchive(inPlace, file, stamp, mapped);
        }
        return inPlace != null ? inPlace : Input.read(origin, file);
    }

    private void keepIfArchive(Input input, Path file, Map<String, Object> stamp, List<FileInUse> mapped) {
        try {
            InputFormat format = formatOf(input);
            if (format != null
                    && format.objectFormat().isEmpty()
                    && format.read(input) instanceof Archive archive
                    && !archive.isThin()) {
                KeptArchive shared = new KeptArchive(stamp, input, archive, mapped.getLast());
                mapped.set(mapped.size() - 1, shared.hold());
                kept.add(input.origin(), file, shared);
            }
        } catch (LinkException | InternalError reportedWhenItIsRead) {
            // It is not kept.
        }
    }

    /** Returns null for a file that is better copied. */
    private @Nullable Input map(Origin origin, Path file, List<FileInUse> mapped) {
        try {
            if (sawInterrupt || Thread.currentThread().isInterrupted()) {
                sawInterrupt = true;
                return mapOnAnotherThread(origin, file, mapped);
            }
            return mapOnThisThread(origin, file, mapped);
        } catch (ClosedByInterruptException _) {
            return map(origin, file, mapped);
        } catch (IOException e) {
            throw e.getCause() instanceof OutOfMemoryError
                    ? origin.error(Problem.Kind.HOST_FAILURE, "cannot be mapped: no address space is left", e)
                    : origin.error(Problem.Kind.UNREADABLE_INPUT, Input.whyUnreadable(e), e);
        }
    }

    @SuppressWarnings("MustBeClosedChecker") // The input that it is added to closes it.
    private @Nullable Input mapOnThisThread(Origin origin, Path file, List<FileInUse> mapped) throws IOException {
        BasicFileAttributes before = FileInUse.attributesOf(origin, file);
        try (FileChannel channel = FileChannel.open(file)) {
            if (!readsInPlace(channel)) {
                return null;
            }
            Arena arena = Arena.ofShared();
            FileInUse inUse = new FileInUse(origin, file, before, arena);
            mapped.add(inUse);
            try {
                return new Input(origin, channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena), file);
            } catch (IOException e) {
                inUse.checkUnchanged(); // For a file that has just shrunk, the JDK says that it cannot be extended.
                throw e;
            }
        }
    }

    private @Nullable Input mapOnAnotherThread(Origin origin, Path file, List<FileInUse> mapped) throws IOException {
        CompletableFuture<@Nullable Input> result = new CompletableFuture<>();
        Thread.ofPlatform().name("tenon-map").daemon().start(() -> {
            try {
                result.complete(mapOnThisThread(origin, file, mapped));
            } catch (IOException | RuntimeException | Error e) {
                result.completeExceptionally(e);
            }
        });
        try {
            return result.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof IOException unreadable) {
                throw unreadable;
            }
            throw e.getCause() instanceof LinkException known ? known : e;
        }
    }

    private boolean readsInPlace(FileChannel channel) throws IOException {
        ByteBuffer head = ByteBuffer.allocate(InputFormat.HEAD_SIZE).order(ByteOrder.LITTLE_ENDIAN);
        channel.read(head, 0);
        InputFormat format = formatOf(head.flip());
        return format != null && format.readsInPlace(head);
    }

    public static Input open(URL resource) {
        Origin origin = Origin.of(resource.toString());
        try {
            URLConnection connection = resource.openConnection();
            connection.setUseCaches(false); // A cached jar stays open for good.
            try (InputStream stream = connection.getInputStream()) {
                return Input.of(origin, HeapCopies.readAll(origin, stream, connection));
            }
        } catch (IOException e) {
            throw origin.error(Problem.Kind.UNREADABLE_INPUT, Input.whyUnreadable(e), e);
        }
    }

    @Nullable
    InputFormat formatOf(Input input) {
        for (int i = 0; input.origin().member().isEmpty() && i < formats.size(); i++) {
            if (formats.get(i).claims(input.origin().file())) {
                return formats.get(i);
            }
        }
        return formatOf(input.head());
    }

    private @Nullable InputFormat formatOf(ByteBuffer head) {
        for (InputFormat format : formats) {
            if (format.recognizes(head)) {
                return format;
            }
        }
        return null;
    }

    static boolean isFile(Path name) {
        return Files.isRegularFile(Caller.current().resolve(name));
    }

    /** The platform's format that a file is for; empty if it has none or cannot be read. */
    String objectFormatOf(Path file) {
        if (!isFile(file)) {
            return ""; // A pipe can be read only once.
        }
        List<FileInUse> mapped = new ArrayList<>(1);
        try {
            Input input = open(file, mapped);
            InputFormat format = formatOf(input);
            if (format != null && !format.objectFormat().isEmpty()) {
                return format.objectFormat();
            }
            Contents contents = read(input);
            if (contents instanceof Archive archive) {
                return objectFormatOf(archive);
            }
            return contents instanceof Definitions definitions ? definitions.format() : "";
        } catch (LinkException | InternalError reportedWhenItIsAdded) {
            return "";
        } finally {
            for (FileInUse one : mapped) {
                one.close();
            }
        }
    }

    /** The format of the first member that is in the index, or that is code. */
    String objectFormatOf(Archive archive) {
        Archive.Index index = archive.index();
        boolean indexed = index != null && index.names().count() > 0;
        for (long key : index != null && indexed ? new long[] {index.members()[0]} : archive.members()) {
            Input member = archive.member(key);
            InputFormat format = formatOf(member);
            if (format != null && !format.objectFormat().isEmpty()) {
                return format.objectFormat();
            } else if (isCode(member)) {
                return readObject(member).format();
            }
        }
        return "";
    }

    /** IR spells names as its object will, where an object that has been read has them as a link does. */
    public String nameIn(Definitions definitions, int entry) {
        String name = definitions.symbols().names().get(entry);
        for (InputFormat format : definitions instanceof Intermediate ? formats : List.<InputFormat>of()) {
            name = format.objectFormat().equals(definitions.format()) ? format.nameOf(name) : name;
        }
        return name;
    }

    public Contents read(Input input) {
        return read(input, null);
    }

    Contents read(Input input, @Nullable Shortcut shortcut) {
        if (input.remembered() instanceof Archive archive) {
            return archive;
        }
        InputFormat format = formatOf(input);
        if (format == null) {
            throw unrecognized(input);
        }
        Contents contents = format.read(input);
        if (contents instanceof Slice(Input chosen)) {
            return read(chosen);
        }
        Definitions compiled =
                shortcut != null && contents instanceof SourceText text ? shortcut.compile(text.module()) : null;
        if (compiled != null) {
            return compiled;
        }
        return contents instanceof SourceText text
                ? readObject(new Input(
                        input.origin(), MemorySegment.ofArray(compiler().parse(text.module())), null))
                : contents;
    }

    /** Whether an archive's member matters to a link. Others, such as the metadata in a Rust library, are passed over. */
    public boolean isCode(Input member) {
        InputFormat format = formatOf(member);
        return format == null ? isForeignCode(member) : format.holdsCode();
    }

    /** Reads what must be a plain object: an archive's member, or what a unit produced. */
    public Definitions readObject(Input input) {
        if (input.remembered() instanceof Definitions known) {
            return known;
        }
        InputFormat format = formatOf(input);
        if (format == null && isForeignCode(input)) {
            throw unrecognized(input);
        }
        Contents contents = format == null || !format.holdsCode() ? null : format.read(input);
        if (contents instanceof Slice(Input chosen)) {
            return readObject(chosen);
        }
        if (contents instanceof Definitions object && !object.isSharedLibrary()) {
            if (input.isKept() && object.canBeShared()) {
                input.remember(object);
            }
            return object;
        }
        throw input.origin().malformed("is not a relocatable object");
    }

    /** Whether an input that no format recognizes is code all the same, which must not be passed over in silence. */
    private static boolean isForeignCode(Input input) {
        return ForeignInputs.kindOf(input.head()) != null;
    }

    private LinkException unrecognized(Input input) {
        ForeignInputs.Kind kind = ForeignInputs.kindOf(input.head());
        if (kind != null) {
            Providers.checkNoneIsLost();
            String message = "is " + kind.description() + ", and the module that reads it is absent";
            return input.origin().error(Problem.Kind.UNSUPPORTED, message, ForeignInputs.hintFor(kind.format()));
        }
        if (input.bytes().byteSize() == 0) {
            return input.origin().malformed("is empty");
        }
        String message = "is not an object, an archive, a shared library, a linker script or LLVM IR";
        for (InputFormat format : formats) {
            if (format.objectFormat().equals("ELF")) {
                return input.origin().malformed(message);
            }
        }
        return input.origin()
                .error(Problem.Kind.UNSUPPORTED, message, "hint: ELF inputs need dev.tenon:tenon-platform-elf-ir");
    }
}
