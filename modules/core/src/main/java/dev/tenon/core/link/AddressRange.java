package dev.tenon.core.link;

/** The addresses from {@code start} up to, and without, {@code end}. */
public record AddressRange(long start, long end) {}
