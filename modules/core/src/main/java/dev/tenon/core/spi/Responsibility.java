package dev.tenon.core.spi;

import dev.tenon.core.batch.Production;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.Set;

/**
 * What a {@link UnitSource} owes when it is asked to produce, and the three ways to settle that. Settling twice, or
 * after {@code produce} has returned, throws {@link IllegalStateException}.
 *
 * <p>Any thread may settle it, while {@code produce} waits.
 */
public sealed interface Responsibility permits Production {
    /** The names that must be defined. The unit fails if one is left out. */
    Set<String> symbols();

    /** Supplies an object file or LLVM IR, which is copied. It may define further names, and refer to any. */
    void supplyObject(byte[] object);

    /**
     * Supplies an address for each name. One that came from Tenon keeps its owner from closing, as with {@link
     * dev.tenon.core.Library#define}. The others must stay valid while the unit is open.
     */
    void supplyAddresses(Map<String, MemorySegment> addresses);

    /** Fails the unit. Every lookup that needs it gets a {@code LinkException} with this cause. */
    void fail(Throwable cause);
}
