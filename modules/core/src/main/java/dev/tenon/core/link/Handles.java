package dev.tenon.core.link;

import java.lang.foreign.Arena;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** The parts that Tenon's own method handles are made of. */
public final class Handles {
    private Handles() {}

    /** A static method of the class that made the lookup. */
    public static MethodHandle ofStatic(
            MethodHandles.Lookup own, String name, Class<?> result, Class<?>... parameters) {
        try {
            return own.findStatic(own.lookupClass(), name, MethodType.methodType(result, parameters));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(name, e);
        }
    }

    /**
     * Gives a handle's first parameter an arena that lasts for the call.
     *
     * @param open takes some of the other parameters, from the first on, or none
     */
    public static MethodHandle inArena(MethodHandle open, MethodHandle body) {
        Class<?> result = body.type().returnType();
        MethodHandle close = ofStatic(MethodHandles.lookup(), "close", void.class, Arena.class);
        MethodHandle cleanup = result == void.class
                ? close
                : MethodHandles.foldArguments(
                        MethodHandles.dropArguments(MethodHandles.identity(result), 1, Arena.class), 1, close);
        return MethodHandles.foldArguments(
                MethodHandles.tryFinally(body, MethodHandles.dropArguments(cleanup, 0, Throwable.class)), open);
    }

    static void close(Arena arena) {
        arena.close();
    }
}
