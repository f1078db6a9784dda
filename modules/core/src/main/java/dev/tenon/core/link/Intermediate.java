package dev.tenon.core.link;

import java.util.List;

/** Definitions that a {@link Compiler} must turn into an object before they can be linked. */
public interface Intermediate extends Definitions {
    /** The module, in bytes of its own. */
    Compiler.Module module();

    /** The sections that its definitions ask to be put in. */
    List<String> sections();
}
