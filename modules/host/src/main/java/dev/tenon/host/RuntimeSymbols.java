package dev.tenon.host;

import dev.tenon.core.Library;
import dev.tenon.core.link.ObjectPlatform.CRuntime;

/** What a link may ask about the host's C runtime. Unlike the rest of {@link HostRuntime}, it runs no linked code. */
public interface RuntimeSymbols extends CRuntime {
    /** Whether this library is one of the runtime's own. */
    boolean owns(Library library);

    /** Whether the runtime has this name, and as a thread-local. Needs the link lock. */
    default boolean hasThreadLocal(String name) {
        return false;
    }
}
