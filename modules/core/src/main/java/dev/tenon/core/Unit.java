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
     * Keeps the unit from closing until the lease is closed. Take one while native code holds a pointer into the unit
     * that it has stored or got from {@code dlsym}, or runs it on a thread of its own: Tenon sees only the calls that Java
     * makes, and what code is linked against.
     *
     * @throws IllegalStateException if the unit is closed or closing
     */
    Lease lease();

    /**
     * Runs the unit's destructors and gives back its memory and names, which may then be defined again. Units that it
     * needs and that need it in turn close with it. Closing again does nothing, but waits for a close that another
     * thread has under way.
     *
     * <p>The archive members that it pulled in stay, with their variables, until their archive closes, so a unit that a
     * member needs cannot close before the archive. The exceptions are members that are in a cycle with this unit, which go
     * with it (and so does their whole archive, if one of its addresses has been found), and members of {@linkplain
     * LibraryOption#dependentLibraries dependent libraries} that need it.
     *
     * <p>A close is either refused, with no destructor run, or runs to its end. One that runs out of memory is finished by
     * the next.
     *
     * @throws IllegalStateException if the code is being called or started, is leased or exported, or another
     *     linked unit, of any session, needs it
     * @throws LinkException if a platform or a listener threw. The unit has closed all the same.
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
