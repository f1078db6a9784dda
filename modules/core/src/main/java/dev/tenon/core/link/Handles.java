package dev.tenon.core.link;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** Finds the methods that Tenon's own handles are made of. */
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
}
