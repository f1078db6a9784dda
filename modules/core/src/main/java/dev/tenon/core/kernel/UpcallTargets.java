package dev.tenon.core.kernel;

import dev.tenon.core.link.Loaders;
import java.lang.foreign.FunctionDescriptor;
import java.lang.invoke.MethodHandle;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import java.util.function.Consumer;

/**
 * Holds the methods behind a session's upcalls. A stub that held an application's method would keep the application's
 * class loader, which keeps the exported code, which keeps the stub. So a loader that is exported to takes over the
 * methods whose handlers it defined.
 */
final class UpcallTargets {
    private final HookRegistration exitHook;
    private final Map<ClassLoader, Held> byLoader = new WeakHashMap<>(0);

    /** The list is in {@code own} until the loader holds it. */
    private record Held(Reference<List<MethodHandle>> targets, List<List<MethodHandle>> own) {}

    UpcallTargets(HookRegistration exitHook) {
        this.exitHook = exitHook;
    }

    /** Returns what a stub is to call. It cannot throw. */
    MethodHandle add(MethodHandle target, FunctionDescriptor descriptor, Consumer<? super Throwable> handler) {
        MethodHandle safe = SafeUpcall.wrap(target, descriptor, Objects.requireNonNull(handler));
        exitHook.require(HookRegistration.Need.JVM);
        if (Loaders.isPermanent(handler.getClass())) {
            return safe;
        }
        synchronized (this) {
            Objects.requireNonNull(heldFor(handler.getClass()).targets().get()).add(safe);
        }
        return Loaders.weakly(safe, descriptor);
    }

    synchronized void handOver(Class<?> caller) {
        if (!Loaders.isPermanent(caller)) {
            List<List<MethodHandle>> own = heldFor(caller).own();
            if (!own.isEmpty()) {
                Loaders.keep(caller, own.removeFirst());
            }
        }
    }

    private Held heldFor(Class<?> type) {
        return byLoader.computeIfAbsent(type.getClassLoader(), _ -> {
            List<MethodHandle> targets = new ArrayList<>();
            return new Held(new WeakReference<>(targets), new ArrayList<>(List.of(targets)));
        });
    }
}
