/** Offsets, and the memory behind them. */
package dev.tenon.jitlink.memory;
