package dev.tenon.host.common;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Loaders;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.UnloadCleanups;
import dev.tenon.host.NativeHost;
import dev.tenon.stubs.Helpers;
import dev.tenon.stubs.Words;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What the JDK does for a host in the same way on every system. */
public abstract class ProcessHost implements NativeHost {

    /** Stubs hold these weakly where they could otherwise pin Tenon's class loader. */
    private final List<MethodHandle> upcallTargets = new ArrayList<>(0);

    private @Nullable Arena upcalls;
    private long upcallsClause = UnloadCleanups.NONE;

    protected ProcessHost() {
        PendingReleases.runThoseIdle();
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
    protected void keepEstate() {}

    @Override
    public MemorySegment segment(long address, long size, Arena scope) {
        return MemorySegment.ofAddress(address).reinterpret(size, scope, null);
    }

    @Override
    public void onClose(Arena arena, Runnable action) {
        var _ = MemorySegment.NULL.reinterpret(arena, _ -> action.run());
    }

    @Override
    @SuppressWarnings("MustBeClosedChecker") // Closed with the host.
    public synchronized MemorySegment upcall(MethodHandle target, FunctionDescriptor descriptor) {
        if (upcalls == null) {
            upcalls = Arena.ofShared();
            upcallsClause = UnloadCleanups.registerClose(UnloadCleanups.Stage.MEMORY, upcalls);
        }
        upcallTargets.add(target);
        return Linker.nativeLinker()
                .upcallStub(
                        UnloadCleanups.isEnabled() ? Loaders.weakly(target, descriptor) : target, descriptor, upcalls);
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

    /** The same, for what serves the whole process and so has no host at hand. */
    public static long invoke(long function, long... arguments) {
        return Words.call(MemorySegment.ofAddress(function), arguments);
    }

    @Override
    public MethodHandle downcall(MemorySegment function, FunctionDescriptor descriptor, Linker.Option... options) {
        return Linker.nativeLinker().downcallHandle(function, descriptor, options);
    }

    @Override
    public void releaseWhen(BooleanSupplier idle, Runnable release) {
        releaseWhen(this, idle, release);
    }

    private void releaseWhen(Object owner, BooleanSupplier idle, Runnable release) {
        if (PendingReleases.add(owner, idle, release)) {
            keepEstate();
        }
    }

    @Override
    public void close() {
        Arena stubs;
        synchronized (this) {
            stubs = upcalls;
        }
        if (stubs != null) {
            // A destructor that has yet to run may make an upcall.
            releaseWhen(stubs, () -> !PendingReleases.anyOf(this), () -> {
                UnloadCleanups.cancel(upcallsClause);
                stubs.close();
            });
        }
    }
}
