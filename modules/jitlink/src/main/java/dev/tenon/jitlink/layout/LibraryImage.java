package dev.tenon.jitlink.layout;

import dev.tenon.core.link.Image;

/**
 * A shared library of a link. Until it is loaded its names have a placeholder for an address. That is out of every
 * instruction's reach, so relocating against it reserves whatever the true address may need.
 */
public interface LibraryImage extends Image {
    /** No address of a process has these top bits. */
    long PLACEHOLDER = 0x7e7e_7e7e_0000_0000L;

    static boolean isPlaceholder(long address) {
        return (address + Integer.MAX_VALUE) >>> 32 == PLACEHOLDER >>> 32;
    }

    /** The name by which the system's loader knows it. */
    String path();

    @Override
    default String loadedAs() {
        return path();
    }

    /** Runs its destructors without unloading it. */
    void runDestructors();

    /** Lets go of the library, which runs its destructors if nothing else holds it. */
    void unload();
}
