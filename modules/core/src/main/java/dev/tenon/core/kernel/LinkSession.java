package dev.tenon.core.kernel;

import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.Plugins;
import dev.tenon.core.Problem;
import dev.tenon.core.Session;
import dev.tenon.core.link.Extensions;
import dev.tenon.core.link.Hooks;
import dev.tenon.core.link.Host;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.Intermediate;
import dev.tenon.core.link.NoRegistry;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.SessionContext.Program;
import dev.tenon.core.spi.LazyFailureHandler;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A session: its services, its libraries and its link lock. */
public final class LinkSession implements Session {
    final Services services;
    final Host host;
    final HostConvention hostConvention;
    final InputReader reader;
    final @Nullable Extensions extensions;
    final Progress progress = new Progress();
    /** Owned by the thread that is linking a new version of a unit that has global variables. */
    final Progress.Task variablesChanging = new Progress.Task("the replacement of", "another unit");

    final Starter starter = new Starter(progress);
    final Unloader unloader;
    final HookRegistration exitHook = new HookRegistration(this);
    final UpcallTargets upcalls = new UpcallTargets(exitHook);
    final SessionExports exports = new SessionExports(this);

    final LazyCalls lazyCalls;
    final Set<SessionLibrary> libraries = new LinkedHashSet<>();

    /** Requests that have let go of the link lock to produce something, and will be back. */
    final Set<Linking> linksUnderWay = ConcurrentHashMap.newKeySet();

    /** Shared by closes, and held alone by the exit hook, which stops units without taking them away. */
    final ReadWriteLock stopping = new ReentrantReadWriteLock();

    final ReentrantLock linkLock = new ReentrantLock();
    /** How often it has been taken to change a library. */
    long lockTurns;

    private final @Nullable Program program;

    // Whether any unit has ever been of these kinds, so that sessions with none pay nothing for them.
    volatile boolean hasIntermediate;
    volatile boolean hasInlinable;
    volatile boolean hasLazy;
    volatile boolean hasReplaceable;

    // Guarded by the link lock.
    private long serial;
    private long admissions;
    private final List<ArchiveInput> beingSearched = new ArrayList<>();
    private @Nullable List<LinkUnit> admitted;

    private volatile long generation;
    private volatile boolean closed;
    private volatile boolean exiting;

    LinkSession(
            Services services,
            InputReader reader,
            @Nullable Program program,
            @Nullable LazyFailureHandler lazyFailures) {
        lazyCalls = new LazyCalls(this, lazyFailures);
        this.services = services;

        this.program = program;
        host = services.openHost();
        hostConvention = new HostConvention(host);
        this.reader = reader;
        unloader = new Unloader(this);
        services.openPlatforms(new PlatformView(this));
        extensions = Services.newExtensions();
        if (extensions != null) {
            extensions.open(host, program != null);
        }
        if (program == null) {
            exitHook.install();
        }
    }

    /** Takes the link lock to change a library. Only the C runtime's is changed in the middle of a link. */
    @SuppressWarnings("LockNotBeforeTry")
    void lock(@Nullable SessionLibrary library) {
        if (linkLock.isHeldByCurrentThread() && (library == null || !library.isRuntime)) {
            throw Origin.NONE.error(
                    Problem.Kind.UNSUPPORTED,
                    "the session cannot be changed from a shared library's constructor or a platform's callback");
        }
        linkLock.lock();
        lockTurns++;
    }

    @SuppressWarnings("LockNotBeforeTry")
    void lockToRead() {
        linkLock.lock();
    }

    /** Reading ahead stops first: the lock's next holder may close the archive, whose owner may then free its bytes. */
    void unlock() {
        try {
            while (!beingSearched.isEmpty() && linkLock.getHoldCount() == 1) {
                ArchiveInput archive = beingSearched.removeLast();
                ReadAhead ahead = Objects.requireNonNull(archive.readAhead);
                archive.readAhead = null;
                ahead.stop();
            }
        } finally {
            linkLock.unlock();
        }
    }

    /** It lasts until the link lock is let go. */
    ReadAhead readAheadOf(ArchiveInput archive) {
        if (archive.readAhead == null) {
            archive.readAhead = new ReadAhead(archive);
            beingSearched.add(archive);
        }
        return archive.readAhead;
    }

    /** A number that was never returned before. Needs the link lock. */
    long nextSerial() {
        return ++serial;
    }

    /** Makes {@link #admitted} add to this list, and returns the list that it added to before. */
    @Nullable
    List<LinkUnit> recordAdmissionsIn(@Nullable List<LinkUnit> list) {
        List<LinkUnit> before = admitted;
        admitted = list;
        return before;
    }

    void admitted(LinkUnit unit) {
        admissions++;
        if (admitted != null) {
            admitted.add(unit);
        }
    }

    long admissions() {
        return admissions;
    }

    /** Changes whenever inputs come or go, which is when a failed link may succeed. */
    long generation() {
        return generation;
    }

    void inputsChanged() {
        generation = nextSerial();
    }

    boolean isClosed() {
        return closed;
    }

    void markClosed() {
        closed = true;
    }

    /** Whether the JVM is shutting down. Other threads may be in the code then, so nothing is unmapped. */
    boolean isExiting() {
        return exiting;
    }

    void markExiting() {
        exiting = true;
    }

    @Nullable
    Program program() {
        return program;
    }

    Hooks hooks() {
        return extensions == null ? Hooks.NONE : extensions.acquire();
    }

    SessionLibrary register(SessionLibrary library) {
        lock(library);
        try {
            if (closed || !library.isRuntime) {
                checkOpen();
            }
            libraries.add(library);
            return library;
        } finally {
            unlock();
        }
    }

    void forget(SessionLibrary library) {
        libraries.remove(library);
        for (SessionLibrary dependent : library.linkedFrom) {
            dependent.linkOrder.set(dependent.linkOrder.indexOf(library), ClosedLibrary.INSTANCE);
        }
        for (SymbolLookup lookup : library.linkOrder) {
            if (lookup instanceof SessionLibrary other && other.session == this) {
                other.linkedFrom.remove(library);
            }
        }
    }

    void leaveHost() {
        exitHook.remove();
        reader.restCompiler();
        if (extensions != null) {
            extensions.close();
        }
        if (!exiting) {
            host.close();
        }
    }

    void checkOpen() {
        if (closed || exports.isClosePutOff()) {
            throw new IllegalStateException("the session is closed");
        }
    }

    @Override
    public Library newLibrary(String name, LibraryOption... options) {
        checkOpen();
        SessionLibrary library = new SessionLibrary(this, name, Options.forLibrary(options), false);
        Arena arena = library.settings.arena();
        if (arena != null) {
            host.onClose(arena, () -> unloader.abandon(library));
        }
        for (LibraryOption option : options) {
            if (option instanceof Options.FormatOf(Path file)) {
                library.format.takeFrom(file);
            }
        }
        return register(library);
    }

    @Override
    public MemorySegment upcall(
            MethodHandle target, FunctionDescriptor descriptor, Consumer<? super Throwable> handler) {
        checkOpen();
        return host.upcall(upcalls.add(target, descriptor, handler), descriptor);
    }

    @Override
    public byte[] compile(String name, byte[] ir) {
        checkOpen();
        Origin origin = Origin.of(name);
        if (reader.read(Input.of(origin, ir)) instanceof Intermediate module) {
            try (Hooks hooks = hooks()) {
                return Transforms.compile(hooks, reader, module, origin);
            }
        }
        throw origin.error(Problem.Kind.UNSUPPORTED, "is not LLVM IR");
    }

    @Override
    public String triple() {
        return host.triple();
    }

    @Override
    public String classifier() {
        return host.classifier();
    }

    @Override
    public Plugins plugins() {
        return extensions == null ? NoRegistry.INSTANCE : extensions;
    }

    @Override
    public void close() {
        exports.closeSession();
    }

    @Override
    public boolean closeWhenIdle(Duration timeout) throws InterruptedException {
        return Idleness.whenIdle(this::close, timeout);
    }
}
