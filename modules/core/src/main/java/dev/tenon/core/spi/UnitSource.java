package dev.tenon.core.spi;

import dev.tenon.core.Symbol;
import java.util.Map;
import java.util.Optional;

/**
 * A unit written in Java, such as a language's front end: it declares names now, and produces them on demand.
 *
 * <p>{@link #produce} is called on one thread at a time. The other methods are called on the thread that {@linkplain
 * dev.tenon.core.Library#add(UnitSource) adds} the unit, and what they throw reaches that caller.
 */
public interface UnitSource {
    /** The unit's name in messages. */
    String name();

    /** The names that the unit will define. Read once, when the unit is added. */
    Map<String, Symbol.Kind> symbols();

    /**
     * Whether the unit will have work to do at start or exit. If so it gets an initializer symbol, and is produced with
     * the library's next link whether or not one of its names is needed.
     */
    default boolean hasInitializer() {
        return false;
    }

    /** The {@linkplain Platform#format format} of the unit, if it is not the host's own. */
    default Optional<String> format() {
        return Optional.empty();
    }

    /**
     * Produces the unit, on the thread that first needs it and with no lock held, so it may look up other names. Before
     * it returns it must call one method of the responsibility that settles it. Throwing counts as failing. After a
     * success it is never called again; after a failure, only once the session's inputs have changed.
     *
     * <p>A virtual thread keeps its carrier during this call, which therefore should not wait for other virtual threads.
     * {@link dev.tenon.core.Library#findAsync} makes the call on a platform thread.
     */
    void produce(Responsibility responsibility) throws Exception;
}
