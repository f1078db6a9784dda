package dev.tenon.core.live;

import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import java.util.LinkedHashSet;
import java.util.Set;

/** What is still lazy in one library. Guarded by the link lock. */
final class LazyLibrary {
    /** The lazy units that have stubs, and are not linked. */
    final Set<LinkUnit> awaitingCalls = new LinkedHashSet<>(0);
    /** Whether code has been linked that may run where a first call cannot be served. */
    boolean ended;

    private LazyLibrary() {}

    static LazyLibrary of(Namespace library) {
        LazyLibrary lazy = library.attached(LazyLibrary.class);
        if (lazy == null) {
            lazy = new LazyLibrary();
            library.attach(lazy);
        }
        return lazy;
    }
}
