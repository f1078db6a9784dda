package dev.tenon.tests.api;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;

/** Turns lambdas into native function pointers. */
final class Upcalls {
    static final FunctionDescriptor INT_OF_INT = FunctionDescriptor.of(JAVA_INT, JAVA_INT);

    private Upcalls() {}

    /** An {@code int f(int)}. */
    static MemorySegment ofInt(Session session, IntUnaryOperator body, Consumer<Throwable> handler) {
        return session.upcall(handleOf(body), INT_OF_INT, handler);
    }

    /** An {@code int f(int)} that belongs to a library. */
    static MemorySegment ofInt(Library library, IntUnaryOperator body) {
        return library.upcall(handleOf(body), INT_OF_INT, Throwable::printStackTrace);
    }

    /** An {@code int f(int)} that is the JDK's own stub, of which Tenon knows nothing. */
    static MemorySegment unguarded(IntUnaryOperator body) {
        return Linker.nativeLinker().upcallStub(handleOf(body), INT_OF_INT, Arena.global());
    }

    private static MethodHandle handleOf(IntUnaryOperator body) {
        return bind(IntUnaryOperator.class, "applyAsInt", INT_OF_INT.toMethodType(), body);
    }

    /** A {@code void f(const char *)}. */
    static MemorySegment ofText(Session session, Consumer<String> body, Consumer<Throwable> handler) {
        Consumer<MemorySegment> reader = text -> body.accept(session.getString(text));
        FunctionDescriptor descriptor = FunctionDescriptor.ofVoid(ADDRESS);
        MethodHandle accept = bind(Consumer.class, "accept", MethodType.methodType(void.class, Object.class), reader);
        return session.upcall(accept.asType(descriptor.toMethodType()), descriptor, handler);
    }

    /** A function with no parameters that returns a pointer or a struct. */
    static MemorySegment returning(
            Session session, MemoryLayout result, Supplier<MemorySegment> body, Consumer<Throwable> handler) {
        FunctionDescriptor descriptor = FunctionDescriptor.of(result);
        MethodHandle get = bind(Supplier.class, "get", MethodType.methodType(Object.class), body);
        return session.upcall(get.asType(descriptor.toMethodType()), descriptor, handler);
    }

    private static MethodHandle bind(Class<?> type, String method, MethodType signature, Object receiver) {
        try {
            return MethodHandles.lookup().findVirtual(type, method, signature).bindTo(receiver);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(method, e);
        }
    }
}
