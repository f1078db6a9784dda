package dev.tenon.core.bind;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.List;

/** Makes objects whose methods pass a {@link dev.tenon.core.lifetime.CallGate} and call a handle. */
interface Implementation {
    /**
     * A class of its own is the fastest, but needs a package from which it can implement the interface.
     *
     * @param calls for each method, a handle that takes a callee and then the method's arguments
     */
    static Implementation of(Class<?> type, List<BoundMethod> methods, List<MethodHandle> calls) {
        Module tenon = Implementation.class.getModule();
        tenon.addReads(type.getModule());
        MethodHandles.Lookup home = Homes.of(type);
        return home != null ? new GeneratedClass(home, type, methods, calls) : new ProxyClass(type, methods, calls);
    }

    /** The arrays have an element for each method. */
    Object newInstance(Object label, Object[] gates, Object[] callees);
}
