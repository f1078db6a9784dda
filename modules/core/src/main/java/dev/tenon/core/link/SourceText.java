package dev.tenon.core.link;

/** An input whose names are known only once a {@link Compiler} has parsed it. */
public record SourceText(Compiler.Module module) implements Contents {}
