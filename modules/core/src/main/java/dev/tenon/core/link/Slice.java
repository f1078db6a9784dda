package dev.tenon.core.link;

/** An input that wraps others, as a universal file does, and the one of them that is for this machine. */
public record Slice(Input chosen) implements Contents {}
