package dev.tenon.host;

import dev.tenon.core.link.UnloadCleanups;
import dev.tenon.host.DynamicLoader.Export;
import dev.tenon.host.DynamicLoader.TlsBlock;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The address space that a link writes into, which is all that layout and relocation see of a process. Nothing here
 * runs linked code.
 */
public interface Target {
    /** Allocates the blocks that sections are written to, and makes them runnable. */
    CodeMemory memory();

    /**
     * Makes a block of which every thread, old or new, has a copy.
     *
     * @param initial the first bytes; the rest are zero
     * @param fixed whether it must be in static TLS, at a fixed offset from the thread pointer, where space is scarce
     * @param names what shared libraries may bind to; an address is an offset in the block
     * @return null if static TLS is full
     */
    @Nullable
    TlsBlock threadLocalBlock(ByteBuffer initial, long size, long alignment, boolean fixed, List<Export> names);

    /** Whether frame descriptions must lie side by side, as tools expect of a file. No unit can then be freed alone. */
    default boolean gathersFrames() {
        return false;
    }

    /** Completes "the address " with why it belongs to another process; null if it may be this one's. */
    default @Nullable String whyForeign(long address) {
        return null;
    }

    /** Copies bytes that are there already, such as a shared library's. */
    byte[] read(long address, int size);

    /** Whether an address lies in executable memory. Slow. */
    boolean isCode(long address);

    /**
     * Registers the {@linkplain UnloadCleanups unload cleanup} of a new {@code __dso_handle}: the C library runs and
     * forgets what was registered under it. Returns the cleanup's number.
     */
    default long finalizeOnUnload(long dsoHandle) {
        return UnloadCleanups.NONE;
    }
}
