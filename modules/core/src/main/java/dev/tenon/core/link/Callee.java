package dev.tenon.core.link;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.invoke.MethodHandle;

/**
 * A function with all that a guarded call of it needs. Such values go to a method handle that many functions and sessions
 * share, so that binding makes no code, and the JVM compiles a call once.
 */
public interface Callee {
    Style style();

    /** Memory that the function can see, for one call. */
    Arena confinedArena();

    /** A way of calling. It refers to no session, and is equal to those that make the same handles. */
    interface Style {
        /**
         * A handle that takes a callee of this style as an {@code Object}, and then the descriptor's arguments. It throws
         * {@link dev.tenon.core.NativeException} if an exception leaves the function.
         */
        MethodHandle handleFor(FunctionDescriptor descriptor);
    }
}
