package dev.tenon.host;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A range of {@link CodeMemory}. Any run of its granules can be given back on its own. */
public interface Block {
    long address();

    long size();

    /** The address of an object file's header that lies below the block, and that the system knows it by. */
    long imageBase();

    /** Where to write the block's contents, little-endian. */
    ByteBuffer bytes();

    void zero(long offset, long length);

    /**
     * Shows the unwinder the functions in a run of code, which must have a granule for each.
     *
     * @param frames in ascending order: a function's offset in this block in the high half, and in the low half that of
     *     its frame description in {@code descriptions}
     */
    void describeFrames(long offset, long length, long[] frames, int count, Block descriptions);

    /**
     * Lets code in this block find these thread-locals as its module's, until they are closed. Blocks may share a module,
     * which shows only the first; that is certain to be this one after {@link CodeMemory#allocateApart}.
     */
    default void showThreadLocals(DynamicLoader.TlsBlock threadLocals) {}

    /** Where to name addresses of this block, and of those that were allocated with it; null if the system cannot. */
    default @Nullable AddressNames names() {
        return null;
    }

    /** Never throws, not even with a full heap. */
    void free(long offset, long length);
}
