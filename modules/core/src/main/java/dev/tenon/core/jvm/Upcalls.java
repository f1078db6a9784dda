package dev.tenon.core.jvm;

import dev.tenon.core.lifetime.LibraryLife;
import dev.tenon.core.link.Handles;
import dev.tenon.core.link.Host;
import dev.tenon.core.link.Loaders;
import dev.tenon.core.link.UnloadCleanups;
import dev.tenon.core.symbols.Namespace;
import java.lang.foreign.AddressLayout;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes a session's upcalls, and holds the methods behind them. A stub that held an application's method would keep the
 * application's class loader, which keeps the exported code, which keeps the stub. So a loader that is exported to takes over
 * the methods whose handlers it defined.
 */
public final class Upcalls {
    private final Host host;
    private final HookRegistration exitHook;
    private final Map<ClassLoader, Held> byLoader = new WeakHashMap<>(0);
    private final Map<Namespace, LibraryUpcalls> byLibrary = new HashMap<>(0);

    /** The set is in {@code own} until the loader holds it. */
    private record Held(Reference<Set<MethodHandle>> targets, List<Set<MethodHandle>> own) {}

    public Upcalls(Host host, HookRegistration exitHook) {
        this.host = host;
        this.exitHook = exitHook;
    }

    /** A function pointer that lasts as long as the session. */
    public MemorySegment create(
            MethodHandle target, FunctionDescriptor descriptor, Consumer<? super Throwable> handler) {
        return host.upcall(hold(target, descriptor, handler, null), descriptor);
    }

    /** A function pointer in a library's convention, which is freed with the library. */
    public MemorySegment create(
            Namespace library,
            MethodHandle target,
            FunctionDescriptor descriptor,
            Consumer<? super Throwable> handler) {
        LibraryUpcalls owner = upcallsOf(library);
        MethodHandle safe = hold(target, descriptor, handler, owner);
        MemorySegment pointer =
                library.format.conventionForUpcall().upcall(library.face, safe, descriptor, owner.arena);
        LibraryLife.of(library).ownUpcall(pointer);
        return pointer;
    }

    private synchronized LibraryUpcalls upcallsOf(Namespace library) {
        LibraryUpcalls owner = byLibrary.get(library);
        if (owner == null) {
            owner = new LibraryUpcalls(library);
            LibraryLife.of(library).whenFreed(owner);
            owner.cleanup = UnloadCleanups.registerClose(UnloadCleanups.Stage.MEMORY, owner.arena);
            byLibrary.put(library, owner);
        }
        return owner;
    }

    /** The upcalls of one library. Running it frees them. */
    private final class LibraryUpcalls implements Runnable {
        @SuppressWarnings("MustBeClosedChecker") // See run.
        final Arena arena = Arena.ofShared();
        /** Each lets go of a target that a class loader holds. */
        final List<Runnable> releases = new ArrayList<>(0);

        long cleanup = UnloadCleanups.NONE;
        private final Namespace library;

        LibraryUpcalls(Namespace library) {
            this.library = library;
        }

        @Override
        public void run() {
            synchronized (Upcalls.this) {
                byLibrary.remove(library);
                releases.forEach(Runnable::run);
                UnloadCleanups.cancel(cleanup);
            }
            host.releaseWhen(this::tryClose, () -> {});
        }

        /** A call of some other library's function that was passed one of the pointers keeps the arena open. */
        private synchronized boolean tryClose() {
            try {
                if (arena.scope().isAlive()) {
                    arena.close();
                }
                return true;
            } catch (IllegalStateException inUse) {
                return false;
            }
        }
    }

    /** Returns what a stub is to call. It cannot throw. */
    private MethodHandle hold(
            MethodHandle target,
            FunctionDescriptor descriptor,
            Consumer<? super Throwable> handler,
            @Nullable LibraryUpcalls owner) {
        MethodHandle safe =
                SafeUpcall.wrap(checkingResult(target, descriptor), descriptor, Objects.requireNonNull(handler));
        exitHook.require(HookRegistration.Need.JVM);
        if (Loaders.isPermanent(handler.getClass())) {
            return safe;
        }
        synchronized (this) {
            Reference<Set<MethodHandle>> targets = heldFor(handler.getClass()).targets();
            Objects.requireNonNull(targets.get()).add(safe);
            if (owner != null) {
                owner.releases.add(release(targets, new WeakReference<>(safe)));
            }
        }
        return Loaders.weakly(safe, descriptor);
    }

    /** An executor must not be given an address of the JVM's. */
    private MethodHandle checkingResult(MethodHandle target, FunctionDescriptor descriptor) {
        if (!host.isIsolated()
                || !(descriptor.returnLayout().orElse(null) instanceof AddressLayout)
                || target.type().returnType() != MemorySegment.class) {
            return target;
        }
        MethodHandle check = Handles.ofStatic(
                MethodHandles.lookup(), "checked", MemorySegment.class, Host.class, MemorySegment.class);
        return MethodHandles.filterReturnValue(target, check.bindTo(host));
    }

    static MemorySegment checked(Host host, MemorySegment result) {
        String objection = host.objectionTo(result);
        if (objection != null) {
            throw new IllegalArgumentException("the upcall's result " + result + " " + objection);
        }
        return result;
    }

    private static Runnable release(Reference<Set<MethodHandle>> targets, Reference<MethodHandle> target) {
        return () -> {
            Set<MethodHandle> held = targets.get();
            if (held != null) {
                held.remove(target.get());
            }
        };
    }

    /** Makes a class loader that has been exported to the holder of its own targets. */
    synchronized void handOver(Class<?> caller) {
        if (!Loaders.isPermanent(caller)) {
            List<Set<MethodHandle>> own = heldFor(caller).own();
            if (!own.isEmpty()) {
                Loaders.keep(caller, own.removeFirst());
            }
        }
    }

    private Held heldFor(Class<?> type) {
        return byLoader.computeIfAbsent(type.getClassLoader(), _ -> {
            Set<MethodHandle> targets = new HashSet<>();
            return new Held(new WeakReference<>(targets), new ArrayList<>(List.of(targets)));
        });
    }
}
