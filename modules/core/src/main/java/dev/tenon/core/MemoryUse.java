package dev.tenon.core;

/**
 * The bytes that linked code occupied when it was asked, not counting shared libraries and thread-locals.
 *
 * @param code executable memory
 * @param constants read-only memory, with unwind data
 * @param data writable memory, with zero-fill
 */
public record MemoryUse(long code, long constants, long data) {
    /** No memory at all. */
    public static final MemoryUse NONE = new MemoryUse(0, 0, 0);

    /** All three together. */
    public long total() {
        return code + constants + data;
    }
}
