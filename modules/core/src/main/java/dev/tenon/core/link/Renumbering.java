package dev.tenon.core.link;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/** How a compiler's numbers for lambdas and local types have moved from one version of a unit to the next. */
public interface Renumbering {
    /** The names of global functions and constants, of either version, that do not mean the same in both. */
    Set<String> changed();

    /** What the new version calls that which had one of those names; null if it is gone, or cannot be told. */
    @Nullable
    String successorOf(String name);
}
