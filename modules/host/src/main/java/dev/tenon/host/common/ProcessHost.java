package dev.tenon.host.common;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.UnloadCleanups;
import dev.tenon.host.Downcalls;
import dev.tenon.host.NativeHost;
import dev.tenon.stubs.Helpers;
import dev.tenon.stubs.Words;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What the JDK does for a host in the same way on every system. */
public abstract class ProcessHost implements NativeHost {

    private @Nullable GatedUpcalls upcalls;
    /** The arena of the upcalls that live as long as this host. */
    private @Nullable Arena ownArena;

    private long ownArenaCleanup = UnloadCleanups.NONE;
    private boolean closed;

    protected ProcessHost() {
        PendingReleases.OWN.runThoseIdle();
    }

    /** Asked first, since a refusal inside a class initializer would leave that class unusable for good. */
    public static void checkNativeAccess() {
        try {
            var _ = MemorySegment.NULL.reinterpret(0);
            Helpers.checkNativeAccess();
        } catch (IllegalCallerException e) {
            throw Origin.NONE.error(
                    Problem.Kind.HOST_FAILURE,
                    "native access is not enabled",
                    "hint: run with --enable-native-access=dev.tenon.host,dev.tenon.stubs, or ALL-UNNAMED on the class path");
        }
    }

    /** Something may outlive Tenon's class loader. A host that does nothing about that leaves it in the process. */
    protected void armUnloadCleanups() {}

    @Override
    public MemorySegment segment(long address, long size, Arena scope) {
        return MemorySegment.ofAddress(address).reinterpret(size, scope, null);
    }

    @Override
    public @Nullable String objectionTo(MemorySegment pointer) {
        // No other thread can use an executor's address, and that is quicker to ask.
        boolean isRemote = !pointer.isAccessibleBy(Thread.currentThread()) && RemoteScopes.contains(pointer);
        return isRemote ? "is in the executor of an isolated session" : null;
    }

    @Override
    public String textAt(MemorySegment pointer) {
        return sized(pointer, pointer.byteSize() == 0 ? Long.MAX_VALUE : pointer.byteSize())
                .getString(0);
    }

    @Override
    public void copy(MemorySegment from, MemorySegment to, long size) {
        sized(to, size).copyFrom(sized(from, size));
    }

    /** Only a pointer whose size is not known grows. */
    public static MemorySegment sized(MemorySegment pointer, long size) {
        return pointer.isNative() && pointer.byteSize() == 0 ? pointer.reinterpret(size) : pointer.asSlice(0, size);
    }

    @Override
    public void onClose(Arena arena, Runnable action) {
        var _ = MemorySegment.NULL.reinterpret(arena, _ -> action.run());
    }

    @Override
    public MemorySegment upcall(MethodHandle target, FunctionDescriptor descriptor) {
        return upcall(target, descriptor, ownArena());
    }

    @Override
    public MemorySegment upcall(MethodHandle target, FunctionDescriptor descriptor, Arena arena) {
        return upcalls().add(target, descriptor, arena);
    }

    @SuppressWarnings("MustBeClosedChecker") // Closed with the host.
    private synchronized Arena ownArena() {
        if (ownArena == null) {
            checkOpen();
            ownArena = Arena.ofShared();
            ownArenaCleanup = UnloadCleanups.registerClose(UnloadCleanups.Stage.MEMORY, ownArena);
        }
        return ownArena;
    }

    private synchronized GatedUpcalls upcalls() {
        checkOpen();
        if (upcalls == null) {
            upcalls = new GatedUpcalls(this);
        }
        return upcalls;
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("the session is closed");
        }
    }

    @Override
    public void afterShutdownHooks(Runnable action) {
        synchronized (this) {
            // Installing takes code memory, which a closed host no longer has.
            if (!closed && LastHook.installed() == null) {
                LastHook.install(this);
            }
        }
        Executor hook = LastHook.installed();
        if (hook != null) {
            hook.execute(action);
        } else {
            LastHook.runReporting(action);
        }
    }

    @Override
    public byte[] helpers() {
        return adapters("helpers");
    }

    @Override
    public byte[] adapters(String runtime) {
        Optional<byte[]> archive = Helpers.archive(classifier(), runtime);
        if (archive.isEmpty()) {
            throw Origin.NONE.error(
                    Problem.Kind.UNSUPPORTED,
                    "this build of tenon-stubs has no " + runtime + ".a for " + classifier(),
                    "hint: build Tenon where that host's cross compiler is installed, as docs/hosts.md says");
        }
        return archive.get();
    }

    @Override
    public long call(long function, long first, long second, long third, long fourth) {
        return call(function, new long[] {first, second, third, fourth, 0, 0});
    }

    @Override
    public long call(long function, long[] arguments) {
        return invoke(function, arguments);
    }

    protected abstract @Nullable FloatState saveFloatState();

    @Override
    public long callAsGuest(long function, long first, long second, long third, long fourth) {
        try (FloatState _ = saveFloatState()) {
            return call(function, first, second, third, fourth);
        }
    }

    /** The same, for what serves the whole process and so has no host at hand. */
    public static long invoke(long function, long... arguments) {
        return Words.call(MemorySegment.ofAddress(function), arguments);
    }

    @Override
    public MethodHandle downcall(MemorySegment function, FunctionDescriptor descriptor, Linker.Option... options) {
        return Linker.nativeLinker().downcallHandle(function, descriptor, options);
    }

    @Override
    public Downcalls downcalls() {
        return OwnDowncalls.INSTANCE;
    }

    private enum OwnDowncalls implements Downcalls {
        INSTANCE;

        @Override
        public MethodHandle handleFor(FunctionDescriptor descriptor) {
            MethodHandle call = Linker.nativeLinker().downcallHandle(descriptor);
            return call.asType(call.type().changeParameterType(0, Object.class));
        }
    }

    @Override
    public Object entry(long function, Arena scope) {
        return segment(function, 0, scope);
    }

    @Override
    public void releaseWhen(BooleanSupplier idle, Runnable release) {
        releaseWhen(this, idle, release);
    }

    private void releaseWhen(Object owner, BooleanSupplier idle, Runnable release) {
        if (PendingReleases.OWN.add(owner, idle, release)) {
            armUnloadCleanups();
        }
    }

    @Override
    public void close() {
        Arena arena;
        GatedUpcalls gated;
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
            arena = ownArena;
            gated = upcalls;
        }
        if (arena != null) {
            // A destructor that has yet to run may make an upcall.
            releaseWhen(arena, () -> !PendingReleases.OWN.anyOf(this), () -> {
                UnloadCleanups.cancel(ownArenaCleanup);
                arena.close();
            });
        }
        if (gated != null) {
            gated.retire();
            releaseWhen(gated, gated::isIdle, gated::free);
        }
    }
}
