package dev.tenon.core;

import dev.tenon.core.session.SessionUnit;
import java.time.Duration;
import java.util.Optional;

/**
 * What one call added to a {@link Library}: an object, an archive with its members, a definition, a {@link
 * dev.tenon.core.spi.UnitSource}.
 *
 * <p>It stays until it, its library or the session is closed: dropping the reference unloads nothing. Any thread may call
 * any method, as far as its library allows.
 */
public sealed interface Unit extends AutoCloseable permits SessionUnit, ReplaceableUnit {
    /** The name of the input, as it appears in messages. */
    String name();

    /**
     * The name whose lookup links and starts this unit, present exactly when the unit has work to do at start or at
     * exit. An archive has none, unless it was added {@linkplain InputOption#WHOLE_ARCHIVE whole}.
     */
    Optional<String> initializerSymbol();

    /**
     * Keeps the unit from closing until the lease is closed. Take one while native code holds a pointer into the unit,
     * or runs it on a thread of its own: Tenon sees only the calls that Java makes.
     *
     * @throws IllegalStateException if the unit is closed
     */
    Lease lease();

    /**
     * Runs the unit's destructors and gives back its memory and names, which may then be defined again. Units that it
     * needs and that need it in turn close with it, as do archive members that nothing else uses. Closing again does
     * nothing.
     *
     * @throws IllegalStateException if the code is being called or started, is leased or exported, or another
     *     linked unit needs it
     */
    @Override
    void close();

    /**
     * Closes the unit once its code is not in use. Returns false if it is still in use after the timeout.
     *
     * @throws IllegalStateException if another linked unit needs it
     * @throws InterruptedException if the thread is interrupted while it waits
     */
    boolean closeWhenIdle(Duration timeout) throws InterruptedException;
}
