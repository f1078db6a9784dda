/**
 * The kernel: names, resolution, states, and the order of starting and unloading. It knows no format, machine or
 * system.
 *
 * <p>There are three locks, taken in this order. The session's <em>link lock</em> is held while inputs are declared or
 * withdrawn and while a batch is linked. {@link dev.tenon.core.kernel.Progress} is held briefly, to claim work and to
 * hand out addresses. A library's {@link dev.tenon.core.kernel.SymbolTable} is written under both the link lock and its
 * own monitor, so either is enough to read it. No lock is held while a unit is produced, started or stopped.
 */
package dev.tenon.core.kernel;
