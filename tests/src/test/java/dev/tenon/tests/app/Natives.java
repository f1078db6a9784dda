package dev.tenon.tests.app;

import dev.tenon.core.Session;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/** An application's class with native methods. Each deployment has its own copy of this package. */
public final class Natives {
    private Natives() {}

    public static native int next();

    public static native int registered();

    public static MethodHandles.Lookup lookup() {
        return MethodHandles.lookup();
    }

    public static SymbolLookup loaderLookup() {
        return SymbolLookup.loaderLookup();
    }

    /** An upcall into this class loader, which doubles a number. */
    public static MemorySegment doubler(Session session) throws ReflectiveOperationException {
        FunctionDescriptor intOfInt = FunctionDescriptor.of(ValueLayout.JAVA_INT, ValueLayout.JAVA_INT);
        MethodHandle twice = lookup().findStatic(Natives.class, "twice", intOfInt.toMethodType());
        return session.upcall(twice, intOfInt, Throwable::printStackTrace);
    }

    static int twice(int number) {
        return 2 * number;
    }
}
