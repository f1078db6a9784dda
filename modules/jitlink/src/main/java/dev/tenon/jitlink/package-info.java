/**
 * Joins linking to running. Linking ({@code link}, {@code layout}, {@code relocate} and what they use) sees only a
 * {@link dev.tenon.host.Target}; running ({@code exec}) goes through a {@link dev.tenon.host.Executor}.
 */
package dev.tenon.jitlink;
