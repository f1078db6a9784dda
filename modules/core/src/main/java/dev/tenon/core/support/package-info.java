/**
 * Locks, waiting, and a few tools that every layer of the kernel uses. The kernel's packages form layers, and each imports
 * only those before it: {@code support}, {@code input}, {@code symbols}, {@code line}, {@code lifetime}, {@code batch},
 * the three features {@code lto}, {@code live} and {@code jvm}, and {@code session}. docs/architecture.md walks through
 * them, and lists the locks.
 */
package dev.tenon.core.support;
