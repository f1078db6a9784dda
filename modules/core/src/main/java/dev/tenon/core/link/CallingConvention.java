package dev.tenon.core.link;

import dev.tenon.core.Library;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker.Option;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** A way of calling functions. The JDK's own linker knows only the host's. */
public interface CallingConvention {
    String name();

    MethodHandle downcall(MemorySegment function, FunctionDescriptor descriptor, Option... options);

    /** A function pointer that lives until the arena is closed. The target throws nothing. */
    MemorySegment upcall(Library library, MethodHandle target, FunctionDescriptor descriptor, Arena arena);

    /** Whether an address that came from outside the session's objects is code of some other convention. */
    boolean isOtherCode(long address);
}
