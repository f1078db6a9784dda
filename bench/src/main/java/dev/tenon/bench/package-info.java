/**
 * The benchmarks. Every process runs in the folder that holds the built inputs and the peers' harnesses, and names them
 * by relative paths.
 */
@NullMarked
package dev.tenon.bench;

import org.jspecify.annotations.NullMarked;
