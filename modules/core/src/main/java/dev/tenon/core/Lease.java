package dev.tenon.core;

import dev.tenon.core.lifetime.Leases;

/**
 * Keeps a {@link Unit} or a {@link Library} loaded while it is open. Any thread may close it. One that is never closed
 * lasts for good: a library that is still leased when the JVM's shutdown hooks have returned runs no destructors, nor do
 * those that it needs.
 */
public sealed interface Lease extends AutoCloseable permits Leases.Held {
    /** Ends the lease. Closing again does nothing. */
    @Override
    void close();
}
