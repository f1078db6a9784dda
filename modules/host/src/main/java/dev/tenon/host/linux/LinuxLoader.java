package dev.tenon.host.linux;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.UnloadCleanups;
import dev.tenon.host.DynamicLoader;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** glibc's dynamic loader. */
final class LinuxLoader implements DynamicLoader {
    private static final String BLOCK_NAME = "__tenon_thread_locals";

    @Override
    public @Nullable SharedLibrary open(String name) {
        try {
            DlHandle library = DlHandle.open(name, 0);
            UnloadCleanups.cancel(library.cleanup());
            return library;
        } catch (DlHandle.Refusal refusal) {
            if (refusal.isForShortage()) {
                throw failure("cannot load " + name, refusal);
            }
            return null;
        }
    }

    @Override
    public @Nullable SharedLibrary openIfLoaded(String name) {
        return DlHandle.tryOpen(name, DlHandle.RTLD_NOLOAD);
    }

    /**
     * The loader answers a name that it knows with what it loaded then, though the file may have been rebuilt since.
     */
    @Override
    public String nameOf(Path file) {
        String plain = file.toAbsolutePath().toString();
        try (SharedLibrary byName = openIfLoaded(plain)) {
            if (byName == null) {
                return plain;
            }
            String particular = spellingOfThisVeryFile(file.toAbsolutePath());
            try (SharedLibrary byFile = openIfLoaded(particular)) {
                return byFile != null && byFile.handle() == byName.handle() ? plain : particular;
            }
        } catch (IOException deleted) {
            return plain;
        }
    }

    /** The same path, with a bit of the file's identity in each of some steps that lead nowhere. */
    private static String spellingOfThisVeryFile(Path file) throws IOException {
        int identity = Objects.hashCode(
                Files.readAttributes(file, BasicFileAttributes.class).fileKey());
        String steps = Integer.toBinaryString(identity).replace("0", "/").replace("1", "./");
        return file.getParent() + "/" + steps + file.getFileName();
    }

    @Override
    public long keepMemoryIfLoaded(String path) {
        return LibcCleanups.keepMemoryIfLoaded(path);
    }

    @Override
    public long globalAddress(String name) {
        return DlHandle.DEFAULT.find(name);
    }

    @Override
    public void runDestructors(SharedLibrary library) {
        LibraryDestructors.run(library.handle());
    }

    @Override
    public MemoryFile memoryFile(MemorySegment bytes) {
        return AnonymousFile.of(bytes);
    }

    @Override
    public LoadedGroup load(Request request) {
        try {
            try {
                return new LibraryGroup(request, true);
            } catch (DlHandle.Refusal refusal) {
                if (!refusal.isForLackOfStaticTls()) {
                    throw refusal;
                }
                return new LibraryGroup(request, false);
            }
        } catch (DlHandle.Refusal refusal) {
            throw failure("cannot load " + String.join(", ", request.libraries()), refusal);
        }
    }

    @Override
    public @Nullable TlsBlock threadLocalBlock(
            ByteBuffer initial, long size, long alignment, boolean fixed, List<Export> names) {
        SyntheticDsoWriter writer = new SyntheticDsoWriter();
        int symbol = writer.threadLocalBlock(BLOCK_NAME, initial, size, alignment);
        for (Export name : names) {
            writer.exportThreadLocal(name);
        }
        int module = writer.ask(LinuxMachine.OWN.tlsModule, symbol);
        int offset = fixed ? writer.ask(LinuxMachine.OWN.tlsFixedOffset, symbol) : 0;
        try {
            SyntheticDso dso = SyntheticDso.load(writer);
            try {
                long fromThreadPointer = fixed ? dso.answer(offset) : TlsAddress.NOT_FIXED;
                return new DsoTlsBlock(dso, new TlsAddress(dso.answer(module), 0, fromThreadPointer));
            } catch (RuntimeException | Error e) {
                dso.close();
                throw e;
            }
        } catch (DlHandle.Refusal refusal) {
            if (refusal.isForLackOfStaticTls()) {
                return null;
            }
            throw failure("cannot allocate thread-local storage", refusal);
        }
    }

    static LinkException failure(String what, DlHandle.Refusal refusal) {
        String message = what + ": " + refusal.getMessage();
        if (refusal.isOfMapping()) {
            return Origin.NONE.error(
                    Problem.Kind.HOST_FAILURE,
                    message,
                    Syscalls.deniesExecutableMemory()
                            ? Syscalls.EXECUTION_DENIED
                            : "hint: no address space is left, or the file's folder is mounted noexec");
        }
        return refusal.isForLackOfStaticTls()
                ? Origin.NONE.error(Problem.Kind.HOST_FAILURE, message, "hint: " + StaticTlsBudget.ADVICE)
                : Origin.NONE.error(Problem.Kind.HOST_FAILURE, message);
    }

    private final class DsoTlsBlock implements TlsBlock {
        private final SyntheticDso dso;
        private volatile TlsAddress start;

        DsoTlsBlock(SyntheticDso dso, TlsAddress start) {
            this.dso = dso;
            this.start = start;
        }

        @Override
        public TlsAddress start() {
            return start;
        }

        @Override
        public String path() {
            return dso.file().path();
        }

        @Override
        public void tryToFix() {
            if (!start.isFixed()) {
                List<TlsQuery> query = List.of(new TlsQuery(BLOCK_NAME, true));
                try (LoadedGroup probe = load(new Request(List.of(path()), List.of(), query, List.of(), false, null))) {
                    start = probe.threadLocal(0);
                }
            }
        }

        @Override
        public void close() {
            dso.close();
        }
    }
}
