package dev.tenon.core.spi;

import dev.tenon.core.Library;
import java.lang.foreign.MemorySegment;
import java.util.Optional;

/**
 * Supplies names that nothing has: one that is looked up and is not in the library, or one that is referred to, not
 * weakly, and is neither there, nor in what the library links against, nor in the C runtime.
 *
 * <p>It is called on the thread that needs the name, and several threads may call it at once. If it throws, that lookup
 * fails with a {@link dev.tenon.core.LinkException} that names the plugin. On a virtual thread it keeps the carrier, and
 * so should not wait for other virtual threads.
 */
@FunctionalInterface
public interface DefinitionGenerator {
    /**
     * Returns a definition, or empty to leave the name to later generators. It is called with no lock held, and may
     * look other names up. The definition joins the library, and the plugin stays until the library closes.
     */
    Optional<Definition> generate(Library library, String name) throws Exception;

    /** What a generator supplies. */
    sealed interface Definition {}

    /**
     * The name stands for an address.
     *
     * @param address memory that stays valid until the plugin's cleanup runs
     */
    record Address(MemorySegment address) implements Definition {}

    /**
     * An input defines the name, and perhaps others.
     *
     * @param bytes an object, an archive or LLVM IR, which is copied
     */
    @SuppressWarnings("ArrayRecordComponent") // Only handed over.
    record Code(byte[] bytes) implements Definition {}
}
