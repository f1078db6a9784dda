package dev.tenon.core.link;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.GroupLayout;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Ways to let class loaders be collected, Tenon's own too. Whatever the JVM holds for good, such as an upcall stub, a
 * shutdown hook or a cleanup, pins the loader of every object that it reaches, and so is made here of the JDK's
 * classes alone.
 */
public final class Loaders {
    /** If so, nothing needs to be ready for Tenon's classes to go. */
    public static final boolean TENON_IS_PERMANENT = isPermanent(Loaders.class);

    private static final class Kept extends ClassValue<Queue<Object>> {
        static final Kept BY_CLASS = new Kept();

        @Override
        protected Queue<Object> computeValue(Class<?> type) {
            return new ConcurrentLinkedQueue<>();
        }
    }

    private Loaders() {}

    /** Whether a class's loader lives as long as the JVM. */
    @SuppressWarnings("ReferenceEquality")
    public static boolean isPermanent(Class<?> type) {
        ClassLoader permanent = ClassLoader.getSystemClassLoader();
        while (permanent != null && permanent != type.getClassLoader()) {
            permanent = permanent.getParent();
        }
        return permanent == type.getClassLoader();
    }

    /** Makes an object reachable from a class's loader. */
    public static void keep(Class<?> type, Object kept) {
        Kept.BY_CLASS.get(type.getNestHost()).add(kept);
    }

    /** Calls the target for as long as something else holds it, and returns zero after that. */
    public static MethodHandle weakly(MethodHandle target, FunctionDescriptor descriptor) {
        MethodHandle gone =
                MethodHandles.dropArguments(zero(descriptor), 0, target.type().parameterList());
        return MethodHandles.foldArguments(
                MethodHandles.exactInvoker(target.type()), referent(MethodHandle.class, target, gone));
    }

    /** Runs a task that Tenon holds, unless Tenon has gone. */
    public static Runnable weakly(Runnable task) {
        if (TENON_IS_PERMANENT) {
            return task;
        }
        Runnable nothing = implement(Runnable.class, MethodHandles.zero(void.class));
        return implement(
                Runnable.class,
                MethodHandles.foldArguments(method(Runnable.class, "run"), referent(Runnable.class, task, nothing)));
    }

    private static <T> MethodHandle referent(Class<T> type, T weak, T otherwise) {
        MethodHandle get = method(Reference.class, "get").bindTo(new WeakReference<>(weak));
        MethodHandle orElse = method(Objects.class, "requireNonNullElse", Object.class, Object.class);
        return MethodHandles.filterReturnValue(get, MethodHandles.insertArguments(orElse, 1, otherwise))
                .asType(MethodType.methodType(type));
    }

    /** Takes no arguments, and returns the zero of a function's result. */
    public static MethodHandle zero(FunctionDescriptor descriptor) {
        Class<?> result = descriptor.toMethodType().returnType();
        if (result != MemorySegment.class) {
            return MethodHandles.empty(MethodType.methodType(result));
        }
        MemoryLayout layout = descriptor.returnLayout().orElseThrow();
        MemorySegment zeros = layout instanceof GroupLayout
                ? MemorySegment.ofArray(new long[Math.toIntExact(layout.byteSize() / Long.BYTES + 1)])
                : MemorySegment.NULL;
        return MethodHandles.constant(MemorySegment.class, zeros);
    }

    /** An instance of one of the JDK's interfaces whose class, unlike a lambda's, is not Tenon's. */
    public static <T> T implement(Class<T> type, MethodHandle action) {
        return MethodHandleProxies.asInterfaceInstance(type, action);
    }

    /** A public method of the JDK's. */
    public static MethodHandle method(Class<?> owner, String name, Class<?>... parameters) {
        try {
            return MethodHandles.publicLookup().unreflect(owner.getMethod(name, parameters));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(name, e);
        }
    }

    /** An unstarted thread that inherits no application's group, class loader or thread-locals. */
    public static Thread thread(String name, Runnable task) {
        ThreadGroup group = Thread.currentThread().getThreadGroup();
        while (group.getParent() != null) {
            group = group.getParent();
        }
        Thread thread = new Thread(group, task, name, 0, false);
        thread.setContextClassLoader(ClassLoader.getSystemClassLoader());
        thread.setDaemon(true);
        return thread;
    }

    /** Whether there is no class path, where looking for a service would cost a fresh JVM milliseconds for nothing. */
    public static boolean hasOnlyModules() {
        return ModuleLayer.boot().equals(Loaders.class.getModule().getLayer())
                && System.getProperty("jdk.module.main") != null
                && System.getProperty("java.class.path", "").isEmpty();
    }
}
