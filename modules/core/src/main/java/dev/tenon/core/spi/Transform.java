package dev.tenon.core.spi;

/**
 * Replaces an object, or a module of LLVM bitcode, before its names are declared: when it is added, taken from its
 * archive, supplied by a unit or, for an object, compiled from IR. It may be called under the session's link lock, and
 * more than once for an input, so it must not use the session and should depend on its arguments alone.
 *
 * <p>Several threads may call it at once. If it throws, the request that needed the input fails with a {@link
 * dev.tenon.core.LinkException} that names the plugin.
 */
@FunctionalInterface
public interface Transform {
    /**
     * Returns what is to be linked, which may be the same array, changed or not. A transform of IR may also return
     * text, or an object; one of objects must return an object.
     *
     * @param name the input's name in messages
     */
    byte[] apply(String name, byte[] bytes) throws Exception;
}
