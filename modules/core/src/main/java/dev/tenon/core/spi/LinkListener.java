package dev.tenon.core.spi;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.MemoryUse;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;

/**
 * Hears what becomes of a library's units, on the thread that did the work. Several threads may call it at once, and it
 * must not use the session. What it throws reaches that thread's caller in a {@link LinkException}.
 */
public interface LinkListener {
    /**
     * These units are linked, and none has started. It is called under the session's link lock. If it
     * throws, the link fails.
     */
    default void linked(Event event) throws Exception {}

    /** As {@link #linked}, for a {@linkplain Library#check check}: these units will neither start nor be unloaded. */
    default void checked(Event event) throws Exception {}

    /** These units' initializers have run. If it throws, they have failed to start. */
    default void initialized(Event event) throws Exception {}

    /** These units could not be linked or started. If it throws, that is added to the failure as suppressed. */
    default void failed(Event event, LinkException failure) throws Exception {}

    /** These units have closed, and their destructors have run. If it throws, the close still ends, and reports it. */
    default void unloaded(Event event) throws Exception {}

    /**
     * One step, for some units of one library.
     *
     * @param library whose units they are
     * @param units in link order
     * @param duration how long the step took, for all the libraries that shared it
     * @param phases for a link, what that time went on, in order; their names are for people, and may change
     */
    record Event(Library library, List<Entry> units, Duration duration, SequencedMap<String, Duration> phases) {
        /** Copies the collections. */
        public Event {
            units = List.copyOf(units);
            phases = Collections.unmodifiableSequencedMap(new LinkedHashMap<>(phases));
        }
    }

    /**
     * One unit.
     *
     * @param name the object, archive member or shared library, with the file that it came from
     * @param reason for an archive member that is being linked, the reference that pulled it in; otherwise empty
     * @param memory what it occupies, or did
     */
    record Entry(String name, String reason, MemoryUse memory) {}
}
