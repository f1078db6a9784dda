package dev.tenon.host;

import java.lang.foreign.FunctionDescriptor;
import java.lang.invoke.MethodHandle;

/** Makes handles that take the function first, and so serve every executor of one kind. It refers to no session. */
public interface Downcalls {
    /** As the JDK's linker does, except that the first parameter is an {@code Object} from {@link Executor#entry}. */
    MethodHandle handleFor(FunctionDescriptor descriptor);
}
