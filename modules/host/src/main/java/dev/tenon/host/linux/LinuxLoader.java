package dev.tenon.host.linux;

import dev.tenon.core.LinkException;
import dev.tenon.host.Arrival;
import dev.tenon.host.DynamicLoader;
import dev.tenon.host.Executor;
import dev.tenon.host.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** glibc's dynamic loader. */
final class LinuxLoader implements DynamicLoader {
    private static final int STATVFS_SIZE = 112;
    private static final int F_FLAG = 72;
    private static final long ST_NOEXEC = 8;

    /** A library may bring a hundred others, whose names would bury the cause. */
    private static final int MOST_NAMED = 4;

    private final LinuxProcess process;
    private final Executor executor;

    LinuxLoader(LinuxProcess process, Executor executor) {
        this.process = process;
        this.executor = executor;
    }

    @Override
    public Object lock() {
        return process.loaderLock;
    }

    @Override
    public @Nullable SharedLibrary open(String name) {
        return DlHandle.openForGood(process, name);
    }

    @Override
    public @Nullable SharedLibrary openIfLoaded(String name) {
        return DlHandle.tryOpen(process, name, DlHandle.RTLD_NOLOAD);
    }

    @Override
    public @Nullable HeldLibrary hold(String name) {
        synchronized (process.loaderLock) {
            ResidentLibrary resident = Residents.in(process).open(name, null);
            return resident == null ? null : new Hold(resident, executor);
        }
    }

    @Override
    public String pathOf(SharedLibrary library) {
        return LinkMap.name(process, library.handle());
    }

    @Override
    public boolean isPrivate(SharedLibrary library) {
        synchronized (process.loaderLock) {
            ResidentLibrary resident = Residents.in(process).of(library.handle());
            return resident != null && resident.arrival != null && resident.arrival.has(Arrival.Trait.OWN);
        }
    }

    @Override
    public boolean isCopy(String name) {
        synchronized (process.loaderLock) {
            try (SharedLibrary library = openIfLoaded(name)) {
                ResidentLibrary resident =
                        library == null ? null : Residents.in(process).of(library.handle());
                return resident != null && resident.arrival != null && resident.arrival.copy() != null;
            }
        }
    }

    /** The loader answers a name that it knows with what it loaded then, though the file may have been rebuilt since. */
    @Override
    public String nameOf(Path file) {
        String plain = file.toAbsolutePath().toString();
        synchronized (process.loaderLock) {
            ResidentLibrary copy = Residents.in(process).copyOf(file);
            if (copy != null) {
                return copy.name;
            }
            try (SharedLibrary byName = openIfLoaded(plain)) {
                if (byName == null) {
                    return plain;
                }
                String particular = spellingOfThisVeryFile(file.toAbsolutePath());
                try (SharedLibrary byFile = openIfLoaded(particular)) {
                    ResidentLibrary resident =
                            byFile == null ? null : Residents.in(process).of(byFile.handle());
                    if (resident != null && resident.isSpent()) {
                        return LibraryNames.unique(plain);
                    }
                    return byFile != null && byFile.handle() == byName.handle() ? plain : particular;
                }
            }
        }
    }

    /** The same path, with a bit of the file's identity in each of some steps that lead nowhere. */
    private static String spellingOfThisVeryFile(Path file) {
        return file.getParent() + "/"
                + LibraryNames.steps(
                        Integer.toUnsignedLong(Residents.identityOf(file).hashCode()))
                + file.getFileName();
    }

    @Override
    public boolean canLoadInPlace(String name) {
        try (Arena arena = process.confinedArena()) {
            long mount = arena.allocate(STATVFS_SIZE, Long.BYTES).address();
            long path = NativeMemory.string(arena, name);
            return (int) process.call(DlHandle.globalScope(process).find("statvfs"), path, mount) == 0
                    && (process.getLong(mount + F_FLAG) & ST_NOEXEC) == 0;
        }
    }

    @Override
    public long keepMemoryIfLoaded(String path) {
        return LibcCleanups.in(process).keepMemoryIfLoaded(path);
    }

    @Override
    public long globalAddress(String name) {
        return DlHandle.globalScope(process).find(name);
    }

    @Override
    public MemoryFile memoryFile(MemorySegment bytes) {
        return AnonymousFile.of(process, bytes, "");
    }

    @Override
    public LibraryCopy newCopy(String name) {
        return new AnonymousFile(process, LibraryNames.unlessDebugged(LibraryNames.uniqueIn(name)));
    }

    @Override
    public LibraryCopy newCopyOfFile(String name) {
        return new AnonymousFile(process, name);
    }

    @Override
    public Set<String> threadFunctions() {
        return ThreadRegistry.STAND_INS.keySet();
    }

    @Override
    public LoadedGroup load(Request request) {
        synchronized (process.loaderLock) {
            Residents.in(process).forgetThoseGone();
            for (Arrival arrival : request.arrivals()) {
                if (process.isJvm() && arrival.has(Arrival.Trait.EXECUTABLE_STACK)) {
                    ExecutableStacks.allow(arrival.shownName());
                }
            }
            try {
                return loadGroup(request);
            } catch (DlHandle.Refusal refusal) {
                throw failure(request, refusal);
            } finally {
                for (Arrival arrival : request.arrivals()) {
                    if (process.isJvm() && arrival.has(Arrival.Trait.UNKNOWN_DEPENDENCY)) {
                        ExecutableStacks.restoreGuardsIfLost(arrival.shownName());
                    }
                }
            }
        }
    }

    /**
     * Binding lazily has a cost: the group must stay for the first calls, and with it all of its libraries. So it is the
     * second attempt, for a function that is missing; and the first only where a resolver could meet a slot not yet bound.
     */
    private LoadedGroup loadGroup(Request request) throws DlHandle.Refusal {
        boolean fix = true;
        boolean lazy = false;
        for (Arrival arrival : request.arrivals()) {
            lazy |= arrival.has(Arrival.Trait.RESOLVER);
        }
        while (true) {
            try {
                LibraryGroup group = new LibraryGroup(process, request, executor);
                group.load(fix, lazy);
                return group;
            } catch (DlHandle.Refusal refusal) {
                if (refusal.isForLackOfStaticTls() ? !fix : lazy || refusal.isForShortage()) {
                    throw refusal;
                }
                fix &= !refusal.isForLackOfStaticTls();
                lazy |= !refusal.isForLackOfStaticTls();
            }
        }
    }

    /** The loader knows a copy only by its descriptor. */
    private static LinkException failure(Request request, DlHandle.Refusal refusal) {
        List<String> libraries = request.libraries();
        int more = libraries.size() - MOST_NAMED;
        String what = "cannot load "
                + (more > 1
                        ? String.join(", ", libraries.subList(0, MOST_NAMED)) + " and " + more + " more"
                        : String.join(", ", libraries));
        String reason = String.valueOf(refusal.getMessage());
        for (Arrival arrival : request.arrivals()) {
            what = what.replace(arrival.path(), arrival.shownName());
            reason = reason.replace(arrival.path(), arrival.shownName());
        }
        return new DlHandle.Refusal(reason).toFailure(what);
    }

    @Override
    public @Nullable TlsBlock threadLocalBlock(
            ByteBuffer initial, long size, long alignment, boolean fixed, List<Export> names) {
        return DsoTlsBlock.load(process, this, initial, size, alignment, fixed, names);
    }

    private static final class Hold implements HeldLibrary {
        private final ResidentLibrary resident;
        private final Executor executor;

        Hold(ResidentLibrary resident, Executor executor) {
            this.resident = resident;
            this.executor = executor;
            resident.acquire();
        }

        @Override
        public long find(String name) {
            return resident.library.find(name);
        }

        @Override
        public long handle() {
            return resident.library.handle();
        }

        @Override
        public void runDestructors() {
            resident.runDestructors();
        }

        @Override
        public boolean isLoaded() {
            return resident.isLoaded();
        }

        @Override
        public void close() {
            resident.release(executor);
        }
    }
}
