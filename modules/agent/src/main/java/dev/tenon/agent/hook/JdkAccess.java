package dev.tenon.agent.hook;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.lang.reflect.Method;

/** Reaches the JDK's private methods, in the packages that {@link Hooks} has opened. */
final class JdkAccess {
    static final Class<?> NATIVE_LIBRARIES = type("jdk.internal.loader.NativeLibraries");

    private JdkAccess() {}

    static Class<?> type(String name) {
        try {
            return Class.forName(name, false, null);
        } catch (ClassNotFoundException e) {
            throw new LinkageError("it has no " + name, e);
        }
    }

    static MethodHandles.Lookup lookupIn(Class<?> type) throws IllegalAccessException {
        return MethodHandles.privateLookupIn(type, MethodHandles.lookup());
    }

    static Field field(Class<?> owner, String name) {
        try {
            Field field = owner.getDeclaredField(name);
            field.setAccessible(true);
            return field;
        } catch (NoSuchFieldException e) {
            throw new LinkageError("it has no " + owner.getName() + "." + name, e);
        }
    }

    /** A method of the JDK's, or of the agent's. */
    static MethodHandle method(Class<?> owner, String name, Class<?>... parameters) {
        try {
            Method method = owner.getDeclaredMethod(name, parameters);
            return lookupIn(owner).unreflect(method);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("it has no " + owner.getName() + "." + name, e);
        }
    }
}
