package dev.tenon.core.link;

/** Definitions that a {@link Compiler} must turn into an object before they can be linked. */
public interface Intermediate extends Definitions {
    /** The module, in bytes of its own. */
    Compiler.Module module();
}
