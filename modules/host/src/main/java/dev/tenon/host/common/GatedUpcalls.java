package dev.tenon.host.common;

import dev.tenon.core.link.Loaders;
import dev.tenon.core.link.UnloadCleanups;
import dev.tenon.host.NativeHost;
import dev.tenon.host.common.GateBatch.Gate;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One host's upcalls. Each is a stub of the JDK's behind a gate, which returns zero where the stub would abort the
 * process: on a thread that cannot run Java since the JVM is ending.
 *
 * <p>There is no lock, since allocating code can take the dynamic loader's, under which constructors make upcalls.
 */
final class GatedUpcalls {
    private final NativeHost host;
    private final Queue<GateBatch> batches = new ConcurrentLinkedQueue<>();
    private final Queue<Gate> unused = new ConcurrentLinkedQueue<>();

    /** Holds the targets and the cleanups, which the JVM holds weakly where they could pin Tenon's class loader. */
    private final Map<Upcall, MethodHandle> open = new ConcurrentHashMap<>();

    private volatile boolean retired;

    /** The cleanup for one upcall's arena. */
    private final class Upcall implements Runnable, Consumer<MemorySegment> {
        volatile @Nullable Gate gate;

        @Override
        public void run() {
            Gate taken = gate;
            if (taken != null) {
                taken.shut();
                unused.add(taken);
            }
            open.remove(this);
        }

        @Override
        public void accept(MemorySegment pointer) {
            run();
        }
    }

    GatedUpcalls(NativeHost host) {
        this.host = host;
    }

    MemorySegment add(MethodHandle target, FunctionDescriptor descriptor, Arena arena) {
        boolean weakly = UnloadCleanups.isEnabled();
        Upcall upcall = new Upcall();
        open.put(upcall, target); // First, so that a host that is closing either waits for it or is seen below.
        try {
            if (retired) {
                throw new IllegalStateException("the session is closed");
            }
            MemorySegment stub = Linker.nativeLinker()
                    .upcallStub(weakly ? Loaders.weakly(target, descriptor) : target, descriptor, arena);
            Gate gate = takeGate();
            upcall.gate = gate;
            gate.leadTo(stub.address(), StructResults.bytesInMemory(host, descriptor));
            return MemorySegment.ofAddress(gate.address()).reinterpret(arena, weakly ? withoutPinning(upcall) : upcall);
        } catch (RuntimeException | Error e) {
            upcall.run();
            throw e;
        }
    }

    @SuppressWarnings("unchecked")
    private static Consumer<MemorySegment> withoutPinning(Runnable cleanup) {
        MethodHandle run = Loaders.method(Runnable.class, "run").bindTo(Loaders.weakly(cleanup));
        return Loaders.implement(Consumer.class, MethodHandles.dropArguments(run, 0, Object.class));
    }

    private Gate takeGate() {
        Gate gate = unused.poll();
        if (gate != null) {
            return gate;
        }
        GateBatch batch = new GateBatch(host);
        batches.add(batch);
        for (int i = 1; i < GateBatch.GATES; i++) {
            unused.add(batch.gate(i));
        }
        return batch.gate(0);
    }

    /** Refuses any more upcalls. */
    void retire() {
        retired = true;
    }

    /** Whether the arena of every upcall has been closed. */
    boolean isIdle() {
        return open.isEmpty();
    }

    /** Frees the gates, unless the JVM is ending anyway. Then they stay, for exit handlers that still call them. */
    void free() {
        if (!isShuttingDown()) {
            for (GateBatch batch : batches) {
                batch.free();
            }
        }
    }

    private static boolean isShuttingDown() {
        try {
            Runtime.getRuntime().removeShutdownHook(new Thread(null, null, "never a hook", 0, false));
            return false;
        } catch (IllegalStateException shutdownInProgress) {
            return true;
        }
    }
}
