package dev.tenon.core.jvm;

import dev.tenon.core.link.Loaders;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.GroupLayout;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.Consumer;

/** Makes a method handle that cannot throw, since an exception that leaves an upcall ends the JVM. */
final class SafeUpcall {
    private SafeUpcall() {}

    static MethodHandle wrap(MethodHandle target, FunctionDescriptor descriptor, Consumer<? super Throwable> handler) {
        MethodType type = descriptor.toMethodType();
        if (!target.type().equals(type)) {
            throw new IllegalArgumentException("the method is " + target.type() + ", but the descriptor is " + type);
        }
        MethodHandle checked = target;
        if (type.returnType() == MemorySegment.class) {
            MemoryLayout layout = descriptor.returnLayout().orElseThrow();
            MethodHandle check = method("checkResult", MemorySegment.class, MemoryLayout.class, MemorySegment.class);
            checked = MethodHandles.filterReturnValue(target, check.bindTo(layout));
        }
        MethodHandle report = method("report", void.class, Consumer.class, Throwable.class);
        MethodHandle recover = MethodHandles.filterReturnValue(report.bindTo(handler), Loaders.zero(descriptor));
        return MethodHandles.catchException(checked, Throwable.class, recover);
    }

    /** The stub would throw on such a result, out of the handler's reach. */
    @SuppressWarnings("unused")
    private static MemorySegment checkResult(MemoryLayout layout, MemorySegment result) {
        if (layout instanceof GroupLayout) {
            long[] copy = new long[Math.toIntExact(layout.byteSize() / Long.BYTES + 1)];
            return MemorySegment.ofArray(copy).copyFrom(result.asSlice(0, layout.byteSize()));
        }
        if (!result.isNative()) {
            throw new IllegalArgumentException("an upcall returned a heap segment as an address");
        }
        return MemorySegment.ofAddress(result.address());
    }

    @SuppressWarnings({"unused", "CatchAndPrintStackTrace"})
    private static void report(Consumer<? super Throwable> handler, Throwable thrown) {
        try {
            handler.accept(thrown);
        } catch (Throwable handlerFailed) {
            handlerFailed.printStackTrace(); // There is nobody left to tell.
        }
    }

    private static MethodHandle method(String name, Class<?> result, Class<?>... parameters) {
        try {
            return MethodHandles.lookup().findStatic(SafeUpcall.class, name, MethodType.methodType(result, parameters));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(name, e);
        }
    }
}
